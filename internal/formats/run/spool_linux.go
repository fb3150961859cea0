package run

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/base/private"
	"github.com/stint/stint/internal/record/ledger"
)

// A Spool is the private, node-local folder of one run, as a reader sees it. Package collector makes and removes it.
type Spool string

// What a spool holds beside the ledgers.
const (
	// ManifestName is the node's header. It is written last and removed first, so a spool that has it is whole.
	ManifestName = "manifest"
	// OutlivedName marks a spool whose command has ended, and left processes behind.
	OutlivedName = "outlived"
	// WarningPrefix starts the name of a link whose target is a warning for the report.
	WarningPrefix = "warning."
	// SeriesName is the node's time series, which passes from collector to collector.
	SeriesName = "curve"
	// LockName is the lock file. Each `stint run` that uses the spool holds a shared lock on its byte MemberLock.
	LockName   = "lock"
	MemberLock = 1
)

// Dir returns the spool's path.
func (s Spool) Dir() string { return string(s) }

// Path returns the path of a file in the spool.
func (s Spool) Path(name string) string { return filepath.Join(string(s), name) }

// IsOurs reports whether the spool is this user's private folder.
func (s Spool) IsOurs() bool { return private.IsOwnFolder(string(s)) }

// Manifest returns the header of the spool's node.
func (s Spool) Manifest() (Header, error) {
	return ReadHeader(s.Path(ManifestName))
}

// Has reports whether the spool has a file.
func (s Spool) Has(name string) bool {
	_, err := os.Lstat(s.Path(name))
	return err == nil
}

func (s Spool) warnings() (warnings []string) {
	entries, _ := os.ReadDir(string(s)) // reading the ledgers reports the cause
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), WarningPrefix) {
			warning, _ := os.Readlink(s.Path(entry.Name()))
			warnings = append(warnings, warning)
		}
	}
	return slices.Clip(warnings)
}

// Ledgers returns the paths of the ledgers in a spool whose names start with prefix.
func Ledgers(dir, prefix string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, ledger.Extension) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}

// Look opens a ledger, and notes in it that its process is alive now or is gone.
func Look(path string) (_ *ledger.Watcher, alive bool, _ error) {
	w, err := ledger.Watch(path)
	if err != nil {
		return nil, false, err
	}
	if alive = w.Alive(); alive {
		w.Touch()
	} else {
		w.Gone()
	}
	return w, alive, nil
}

// AnyAlive reports whether a measured process of a spool, or another `stint run`, is still running.
func AnyAlive(dir string) bool {
	return Spool(dir).AnyAliveThat(func(w *ledger.Watcher) bool { return w.PID() != os.Getpid() })
}

// AnyAliveThat reports whether a process that counts is still running.
func (s Spool) AnyAliveThat(counts func(*ledger.Watcher) bool) (found bool) {
	paths, _ := Ledgers(string(s), "")
	for _, path := range paths {
		if w, alive, err := Look(path); err == nil {
			found = found || alive && counts(w)
			w.Close()
		}
	}
	return found
}

// CopyLedger returns what a ledger holds now.
func CopyLedger(path string) (ledger.Image, error) {
	w, _, err := Look(path)
	if err != nil {
		return ledger.Image{}, err
	}
	defer w.Close()
	return w.Image()
}

func (s Spool) copyLedgers() (processes []Process, unreadable []string, err error) {
	paths, err := Ledgers(string(s), "")
	for _, path := range paths {
		readings, _ := os.ReadFile(path + ledger.TimelineExtension) // a short process has none
		switch image, err := CopyLedger(path); {
		case err == nil:
			processes = append(processes, NewProcess(image.WithTimeline(readings)))
			processes[len(processes)-1].File = filepath.Base(path)
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil, err
		case !errors.Is(err, ledger.ErrUnborn):
			unreadable = append(unreadable, err.Error())
		}
	}
	return WithoutReplaced(processes), unreadable, err
}

