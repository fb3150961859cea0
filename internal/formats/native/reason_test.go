package native

import (
	"testing"

	"github.com/stint/stint/trial"
)

func TestCausesOfVersion2(t *testing.T) {
	for reason, want := range map[string]trial.Cause{
		"still running":                          {Kind: trial.Running},
		"still running when the command ended":   {Kind: trial.Outlived},
		"running at the last checkpoint":         {Kind: trial.Checkpointed},
		"killed by SIGSEGV":                      {Kind: trial.Signaled, Code: 11},
		"killed by SIGSYS":                       {Kind: trial.Signaled, Code: 31},
		"killed by signal 40":                    {Kind: trial.Signaled, Code: 40},
		"exited with status 6":                   {Kind: trial.Exited, Code: 6},
		"exited without MPI_Finalize":            {Kind: trial.Exited},
		"called MPI_Abort with code -1":          {Kind: trial.Aborted, Code: -1},
		"called shmem_global_exit with status 0": {Kind: trial.GlobalExit},
		"died":                                   {Kind: trial.Died},
		"its stint run was killed":               {Kind: trial.CollectorKilled},
		"killed by SIGNOTHING":                   {},
		"tired after 3":                          {},
		"":                                       {},
	} {
		if got := causeOf(reason); got != want {
			t.Errorf("%q has the cause %#v, want %#v", reason, got, want)
		}
	}
}
