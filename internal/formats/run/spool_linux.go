package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stint/stint/internal/base/private"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/measure/symbols"
	"github.com/stint/stint/internal/record/ledger"
)

// A spool is the private, node-local folder of one run. Beside the ledgers it
// has the lock file, a marker for each rank that has come, and these:
const (
	// manifestName is the node's header. It is written last and removed first, so a spool that has it is whole.
	manifestName = "manifest"
	// folderName is a link to the run folder.
	folderName = "folder"
	// outlivedName marks a spool whose command has ended, and left processes behind.
	outlivedName = "outlived"
	// warningPrefix starts the name of a link whose target is a warning for the report.
	warningPrefix = "warning."
)

type spool string

func (s spool) path(name string) string { return filepath.Join(string(s), name) }

func (s spool) isOurs() bool { return private.IsOwnFolder(string(s)) }

func (s spool) manifest() (header, error) {
	p, err := decode(formats.NewFile(s.path(manifestName)), headerOnly)
	if err != nil {
		return header{}, err
	}
	return p.header, nil
}

func (s spool) writeManifest(node header) error {
	draft := s.path(manifestName + ".draft")
	if err := create(draft, os.O_TRUNC, &part{header: node}, false); err != nil {
		return err
	}
	return os.Rename(draft, s.path(manifestName))
}

// mark reports whether this call was the first to set a marker.
func (s spool) mark(name string) bool {
	return !errors.Is(syscall.Mknod(s.path(name), syscall.S_IFREG|0o600, 0), fs.ErrExist)
}

func (s spool) has(name string) bool {
	_, err := os.Lstat(s.path(name))
	return err == nil
}

func (s spool) warnings() (warnings []string) {
	entries, _ := os.ReadDir(string(s)) // reading the ledgers reports the cause
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), warningPrefix) {
			warning, _ := os.Readlink(s.path(entry.Name()))
			warnings = append(warnings, warning)
		}
	}
	return slices.Clip(warnings)
}

func rankMarker(rank int) string { return fmt.Sprintf("rank.%d", rank) }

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
	return spool(dir).anyAlive(func(w *ledger.Watcher) bool { return w.PID() != os.Getpid() })
}

func (s spool) anyAlive(counts func(*ledger.Watcher) bool) (found bool) {
	paths, _ := Ledgers(string(s), "")
	for _, path := range paths {
		if w, alive, err := Look(path); err == nil {
			found = found || alive && counts(w)
			w.Close()
		}
	}
	return found
}

func copyLedger(path string) (ledger.Image, error) {
	w, _, err := Look(path)
	if err != nil {
		return ledger.Image{}, err
	}
	defer w.Close()
	return w.Image()
}

// resolver serves every snapshot, so that a program's symbols are read once.
var resolver symbols.Resolver

func (s spool) copyLedgers() (processes []process, unreadable []string, err error) {
	paths, err := Ledgers(string(s), "")
	for _, path := range paths {
		switch image, err := copyLedger(path); {
		case err == nil:
			processes = append(processes, newProcess(image))
			processes[len(processes)-1].file = filepath.Base(path)
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil, err
		case !errors.Is(err, ledger.ErrUnborn):
			unreadable = append(unreadable, err.Error())
		}
	}
	return withoutReplaced(processes), unreadable, err
}

// nameSamples spares a short command the reading of symbols for samples that no one will see.
func nameSamples(processes []process, namer ledger.Namer) {
	var busy time.Duration
	for _, p := range processes {
		busy += p.sampling.Busy
	}
	for i, p := range processes {
		if !p.sampling.Only || busy >= fewSamples {
			processes[i] = newProcess(p.image.WithNames(namer))
		}
		if p.sampling.Only && p.sampling.Busy < fewSamples { // such as the tests that configure builds and removes
			processes[i].Warnings = p.Warnings
		}
	}
}

// snapshot copies the ledgers, and names their samples. It takes no lock, so no reader can hold up a run.
func (s spool) snapshot(namer ledger.Namer) ([]*part, error) {
	node, err := s.manifest()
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
	if _, err := os.Lstat(s.path(manifestName)); err != nil { // then some ledgers may have gone too
		return nil, err
	}
	node.Outlived = s.has(outlivedName)
	node.Final, node.Warnings = node.Outlived, s.warnings()
	return splitJobs(node, processes), nil
}

func (s spool) belongsTo(node *header) bool {
	if !s.isOurs() {
		return false
	}
	own, err := s.manifest()
	return err == nil && own.Node == node.Node && own.Run.ID == node.Run.ID
}

// pickUp returns what a node's file would hold now, or nil if its spool is not on this node.
func pickUp(old *header) *part {
	s := spool(old.Spool)
	if !s.belongsTo(old) {
		return nil
	}
	parts, err := s.snapshot(resolver.Places)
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

// restore brings back the ledgers of ranks that ended before the next had started.
func (s spool) restore(folder string, node header) ([]process, error) {
	earlier, err := decode(formats.NewFile(filepath.Join(folder, node.fileName())), whole)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, rank := range earlier.Ranks {
		s.mark(rankMarker(rank))
	}
	for i, p := range earlier.processes {
		if err := os.WriteFile(s.path(fmt.Sprintf("restored-%d%s", i, ledger.Extension)), p.image.Bytes(), 0o600); err != nil {
			return nil, err
		}
	}
	return earlier.processes, nil
}

// empty removes all but the lock file.
func (s spool) empty() {
	_ = os.Remove(s.path(manifestName)) // what cannot be removed now is left to a later sweep
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if entry.Name() != lockName {
			_ = os.RemoveAll(s.path(entry.Name()))
		}
	}
}

// remove needs the gate. Once the lock file has gone, a late rank may make a new
// one and with it a new spool, so the folder goes only if it is still empty.
func (s spool) remove(locks lockFile) {
	s.empty()
	_ = os.Remove(s.path(lockName))
	locks.markRemoved()
	_ = os.Remove(string(s))
}