// nameSamples spares a short command the reading of symbols for samples that no one will see.
func nameSamples(processes []Process, namer ledger.Namer) {
	var busy time.Duration
	for _, p := range processes {
		busy += p.Sampling.Busy
	}
	anyHalted := slices.ContainsFunc(processes, Process.Halted)
	for i, p := range processes {
		if p.StandIn && !anyHalted { // its stacks are those of blocked threads
			continue
		}
		if !p.Sampling.Only || busy >= fewSamples || p.Halted() || p.Sampling.Timed > longWait {
			processes[i] = NewProcess(p.Image.WithNames(namer))
		}
		if p.Sampling.Only && p.Sampling.Busy < fewSamples { // such as the tests that configure builds and removes
			processes[i].Warnings = p.Warnings
		}
	}
}

// Snapshot copies the ledgers, and names their samples with functions and lines.
// It takes no lock, so no reader can hold up a run.
func (s Spool) Snapshot() ([]*Part, error) { return s.snapshot(resolver.Places) }

// QuickSnapshot is Snapshot without lines, since reading debug information would take a core from the program.
func (s Spool) QuickSnapshot() ([]*Part, error) {
	parts, err := s.snapshot(resolver.Functions)
	for _, p := range parts {
		p.Builds = resolver.Builds()
	}
	return parts, err
}

func (s Spool) snapshot(namer ledger.Namer) ([]*Part, error) {
	node, err := s.Manifest()
	if err != nil {
		return nil, err
	}
	const tries = 3 // the collector may be merging ledgers just now
	processes, unreadable, err := s.copyLedgers()
	for try := 1; errors.Is(err, fs.ErrNotExist) && try < tries; try++ {
		processes, unreadable, err = s.copyLedgers()
	}
	if err != nil { // the last checkpoint has more than what is left
		return nil, err
	}
	node.Unreadable = unreadable
	nameSamples(processes, namer)
	clipError := s.Clip(&node, processes)
	if _, err := os.Lstat(s.Path(ManifestName)); err != nil { // then some ledgers may have gone too
		return nil, err
	}
	node.Outlived = s.Has(OutlivedName)
	node.Final, node.Warnings = node.Outlived, s.warnings()
	if clipError != nil {
		node.Warnings = append(node.Warnings, "the values are those of the whole run, and not of the chosen span: "+clipError.Error())
	}
	return SplitJobs(node, processes), nil
}

func (s Spool) belongsTo(node *Header) bool {
	if !s.IsOurs() {
		return false
	}
	own, err := s.Manifest()
	return err == nil && own.Node == node.Node && own.Run.ID == node.Run.ID
}

// pickUp returns what a node's file would hold now, or nil if its spool is not on this node.
func pickUp(old *Header) *Part {
	s := Spool(old.Spool)
	if !s.belongsTo(old) {
		return nil
	}
	parts, err := s.Snapshot()
	if err != nil || old.Job < 1 || old.Job > len(parts) {
		return nil
	}
	p := parts[old.Job-1]
	p.fromSpool = true
	if len(parts) > old.Jobs {
		p.Warnings = append(p.Warnings, "the command started a further job, which the run folder does not have yet")
	}
	return p
}

// Replaces returns the files that a merged ledger stands for.
func (p Process) Replaces() []string { return strings.Fields(p.Attributes[ReplacesAttribute]) }

// WithoutReplaced drops the processes that a merged one stands for.
func WithoutReplaced(processes []Process) []Process {
	replaced := map[string]bool{}
	for _, p := range processes {
		for _, file := range p.Replaces() {
			replaced[file] = true
		}
	}
	return slices.DeleteFunc(processes, func(p Process) bool { return replaced[p.File] })
}

// lookAtSpool returns the path of a node's time series if its spool is on this node, and whether anyone still works there.
func lookAtSpool(node *Header) (seriesPath string, inUse bool) {
	s := Spool(node.Spool)
	if !s.belongsTo(node) {
		return "", false
	}
	file, err := os.Open(s.Path(LockName))
	if err != nil {
		return "", false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: MemberLock, Len: 1}
	hasMembers := unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &lock) != nil || lock.Type != unix.F_UNLCK
	return s.Path(SeriesName), hasMembers || AnyAlive(string(s))
}
