package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/measure/collector"
	"github.com/stint/stint/internal/profile/secret"
)

// joinAnywhere turns to another folder if the right one is taken or cannot be written, since a job
// that has waited days for its nodes should not fail for that. Only a user who can try again at once gets ErrTaken.
func (s *session) joinAnywhere(relay *relay) error {
	s.id = s.runID()
	wanted := cmp.Or(s.Folder, s.defaultFolder())
	err := s.join(wanted)
	if s.RankOf != "" {
		return err
	}
	if errors.Is(err, collector.ErrTaken) && (s.Folder == "" || inBatchJob() || errors.Is(err, collector.ErrUnknownOwner) || s.othersWentBeside(relay)) {
		if err = s.joinBeside(wanted); err == nil && s.Folder != "" && s.place.rank <= 0 {
			warn(s.Stderr, "%s holds another run, so this one goes to %s", wanted, s.folder)
		}
	}
	if !isUnwritable(err) {
		return err
	}
	cause := rootCause(err)
	if s.Folder != "" {
		err = s.joinAtOrBeside(s.defaultFolder())
	}
	if isUnwritable(err) {
		var fallback string
		if fallback, err = collector.FallbackFolder(); err == nil {
			err = s.joinAtOrBeside(filepath.Join(fallback, s.defaultFolder()))
		}
	}
	if err == nil && s.place.rank <= 0 {
		warn(s.Stderr, "cannot write to %s: %v; the run goes to %s instead", wanted, cause, s.folder)
	}
	// A short link needs no space. In a launcher, late ranks would take it for a folder of its own.
	if full := errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EDQUOT); err == nil && full && s.place == outside {
		_ = syscall.Rmdir(wanted) // the warning has said where the run is
		_ = os.Symlink(s.absolute, strings.TrimRight(wanted, "/"))
	}
	return err
}

func isUnwritable(err error) bool {
	return errors.As(err, &collector.FolderError{}) && !errors.Is(err, collector.ErrTaken)
}

// join enters the run: the one begun outside the launcher, the one that this rank's job names, or a new one.
func (s *session) join(folder string) (err error) {
	s.folder = folder
	if s.absolute, err = absolutePath(folder); err != nil {
		return err
	}
	description := run.Description{
		ID: s.id, Command: secret.Args(s.Command), Tags: s.Tags, Started: time.Now(), Checkpoint: s.Checkpoint, Palette: s.Palette,
		Delay: s.Delay, Duration: s.Duration, SampleRate: s.SampleRate, TraceLimit: s.TraceLimit,
	}
	s.member, err = collector.Join(s.localRoot(), s.absolute, description, s.rankToJoinAs(), func(spool string) {
		if s.scarce == "" {
			s.heir = startHeir(spool)
		}
	})
	return err
}

func (s *session) joinAtOrBeside(folder string) error {
	if err := s.join(folder); !errors.Is(err, collector.ErrTaken) {
		return err
	}
	return s.joinBeside(folder)
}

// joinBeside takes the first of FOLDER-2, FOLDER-3 and so on that is free or is this run's, so all ranks come to the same.
func (s *session) joinBeside(folder string) error {
	for n := 2; ; n++ {
		if err := s.join(beside(folder, n)); !errors.Is(err, collector.ErrTaken) {
			return err
		}
	}
}

func beside(folder string, n int) string {
	if name := filepath.Base(folder); name == "." || name == ".." {
		folder, _ = filepath.Abs(folder) // then the name is only odd
	}
	return fmt.Sprintf("%s-%d", strings.TrimRight(folder, "/"), n)
}

// othersWentBeside is for a rank on a node that the scheduler's variables did not reach.
// It also leaves it to rank 0 to report what stops them all, and a signal says that this has happened.
func (s *session) othersWentBeside(relay *relay) (went bool) {
	const patience = 3 * time.Second
	if s.place.rank <= 0 {
		return false
	}
	await(patience, func() bool {
		for n, owner := 2, "?"; owner != "" && !went; n++ {
			owner = collector.Owner(beside(s.Folder, n))
			went = owner == s.id
		}
		return went || len(relay.signals) > 0
	})
	return went
}

// absolutePath does not clean the path, which could turn "link/../run" into another folder.
func absolutePath(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	here, err := os.Getwd()
	return strings.TrimSuffix(here, "/") + "/" + path, err
}
