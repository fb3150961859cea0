package toolchain_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

func apiFlags(t *testing.T) []string {
	t.Helper()
	return strings.Fields("-Wall -Wextra -Werror -pedantic -pthread " + stint(t, "", "config", "--cflags", "--libs").stdout)
}

func TestSHMEMCallsAndBytesAreExact(t *testing.T) {
	program := mpitest.Compile(t, "oshcc", "testdata/shmem_calls.c")
	t.Run("behind a script", func(t *testing.T) {
		// With an empty cache, the first PE to call has the wrappers built while the others wait.
		t.Setenv("STINT_CACHE", t.TempDir())
		t.Setenv("STINT_CFLAGS", "-O0")
		measure(t, mpitest.LaunchSHMEM(3, "sh", "-c", program)...).checkExpected(t, 3)
	})
	t.Run("global exit", func(t *testing.T) {
		j := attempt(t, mpitest.LaunchSHMEM(2, program, "exit")...)
		checkContains(t, j.halt(t, 1), "called shmem_global_exit with status 3")
	})
}

// The example never calls shmem_finalize, so the library adds a barrier of its own.
func TestPhasesExample(t *testing.T) {
	const pes, iterations = 3, 25
	j := measure(t, mpitest.LaunchSHMEM(pes, mpitest.Compile(t, "oshcc", "../../../examples/shmem-phases/phases.c", apiFlags(t)...))...)
	checkContains(t, j.stdout, "total heat 300.0")
	checkContains(t, j.stderr, "% in OpenSHMEM")
	if len(j.Warnings) > 0 {
		t.Errorf("warnings: %q", j.Warnings)
	}
	for pe := range pes {
		checkTallies(t, pe, j.timers(t).rows(pe, trial.Tree), tallies{
			"shmem_init()":                            {count: 1},
			"Init phase":                              {count: 1},
			"Init phase => shmem_double_p()":          {2, 16, 0},
			"Init phase => shmem_barrier_all()":       {count: 1},
			"Compute phase":                           {count: 1},
			"Compute phase => shmem_double_p()":       {2 * iterations, 16 * iterations, 0},
			"Compute phase => shmem_barrier_all()":    {count: iterations},
			"Comm phase":                              {count: 1},
			"Comm phase => shmem_double_sum_to_all()": {1, 8, 8},
			"Comm phase => shmem_barrier_all()":       {count: 1},
		})
		const puts = iterations + 1
		checkTallies(t, pe, j.events(pe), tallies{
			"Compute phase":                                         {iterations, iterations * (iterations - 1) / 2, 0},
			"Message size for all-reduce":                           {1, 8, 0},
			"Message size sent to all nodes":                        {2 * puts, 16 * puts, 0},
			"Message size sent to node " + strconv.Itoa((pe+1)%pes): {puts, 8 * puts, 0},
			"Message size sent to node " + strconv.Itoa((pe+2)%pes): {puts, 8 * puts, 0},
		})
	}
}

func TestMeasurementAPIWithoutSHMEM(t *testing.T) {
	for _, compiler := range []string{"cc", "c++"} {
		t.Run(compiler, func(t *testing.T) {
			j := measure(t, mpitest.Compile(t, compiler, "testdata/pshmem_api.c", apiFlags(t)...))
			checkTallies(t, 0, j.timers(t).rows(0, trial.Tree), tallies{
				"twice": {count: 2}, "USER_EVENT": {count: 1}, "outer": {count: 1}, "made while off": {count: 1}, "other thread": {count: 1},
			})
			checkTallies(t, 0, j.events(0), tallies{
				"USER_EVENT": {1, 1, 0}, "double": {1, 2.5, 0}, "after a string": {1, -3, 0}, "wide": {1, 1 << 40, 0},
				"long double": {1, 0.25, 0}, "after %n": {1, 4e9, 0}, "no number": {1, 1, 0},
				"pshmem: unmatched ends": {1, 1, 0}, "pshmem: unknown tags": {3, 9999, 0},
			})
			if exclusive, _ := j.Exclusive(trial.ThreadID{}, "outer", wellknown.TimeMetric); exclusive < 0.09 {
				t.Errorf("samples took all but %v s of the time in which measurement was off", exclusive)
			}
			if len(j.Warnings) != 2 {
				t.Errorf("want a warning for each kind of mistake, got %q", j.Warnings)
			}
		})
	}
}
