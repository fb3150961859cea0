package launch

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/measure/collector"
	"github.com/stint/stint/internal/measure/perfsample"
	"github.com/stint/stint/internal/measure/toolchain"
	"github.com/stint/stint/internal/record/counters"
	"github.com/stint/stint/internal/record/ledger"
)

// plan finds the program and builds what measuring it takes. It leaves nothing to clean up.
func (s *session) plan(ctx context.Context) (err error) {
	os.Unsetenv(ledger.FirstRankVariable) // that of an enclosing run
	launcher := parseLauncher(s.Command)
	if s.place = outside; launcher == nil || s.RankOf != "" {
		launcher, s.place = nil, findPlace()
	}
	if s.Spawned != "" {
		if err := s.placeSpawned(); err != nil {
			return err
		}
	}
	if s.path, err = findProgram(s.Command[0], "", s.place != outside); err != nil {
		return err
	}
	programs := []string{s.path}
	if s.unsure = launcher != nil && launcher.programs == nil; launcher != nil && !s.unsure {
		s.launcher, programs = launcher, nil
		for _, program := range launcher.programs {
			programs = append(programs, program.path)
		}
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
	if !s.NoSample && !slices.Contains(s.Without, "ranges") {
		s.runtime.Env = append(s.runtime.Env, s.runtime.RangesEnv(s.Command)...)
	}
	if s.CUDA {
		env, err := s.runtime.CUDAEnv(ctx, progress)
		if s.runtime.Env = append(s.runtime.Env, env...); err != nil {
			warn(progress, "CUDA will not be measured: %v", err)
		}
	}
}

func (s *session) localRoot() string { return collector.LocalRoot(s.LocalDir) }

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
		return "stint-job-" + collector.NamePart(s.place.job)
	}
	return "stint-" + collector.NamePart(s.program) + time.Now().Format("-20060102-150405")
}

// words returns the command as it is really run.
func (s *session) words() []string {
	if prefix := s.rankPrefix(); s.launcher != nil && prefix != nil {
		return s.launcher.withPrefix(append(prefix, "--"))
	}
	return s.Command
}

// rankPrefix returns the `stint run` that adds a rank to this run, or nil if none can.
func (s *session) rankPrefix() []string {
	self, err := os.Executable()
	if s.member == nil || err != nil {
		return nil
	}
	prefix := []string{self, "run", "--" + RankOfFlag + "=" + s.id, "--output=" + s.absolute, "--checkpoint=" + s.Checkpoint.String()}
	if s.LocalDir != "" || os.Getenv(collector.LocalVariable) != "" {
		prefix = append(prefix, "--"+LocalDirFlag+"="+s.localRoot())
	}
	if s.Live != nil {
		prefix = append(prefix, "--live")
	}
	if s.NoSample {
		prefix = append(prefix, "--no-sample")
	}
	if s.CUDA {
		prefix = append(prefix, "--cuda")
	}
	if len(s.Without) > 0 {
		prefix = append(prefix, "--without="+strings.Join(s.Without, ","))
	}
	if s.Counters != "" {
		prefix = append(prefix, "--counters="+s.Counters)
	}
	return prefix
}

// environment returns the command's, without what an enclosing run has set.
func (s *session) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{ledger.DirVariable, ledger.SampleVariable, ledger.SampleRateVariable, ledger.FiltersVariable,
			ledger.TraceDirVariable, run.JobVariable, spawnVariable}, name)
	})
	if s.launcher != nil && s.member != nil {
		return env // each rank's `stint run` sees to the rest
	}
	if s.place.size > 1 { // a lone rank may well be a shell that starts jobs of its own
		env = append(env, run.JobVariable+"="+s.id)
	}
	if s.member != nil {
		env = append(env, ledger.DirVariable+"="+s.member.Dir())
		if limit, dir := s.member.Run().TraceLimit, filepath.Join(s.absolute, run.TraceFolder); limit > 0 {
			_ = os.Mkdir(dir, 0o777) // a process that cannot write there says why
			env = append(env, ledger.TraceDirVariable+"="+dir, ledger.TraceLimitVariable+"="+strconv.FormatUint(limit, 10))
		}
	}
	if s.samples() {
		env = append(env, ledger.SampleVariable+"=1")
		if filters := perfsample.HarmlessFilters(); filters != "" {
			env = append(env, ledger.FiltersVariable+"="+filters)
		}
		if !slices.Contains(s.Without, "opencl") {
			env = append(env, openCLLayers(os.Getenv(layersVariable)))
		}
		if rate := s.member.Run().SampleRate; rate > 0 {
			env = append(env, ledger.SampleRateVariable+"="+strconv.Itoa(rate))
		}
	}
	if len(s.Without) > 0 {
		env = append(env, WithoutVariable+"="+strings.Join(s.Without, ","))
	}
	if s.Counters != "" {
		env = append(env, counters.Variable+"="+s.Counters, counters.CollectorVariable+"="+strconv.Itoa(os.Getpid()))
	}
	return lastOfEachName(slices.Concat(env, s.spawnEnvironment(), s.runtime.Env))
}

func lastOfEachName(env []string) (kept []string) {
	places := map[string]int{}
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		if i, known := places[name]; known {
			kept[i] = entry
		} else {
			places[name], kept = len(kept), append(kept, entry)
		}
	}
	return kept
}
