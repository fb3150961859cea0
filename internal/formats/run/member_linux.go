package run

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
	"github.com/stint/stint/internal/profile/timeseries"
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
	node      header   // the manifest
	requests  *os.File // names the FIFO, without being one of its ends

	mu   sync.Mutex // byte locks do not keep one holder's goroutines apart
	left bool

	tracing sync.Mutex // apart from mu, so that a slow file system does not hold up the curve
	curve   *timeseries.Curve
	traced  bool
}

// A FolderError says that the run folder cannot be used, as opposed to the spool.
type FolderError struct{ error }

func (e FolderError) Unwrap() error { return e.error }

// Join enters the spool of a run under root, making it and claiming the run's
// folder, an absolute path, if no one on this node has. A rank can join only once.
// The founder calls founded before any other member can join.
func Join(root, folder string, run Description, rank int, founded func(dir string)) (*Member, error) {
	s := spool(filepath.Join(root, spoolPrefix()+digest(run.ID)+digest(folder)))
	s.sweep() // a launcher's ids come round again
	locks, err := s.enter()
	if err != nil {
		return nil, err
	}
	m := &Member{spool: s, locks: locks, folder: folder}
	if m.node, err = s.manifest(); err != nil {
		m.Founder = true
		err = m.found(run, rank)
	} else {
		err = s.admit(rank)
	}
	if err == nil {
		err = locks.share(memberLock)
	}
	if err != nil {
		if m.Founder {
			s.remove(locks)
		}
		return nil, errors.Join(err, locks.Close())
	}
	if m.Founder {
		founded(string(s))
	}
	m.holdRequests()
	_ = os.Remove(s.path(outlivedName)) // there is one only if an earlier rank left a process behind
	locks.unlock(gateLock)
	return m, nil
}

func (s spool) admit(rank int) error {
	if rank != NoRank && !s.mark(rankMarker(rank)) {
		return FolderError{ErrTaken}
	}
	return nil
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

func (m *Member) found(run Description, rank int) error {
	m.spool.empty()
	_, err := os.Lstat(m.folder)
	m.newFolder = err != nil
	node := describeNode(string(m.spool))
	if node.Run, _, err = claim(m.folder, run); err != nil {
		return FolderError{err}
	}
	node.Rescue = filepath.Join(private.TempPath(refugeName), "rescued-"+digest(node.Run.ID, node.Run.Started.UnixNano()))
	restored, err := m.spool.restore(m.folder, node)
	if err != nil {
		return err
	}
	if err := m.spool.admit(rank); err != nil {
		return err
	}
	m.node = node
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

// Warn adds a warning to the node's part of the run, once however often it is given.
func (m *Member) Warn(text string) {
	_ = os.Symlink(text, m.spool.path(warningPrefix+digest(text))) // it may be there already
}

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
	// Outlived says that processes go on, so the spool stays for [Adopt].
	Outlived bool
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
	outlived := m.spool.isOutlived()
	parts, err := m.spool.finalSnapshot()
	if err != nil {
		return Farewell{Last: true, Paths: []string{m.folder}}, fmt.Errorf("%w: %w", ErrSpoolGone, err)
	}
	farewell := Farewell{Last: true, Ranks: slices.Clone(parts[0].Ranks), Outlived: outlived, Paths: pathsOf(m.folder, parts)}
	if outlived {
		ended := !hasKilledMember(parts) // or else its command may be what goes on
		for _, p := range parts {
			p.Final, p.Outlived = ended, ended
		}
		if ended {
			m.spool.mark(outlivedName)
		} else {
			farewell = Farewell{}
		}
		return farewell, m.spool.publish(m.folder, parts, false)
	}
	if err = m.spool.publish(m.folder, parts, false); err != nil && !errors.Is(err, ErrVanished) {
		if farewell.Paths = m.spool.rescue(parts); farewell.Paths == nil {
			return farewell, err
		}
	}
	m.spool.remove(m.locks)
	return farewell, err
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

func hasKilledMember(parts []*part) bool {
	return slices.ContainsFunc(parts[0].processes, func(p process) bool { return p.StandIn && p.Attributes[ExitAttribute] == "" })
}

func (s spool) finalSnapshot() ([]*part, error) {
	parts, err := s.snapshot(resolver.Places)
	for _, p := range parts {
		p.Final, p.Outlived = true, false
	}
	return parts, err
}

const refugeName = "stint-runs"

// Refuge returns this user's temporary folder for runs that have no other place.
func Refuge() (string, error) { return private.TempFolder(refugeName) }

// rescue saves the parts where readers of the run folder will look for them. It returns no paths if it fails.
func (s spool) rescue(parts []*part) (paths []string) {
	folder := parts[0].Rescue
	if _, err := Refuge(); err != nil || os.MkdirAll(folder, 0o700) != nil {
		return nil
	}
	if writeParts(folder, parts, false) != nil {
		_ = os.Remove(folder) // the spool has it all
		return nil
	}
	s.publishCurve(folder, parts)
	return pathsOf(folder, parts)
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
	m.spool.remove(m.locks)
	for _, path := range append(nodeFiles(m.folder), filepath.Join(m.folder, claimName)) {
		_ = os.Remove(path) // the error to report is why the run did not start
	}
	if m.newFolder {
		_ = os.Remove(m.folder)
	}
}
