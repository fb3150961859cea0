package collector

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/stint/stint/internal/base/private"
	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/trial"
)

// A Member is one `stint run` among those that share a spool. Its methods may be
// called concurrently.
//
// No member waits for another's program: a launcher learns that a rank has failed
// only when its `stint run` exits. So the collector's role passes on when its
// holder leaves, and the last to leave packs the spool and removes it.
type Member struct {
	// Creator says that this member made the spool.
	Creator bool

	spool     spool
	locks     lockFile
	folder    string
	newFolder bool
	node      run.Header // the manifest
	requests  *os.File   // names the FIFO, without being one of its ends

	mu   sync.Mutex // byte locks do not keep one holder's goroutines apart
	left bool

	reading       sync.Mutex // apart from mu, so that a slow file system does not hold up the time series
	readings      *trial.Readings
	readingsEnded bool
}

// A FolderError says that the run folder cannot be used, as opposed to the spool.
type FolderError struct{ error }

func (e FolderError) Unwrap() error { return e.error }

// Join enters the spool of a run under root, making it and claiming the run's
// folder, an absolute path, if no one on this node has. A rank can join only once.
// The creator calls created before any other member can join.
func Join(root, folder string, described run.Description, rank int, created func(dir string)) (*Member, error) {
	s := spoolAt(filepath.Join(root, spoolPrefix()+digest(described.ID)+digest(folder)))
	s.sweep() // a launcher's ids come round again
	locks, err := s.enter()
	if err != nil {
		return nil, err
	}
	m := &Member{spool: s, locks: locks, folder: folder}
	if m.node, err = s.Manifest(); err != nil {
		m.Creator = true
		err = m.create(described, rank)
	} else {
		err = s.admit(rank)
	}
	if err == nil {
		err = locks.share(memberLock)
	}
	if err != nil {
		if m.Creator {
			s.remove(locks)
		}
		return nil, errors.Join(err, locks.Close())
	}
	if m.Creator {
		created(s.Dir())
	}
	m.holdRequests()
	_ = os.Remove(s.Path(run.OutlivedName)) // there is one only if an earlier rank left a process behind
	locks.unlock(gateLock)
	return m, nil
}

func (s spool) admit(rank int) error {
	if rank != run.NoRank && !s.mark(rankMarker(rank)) {
		return FolderError{ErrTaken}
	}
	return nil
}

// enter makes the spool's folder and returns with its gate held.
func (s spool) enter() (lockFile, error) {
	if err := os.MkdirAll(filepath.Dir(s.Dir()), 0o777); err != nil {
		return lockFile{}, err
	}
	for {
		if err := os.Mkdir(s.Dir(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return lockFile{}, err
		}
		if !s.IsOurs() {
			if _, err := os.Lstat(s.Dir()); errors.Is(err, fs.ErrNotExist) || s.IsOurs() {
				continue // it was removed just now
			}
			return lockFile{}, fmt.Errorf("%s belongs to someone else", s)
		}
		locks, err := openLocks(s.Dir())
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return lockFile{}, err
		}
		if err := locks.lock(gateLock); err != nil {
			return lockFile{}, errors.Join(err, locks.Close())
		}
		if !locks.removed() {
			return locks, nil
		}
		locks.Close()
	}
}

func (m *Member) create(described run.Description, rank int) error {
	m.spool.empty()
	_, err := os.Lstat(m.folder)
	m.newFolder = err != nil
	node := describeNode(m.spool.Dir())
	if node.Run, _, err = claim(m.folder, described); err != nil {
		return FolderError{err}
	}
	node.Rescue = filepath.Join(private.TempPath(fallbackName), "rescued-"+digest(node.Run.ID, node.Run.Started.UnixNano()))
	restored, err := m.spool.restore(m.folder, node)
	if err != nil {
		return err
	}
	if err := m.spool.admit(rank); err != nil {
		return err
	}
	m.node = node
	// This file leads readers to the spool, so it is there before any program starts.
	if err := run.WriteParts(m.folder, run.SplitJobs(node, restored), false); err != nil {
		return FolderError{err}
	}
	if err := os.Symlink(m.folder, m.spool.Path(folderName)); err != nil {
		return err
	}
	return m.spool.writeManifest(node)
}

// Dir returns the folder for the ledgers.
func (m *Member) Dir() string { return m.spool.Dir() }

// First reports whether this is the first call with this name among the spool's members.
func (m *Member) First(name string) bool { return m.spool.mark("once." + name) }

// Warn adds a warning to the node's part of the run, once however often it is given.
func (m *Member) Warn(text string) {
	_ = os.Symlink(text, m.spool.Path(run.WarningPrefix+digest(text))) // it may be there already
}

// Alone reports whether all other members have left.
func (m *Member) Alone() bool { return !m.locks.heldByOthers(memberLock) }

// BecomeCollector blocks until this member is the node's collector, which it stays until it leaves.
func (m *Member) BecomeCollector() error { return m.locks.lock(collectorLock) }

