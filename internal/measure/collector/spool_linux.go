package collector

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/record/ledger"
)

// folderName is a link to the run folder.
const folderName = "folder"

// A spool adds to what any reader can do with one: making, changing and removing it.
// It also has a marker for each rank that has come.
type spool struct{ run.Spool }

func spoolAt(dir string) spool { return spool{run.Spool(dir)} }

func (s spool) writeManifest(node run.Header) error {
	draft := s.Path(run.ManifestName + ".draft")
	if err := run.Create(draft, os.O_TRUNC, &run.Part{Header: node}, false); err != nil {
		return err
	}
	return os.Rename(draft, s.Path(run.ManifestName))
}

// mark reports whether this call was the first to set a marker.
func (s spool) mark(name string) bool {
	return !errors.Is(syscall.Mknod(s.Path(name), syscall.S_IFREG|0o600, 0), fs.ErrExist)
}

func rankMarker(rank int) string { return fmt.Sprintf("rank.%d", rank) }

// restore brings back the ledgers of ranks that ended before the next had started.
func (s spool) restore(folder string, node run.Header) ([]run.Process, error) {
	earlier, err := run.ReadPart(filepath.Join(folder, node.FileName()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, rank := range earlier.Ranks {
		s.mark(rankMarker(rank))
	}
	for i, p := range earlier.Processes {
		if err := os.WriteFile(s.Path(fmt.Sprintf("restored-%d%s", i, ledger.Extension)), p.Image.Bytes(), 0o600); err != nil {
			return nil, err
		}
	}
	return earlier.Processes, nil
}

// empty removes all but the lock file.
func (s spool) empty() {
	_ = os.Remove(s.Path(run.ManifestName)) // what cannot be removed now is left to a later sweep
	entries, _ := os.ReadDir(s.Dir())
	for _, entry := range entries {
		if entry.Name() != run.LockName {
			_ = os.RemoveAll(s.Path(entry.Name()))
		}
	}
}

// remove needs the gate. Once the lock file has gone, a late rank may make a new
// one and with it a new spool, so the folder goes only if it is still empty.
func (s spool) remove(locks lockFile) {
	s.empty()
	_ = os.Remove(s.Path(run.LockName))
	locks.markRemoved()
	_ = os.Remove(s.Dir())
}
