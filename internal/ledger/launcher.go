package ledger

import (
	"cmp"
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

// JobFromLauncher names the parallel job that this process is part of, so that
// two started by one script stay apart. It is empty outside any.
func JobFromLauncher() string {
	job := cmp.Or(os.Getenv("STINT_JOB"), os.Getenv("PMIX_NAMESPACE"), os.Getenv("OMPI_MCA_ess_base_jobid"))
	// MPICH's launcher sets no id, but all its ranks on a node talk to one proxy. Slurm sets a PMI_JOBID.
	if fd, err := strconv.Atoi(os.Getenv("PMI_FD")); job == "" && err == nil && os.Getenv("PMI_JOBID") == "" {
		job = peerProcess(fd)
	}
	if id, step := os.Getenv("SLURM_JOB_ID"), os.Getenv("SLURM_STEP_ID"); job == "" && id != "" && step != "" {
		job = id + "." + step
	}
	return job
}