var (
	// ErrVanished says that a checkpoint succeeded, but had to make the run folder anew.
	ErrVanished = errors.New("the folder was removed, and has been made again")
	// ErrSpoolGone is wrapped by the error of a checkpoint that has nothing to pack.
	ErrSpoolGone = errors.New("the ledgers cannot be read on this node any more, so the last checkpoint stands")
)

// Checkpoint packs the ledgers into the run folder, unless another member is doing just that.
// A durable checkpoint is slower, but survives the loss of the node.
func (m *Member) Checkpoint(durable bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.left || !m.locks.tryLock(packLock) {
		return nil
	}
	defer m.locks.unlock(packLock)
	parts, err := m.spool.QuickSnapshot()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrSpoolGone, err)
	}
	return m.spool.publish(m.folder, parts, durable)
}

// publish checks the claim each time, as the folder may have been removed and given to a new run.
func (s spool) publish(folder string, parts []*run.Part, durable bool) error {
	_, anew, err := claim(folder, parts[0].Run)
	if err == nil {
		s.publishSeries(folder, parts)
		err = run.WriteParts(folder, parts, durable)
	}
	if err == nil && anew {
		return ErrVanished
	}
	return err
}

// An Outcome is what the last member of a spool learns when it leaves.
type Outcome struct {
	Last  bool
	Ranks []int // those that ran on this node
	// Outlived says that processes go on, so the spool stays for [Adopt].
	Outlived bool
	// Paths has one for each job: what to open to see it. If the run folder could
	// not be written, they lie in a temporary folder or, failing that, are empty.
	Paths []string
}

// Leave ends the membership. The error is about the run folder, and loses no data.
func (m *Member) Leave() (Outcome, error) {
	m.endReadings()
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.locks.Close()
	m.left = true
	if err := m.locks.lock(gateLock); err != nil {
		return Outcome{}, err
	}
	// Closing would not release these while BecomeCollector waits.
	defer m.locks.unlock(gateLock)
	defer m.locks.unlock(memberLock)
	if !m.Alone() {
		return Outcome{}, nil
	}
	outlived := m.spool.isOutlived()
	parts, err := m.spool.finalSnapshot()
	if err != nil {
		return Outcome{Last: true, Paths: []string{m.folder}}, fmt.Errorf("%w: %w", ErrSpoolGone, err)
	}
	outcome := Outcome{Last: true, Ranks: slices.Clone(parts[0].Ranks), Outlived: outlived, Paths: pathsOf(m.folder, parts)}
	if outlived {
		ended := !hasKilledMember(parts) // or else its command may be what goes on
		for _, p := range parts {
			p.Final, p.Outlived = ended, ended
		}
		if ended {
			m.spool.mark(run.OutlivedName)
		} else {
			outcome = Outcome{}
		}
		return outcome, m.spool.publish(m.folder, parts, false)
	}
	if err = m.spool.publish(m.folder, parts, false); err != nil && !errors.Is(err, ErrVanished) {
		if outcome.Paths = m.spool.rescue(parts); outcome.Paths == nil {
			return outcome, err
		}
	}
	m.spool.remove(m.locks)
	return outcome, err
}

// isOutlived gives a moment to helpers that end just after their program, such as MPI's daemon.
func (s spool) isOutlived() bool {
	const patience = 150 * time.Millisecond
	for start := time.Now(); s.hasProcesses(); time.Sleep(patience / 15) {
		if time.Since(start) > patience {
			return true
		}
	}
	return false
}

func hasKilledMember(parts []*run.Part) bool {
	return slices.ContainsFunc(parts[0].Processes, func(p run.Process) bool { return p.StandIn && p.Attributes[run.ExitAttribute] == "" })
}

func (s spool) finalSnapshot() ([]*run.Part, error) {
	parts, err := s.Snapshot()
	for _, p := range parts {
		p.Final, p.Outlived = true, false
	}
	return parts, err
}

const fallbackName = "stint-runs"

// FallbackFolder returns this user's temporary folder for runs that have no other place.
func FallbackFolder() (string, error) { return private.TempFolder(fallbackName) }

// rescue saves the parts where readers of the run folder will look for them. It returns no paths if it fails.
func (s spool) rescue(parts []*run.Part) (paths []string) {
	folder := parts[0].Rescue
	if _, err := FallbackFolder(); err != nil || os.MkdirAll(folder, 0o700) != nil {
		return nil
	}
	if run.WriteParts(folder, parts, false) != nil {
		_ = os.Remove(folder) // the spool has it all
		return nil
	}
	s.publishSeries(folder, parts)
	return pathsOf(folder, parts)
}

func pathsOf(folder string, parts []*run.Part) (paths []string) {
	if len(parts) == 1 {
		return []string{folder}
	}
	for _, p := range parts {
		paths = append(paths, filepath.Join(folder, p.FileName()))
	}
	return paths
}

// Discard is Leave for the only member of a run that never started. It leaves no trace.
func (m *Member) Discard() {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.locks.Close()
	m.left = true
	m.spool.remove(m.locks)
	for _, path := range append(run.NodeFiles(m.folder), filepath.Join(m.folder, run.ClaimName)) {
		_ = os.Remove(path) // the error to report is why the run did not start
	}
	if m.newFolder {
		_ = os.Remove(m.folder)
	}
}
