package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/stint/stint/internal/curve"
	"github.com/stint/stint/internal/private"
)

// A Member is one `stint run` among those that share a spool. Its methods may be
// called concurrently.
//
// No member waits for another's program: a launcher learns that a rank has failed
// only when its `stint run` exits. So the collector's office passes on when its
// holder leaves, and the last to leave packs the spool and removes it.
type Member struct {
	// Founder says that this member made the spool.
	Founder bool

	spool     spool
	locks     lockFile
	folder    string
	newFolder bool

	mu   sync.Mutex // byte locks do not keep one holder's goroutines apart
	left bool

	tracing sync.Mutex // apart from mu, so that a slow file system does not hold up the curve
	curve   *curve.Curve
	traced  bool
}

// A FolderError says that the run folder cannot be used, as opposed to the spool.
type FolderError struct{ error }

func (e FolderError) Unwrap() error { return e.error }

// Join enters the spool of a run under root, making it and claiming the run's
// folder, an absolute path, if no one on this node has. A rank can join only once.
func Join(root, folder string, run Description, rank int) (*Member, error) {
	s := spool(filepath.Join(root, spoolPrefix()+digest(run.ID)+digest(folder)))
	s.settle() // a launcher's ids come round again
	locks, err := s.enter()
	if err != nil {
		return nil, err
	}
	m := &Member{spool: s, locks: locks, folder: folder}
	if _, err = s.manifest(); err != nil {
		m.Founder = true
		err = m.found(run)
	}
	if err == nil && rank != NoRank && !s.mark(rankMarker(rank)) {
		err = FolderError{ErrTaken}
	}
	if err == nil {
		err = locks.share(memberLock)
	}
	if err != nil {
		if m.Founder {
			s.remove()
		}
		return nil, errors.Join(err, locks.Close())
	}
	locks.unlock(gateLock)
	return m, nil
}

// enter makes the spool's folder and returns with its gate held.
func (s spool) enter() (lockFile, error) {
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o777); err != nil {
		return lockFile{}, err
	}
	for {
		if err := os.Mkdir(string(s), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return lockFile{}, err
		}
		if !s.isOurs() {
			if _, err := os.Lstat(string(s)); errors.Is(err, fs.ErrNotExist) || s.isOurs() {
				continue // it was removed just now
			}
			return lockFile{}, fmt.Errorf("%s belongs to someone else", s)
		}
		locks, err := openLocks(string(s))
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

func (m *Member) found(run Description) error {
	m.spool.empty()
	_, err := os.Lstat(m.folder)
	m.newFolder = err != nil
	node := describeNode(string(m.spool))
	if node.Run, _, err = claim(m.folder, run); err != nil {
		return FolderError{err}
	}
	restored, err := m.spool.restore(m.folder, node)
	if err != nil {
		return err
	}
	// This file leads readers to the spool, so it is there before any program starts.
	if err := writeParts(m.folder, splitJobs(node, restored), false); err != nil {
		return FolderError{err}
	}
	if err := os.Symlink(m.folder, m.spool.path(folderName)); err != nil {
		return err
	}
	return m.spool.writeManifest(node)
}

// Dir returns the folder for the ledgers.
func (m *Member) Dir() string { return string(m.spool) }

// First reports whether this is the first call with this name among the spool's members.
func (m *Member) First(name string) bool { return m.spool.mark("once." + name) }

// Alone reports whether all other members have left.
func (m *Member) Alone() bool { return !m.locks.heldByOthers(memberLock) }

// AwaitOffice blocks until this member is the node's collector, which it stays until it leaves.
func (m *Member) AwaitOffice() error { return m.locks.lock(collectorLock) }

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
	parts, err := m.spool.snapshot(resolver.Functions) // reading debug information would take a core from the program
	if err != nil {
		return fmt.Errorf("%w: %w", ErrSpoolGone, err)
	}
	return m.spool.publish(m.folder, parts, durable)
}

// publish checks the claim each time, as the folder may have been removed and given to a new run.
func (s spool) publish(folder string, parts []*part, durable bool) error {
	_, anew, err := claim(folder, parts[0].Run)
	if err == nil {
		s.publishCurve(folder, parts)
		err = writeParts(folder, parts, durable)
	}
	if err == nil && anew {
		return ErrVanished
	}
	return err
}

// A Farewell is what the last member of a spool learns when it leaves.
type Farewell struct {
	Last  bool
	Ranks []int // those that ran on this node
	// Paths has one for each job: what to open to see it. If the run folder could
	// not be written, they lie in a temporary folder or, failing that, are empty.
	Paths []string
}

// Leave ends the membership. The error is about the run folder, and loses no data.
func (m *Member) Leave() (Farewell, error) {
	m.endTracing()
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.locks.Close()
	m.left = true
	if err := m.locks.lock(gateLock); err != nil {
		return Farewell{}, err
	}
	// Closing would not release these while AwaitOffice waits.
	defer m.locks.unlock(gateLock)
	defer m.locks.unlock(memberLock)
	if !m.Alone() {
		return Farewell{}, nil
	}
	parts, err := m.spool.finalSnapshot()
	if err != nil {
		return Farewell{Last: true, Paths: []string{m.folder}}, fmt.Errorf("%w: %w", ErrSpoolGone, err)
	}
	if m.spool.hasOrphan(parts) { // Outlive or Sweep takes over
		for _, p := range parts {
			p.Final = false
		}
		return Farewell{}, m.spool.publish(m.folder, parts, false)
	}
	folder := m.folder
	if err = m.spool.publish(folder, parts, false); err != nil && !errors.Is(err, ErrVanished) {
		folder = rescue(parts)
	}
	farewell := Farewell{Last: true, Ranks: slices.Clone(parts[0].Ranks)}
	if folder != "" {
		m.spool.remove()
		farewell.Paths = pathsOf(folder, parts)
	}
	return farewell, err
}

// hasOrphan reports whether a process goes on after a `stint run` was killed.
func (s spool) hasOrphan(parts []*part) bool {
	var killed, running bool
	for _, p := range parts {
		for _, own := range p.processes {
			killed = killed || own.StandIn && own.Attributes[ExitAttribute] == ""
			running = running || !own.StandIn && own.Running
		}
	}
	return killed && (running || s.isExpected())
}

func (s spool) finalSnapshot() ([]*part, error) {
	parts, err := s.snapshot(resolver.Places)
	for _, p := range parts {
		p.Final = true
	}
	return parts, err
}

// Refuge returns this user's temporary folder for runs that have no other place.
func Refuge() (string, error) { return private.TempFolder("stint-runs") }

// rescue returns a new folder that holds the parts, or "".
func rescue(parts []*part) string {
	refuge, err := Refuge()
	if err != nil {
		return ""
	}
	folder, err := os.MkdirTemp(refuge, "rescued-")
	if err != nil {
		return ""
	}
	if writeParts(folder, parts, false) != nil {
		_ = os.RemoveAll(folder) // the spool has it all
		return ""
	}
	return folder
}

func pathsOf(folder string, parts []*part) (paths []string) {
	if len(parts) == 1 {
		return []string{folder}
	}
	for _, p := range parts {
		paths = append(paths, filepath.Join(folder, p.fileName()))
	}
	return paths
}

// Discard is Leave for the only member of a run that never started. It leaves no trace.
func (m *Member) Discard() {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.locks.Close()
	m.left = true
	m.spool.remove()
	for _, path := range append(nodeFiles(m.folder), filepath.Join(m.folder, claimName)) {
		_ = os.Remove(path) // the error to report is why the run did not start
	}
	if m.newFolder {
		_ = os.Remove(m.folder)
	}
}
