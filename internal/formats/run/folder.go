package run

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/record/ledger"
)

const (
	extension = ".stint"
	// claimName is the file by which a run owns its folder.
	claimName = "run" + extension
)

var (
	// ErrTaken says that a folder belongs to another run.
	ErrTaken = errors.New("the folder already holds a run")
	// ErrUnknownOwner is an ErrTaken by a claim that is empty or damaged.
	ErrUnknownOwner = fmt.Errorf("%w, whose %s cannot be read", ErrTaken, claimName)
)

// claim makes the folder a run's, unless it is another's. It returns the run as
// the first node to come described it, and whether this call was the first.
func claim(folder string, run Description) (_ Description, first bool, _ error) {
	path := filepath.Join(folder, claimName)
	if _, err := os.Lstat(path); err != nil {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return run, false, err
		}
		if len(nodeFiles(folder)) == 0 {
			if err := createOnce(path, &part{header: header{Run: run}}); !errors.Is(err, fs.ErrExist) {
				return run, err == nil, err
			}
		}
	}
	owner, err := readClaim(folder)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return run, false, err
	case err != nil:
		return run, false, ErrUnknownOwner
	case owner.ID != run.ID:
		return run, false, ErrTaken
	}
	return owner, false, nil
}

// createOnce needs no locks, which shared file systems may lack. Where there are hard links, the file
// is whole when it appears. So a claim that stays empty is no rank's own, and all ranks turn from it alike.
func createOnce(path string, p *part) error {
	draft := filepath.Join(filepath.Dir(path), "."+rand.Text()+".draft")
	if err := create(draft, os.O_EXCL, p, false); err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return create(path, os.O_EXCL, p, false)
}

// readClaim gives the claim's creator a moment to fill it. A node's file names the owner too.
func readClaim(folder string) (Description, error) {
	const patience = 2 * time.Second
	for pause := time.Millisecond; ; pause *= 2 {
		p, err := decode(formats.NewFile(filepath.Join(folder, claimName)), headerOnly)
		if err == nil {
			return p.Run, nil
		}
		for _, path := range nodeFiles(folder) {
			if p, err := decode(formats.NewFile(path), headerOnly); err == nil {
				return p.Run, nil
			}
		}
		if errors.As(err, new(*fs.PathError)) || pause > patience {
			return Description{}, err
		}
		time.Sleep(pause)
	}
}

// Owner returns the id of the run that has claimed a folder, or "".
func Owner(folder string) string {
	owner, _ := readClaim(folder)
	return owner.ID
}

// nodeFiles lists what the nodes have written into a folder.
func nodeFiles(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // whoever opens or writes the files reports the cause
	for _, entry := range entries {
		if name := entry.Name(); name != claimName && strings.HasSuffix(name, extension) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

func (h *header) fileName() string {
	if h.Job > 1 {
		return fmt.Sprintf("%s.job%d%s", h.Node, h.Job, extension)
	}
	return h.Node + extension
}

// writeParts replaces a node's files, each at a stroke. Only one may call it at
// a time, so the draft of a writer that was killed is the next one's to reuse.
func writeParts(folder string, parts []*part, durable bool) error {
	for _, p := range parts {
		draft := filepath.Join(folder, "."+p.Node+".draft")
		if err := create(draft, os.O_TRUNC, p, durable); err != nil {
			return err
		}
		if err := os.Rename(draft, filepath.Join(folder, p.fileName())); err != nil {
			return errors.Join(err, os.Remove(draft))
		}
	}
	return nil
}

// create writes a whole file or leaves none. A durable one would survive the loss of this node.
func create(path string, flag int, p *part, durable bool) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o666)
	if err != nil {
		return err
	}
	if err = p.encode(file); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // the first error is the one to report
	}
	return err
}

// WriteNode writes the last files of a node from its ledgers, as its collector would.
func WriteNode(folder string, run Description, host string, ledgers []ledger.Image) error {
	processes := make([]process, len(ledgers))
	for i, image := range ledgers {
		processes[i] = newProcess(image)
	}
	return writeParts(folder, splitJobs(header{Run: run, Node: host, Host: host, Final: true}, processes), false)
}
