package launch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/internal/counters"
	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/ledger"
	"github.com/stint/stint/internal/secret"
	"github.com/stint/stint/internal/toolchain"
)

// plan finds the program and builds what measuring it takes. It leaves nothing to clean up.
func (s *session) plan(ctx context.Context) (err error) {
	launcher := parseLauncher(s.Command)
	if s.place = outside; launcher == nil || s.RankOf != "" {
		launcher, s.place = nil, findPlace()
	}
	if s.path, err = findProgram(s.Command[0], "", s.place != outside); err != nil {
		return err
	}
	programs := []string{s.path}
	if launcher != nil {
		if located := launcher.locate(); located != nil {
			s.launcher, programs = launcher, located
		}
		s.unsure = s.launcher == nil
	}
	s.program = filepath.Base(programs[0])
	// Doing this ahead of the ranks spares them the wait, and their nodes may have no compiler.
	for _, program := range slices.Backward(programs) {
		s.prepare(ctx, program)
	}
	return nil
}

func (s *session) prepare(ctx context.Context, program string) {
	progress := s.Stderr
	if s.place.rank > 0 || s.RankOf != "" {
		progress = io.Discard // another has said it
	}
	var err error
	if s.runtime, err = toolchain.Prepare(ctx, []string{program}, progress); err != nil {
		s.runtime.WhyNoMPI = err.Error()
		warn(progress, "MPI calls will not be measured: %v", err)
	}
}

// joinAnywhere turns to another folder if the right one cannot be written, since
// a job that has waited days for its nodes should not fail for that.
func (s *session) joinAnywhere() error {
	s.id = s.runID()
	err := s.join(cmp.Or(s.Folder, s.defaultFolder()))
	unwritable := func(err error) bool { return errors.As(err, &run.FolderError{}) && !errors.Is(err, run.ErrTaken) }
	if !unwritable(err) || s.RankOf != "" {
		return err
	}
	wanted, cause := s.folder, rootCause(err)
	if s.Folder != "" {
		s.Folder = ""
		err = s.join(s.defaultFolder())
	}
	if unwritable(err) {
		var refuge string
		if refuge, err = run.Refuge(); err == nil {
			err = s.join(filepath.Join(refuge, s.defaultFolder()))
		}
	}
	if err == nil && s.place.rank <= 0 {
		warn(s.Stderr, "cannot write to %s: %v; the run goes to %s instead", wanted, cause, s.folder)
	}
	return err
}

// join enters the run: the one begun outside the launcher, the one that this
// rank's job names, or a new one. A name that the user did not choose gets a number if it is taken.
func (s *session) join(folder string) (err error) {
	description := run.Description{ID: s.id, Command: secret.Args(s.Command), Tags: s.Tags, Started: time.Now(), Checkpoint: s.Checkpoint, Palette: s.Palette}
	for attempt := 1; ; attempt++ {
		if s.folder = folder; attempt > 1 {
			s.folder = fmt.Sprintf("%s-%d", folder, attempt)
		}
		if s.absolute, err = absolutePath(s.folder); err != nil {
			return err
		}
		s.member, err = run.Join(s.localRoot(), s.absolute, description, s.place.rank)
		if !errors.Is(err, run.ErrTaken) || s.Folder != "" {
			return err
		}
	}
}

// absolutePath does not clean the path, which could turn "link/../run" into another folder.
func absolutePath(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	here, err := os.Getwd()
	return strings.TrimSuffix(here, "/") + "/" + path, err
}

func (s *session) localRoot() string { return run.LocalRoot(s.LocalDir) }

func (s *session) runID() string {
	switch {
	case s.RankOf != "":
		return s.RankOf
	case s.place == outside:
		return rand.Text()
	}
	return strings.TrimSuffix(s.place.job+"/"+s.place.salt, "/")
}

// defaultFolder leaves the program out of a job's name, since ranks may run different ones.
func (s *session) defaultFolder() string {
	if s.place != outside {
		return "stint-job-" + run.NamePart(s.place.job)
	}
	return "stint-" + run.NamePart(s.program) + time.Now().Format("-20060102-150405")
}

// words returns the command as it is really run.
func (s *session) words() []string {
	self, err := os.Executable()
	if s.launcher == nil || s.member == nil || err != nil {
		return s.Command
	}
	prefix := []string{self, "run", "--" + RankOfFlag + "=" + s.id, "--output=" + s.absolute, "--checkpoint=" + s.Checkpoint.String()}
	if os.Getenv(run.LocalVariable) != "" {
		prefix = append(prefix, "--"+LocalDirFlag+"="+s.localRoot())
	}
	if s.Live != nil {
		prefix = append(prefix, "--live")
	}
	if s.NoSample {
		prefix = append(prefix, "--no-sample")
	}
	if s.Counters != "" {
		prefix = append(prefix, "--counters="+s.Counters)
	}
	return s.launcher.withPrefix(append(prefix, "--"))
}

// environment returns the command's, without what an enclosing run has set.
func (s *session) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == ledger.DirVariable || name == ledger.SampleVariable || name == run.JobVariable
	})
	if s.launcher != nil && s.member != nil {
		return env // each rank's `stint run` sees to the rest
	}
	if s.place.size > 1 { // a lone rank may well be a shell that starts jobs of its own
		env = append(env, run.JobVariable+"="+s.id)
	}
	if s.member != nil {
		env = append(env, ledger.DirVariable+"="+s.member.Dir())
	}
	if s.samples() && !s.runtime.SampleFromOutside {
		env = append(env, ledger.SampleVariable+"=1")
	}
	if s.Counters != "" {
		env = append(env, counters.Variable+"="+s.Counters, counters.CollectorVariable+"="+strconv.Itoa(os.Getpid()))
	}
	return append(env, s.runtime.Env...)
}
