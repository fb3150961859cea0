package collector

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/stint/stint/internal/formats/run"
)

var (
	// ErrTaken says that a folder belongs to another run.
	ErrTaken = errors.New("the folder already holds a run")
	// ErrUnknownOwner is an ErrTaken by a claim that is empty or damaged.
	ErrUnknownOwner = fmt.Errorf("%w, whose %s cannot be read", ErrTaken, run.ClaimName)
)

// claim makes the folder a run's, unless it is another's. It returns the run as
// the first node to come described it, and whether this call was the first.
func claim(folder string, described run.Description) (_ run.Description, first bool, _ error) {
	path := filepath.Join(folder, run.ClaimName)
	if _, err := os.Lstat(path); err != nil {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return described, false, err
		}
		if len(run.NodeFiles(folder)) == 0 {
			if err := createOnce(path, &run.Part{Header: run.Header{Run: described}}); !errors.Is(err, fs.ErrExist) {
				return described, err == nil, err
			}
		}
	}
	owner, err := readClaim(folder)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return described, false, err
	case err != nil:
		return described, false, ErrUnknownOwner
	case owner.ID != described.ID:
		return described, false, ErrTaken
	}
	return owner, false, nil
}

// createOnce needs no locks, which shared file systems may lack. Where there are hard links, the file
// is whole when it appears. So a claim that stays empty is no rank's own, and all ranks turn from it alike.
func createOnce(path string, p *run.Part) error {
	draft := filepath.Join(filepath.Dir(path), "."+rand.Text()+".draft")
	if err := run.Create(draft, os.O_EXCL, p, false); err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return run.Create(path, os.O_EXCL, p, false)
}

// readClaim gives the claim's creator a moment to fill it. A node's file names the owner too.
func readClaim(folder string) (run.Description, error) {
	const patience = 2 * time.Second
	for pause := time.Millisecond; ; pause *= 2 {
		p, err := run.ReadHeader(filepath.Join(folder, run.ClaimName))
		if err == nil {
			return p.Run, nil
		}
		for _, path := range run.NodeFiles(folder) {
			if p, err := run.ReadHeader(path); err == nil {
				return p.Run, nil
			}
		}
		if errors.As(err, new(*fs.PathError)) || pause > patience {
			return run.Description{}, err
		}
		time.Sleep(pause)
	}
}

// Owner returns the id of the run that has claimed a folder, or "".
func Owner(folder string) string {
	owner, _ := readClaim(folder)
	return owner.ID
}
