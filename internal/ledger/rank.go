package ledger

import (
	"os"
	"strconv"
)

// RankFromLauncher returns the rank that an MPI launcher or Slurm gave this process.
// The launcher's own variables come first, as mpirun may be running inside a Slurm step.
func RankFromLauncher() (int, bool) {
	for _, name := range []string{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"} {
		if rank, err := strconv.ParseInt(os.Getenv(name), 10, 32); err == nil && rank >= 0 {
			return int(rank), true
		}
	}
	return 0, false
}
