package ledger

import (
	"cmp"
	"os"
	"strconv"
)

// FirstRankVariable has the run's number for rank 0 of a world that MPI_Comm_spawn started.
const FirstRankVariable = "STINT_FIRST_RANK"

// RankFromLauncher returns the rank that an MPI launcher or Slurm gave this process.
// The launcher's own variables come first, as mpirun may be running inside a Slurm step.
func RankFromLauncher() (int, bool) { return rankIn(os.Getenv) }

func rankIn(getenv func(string) string) (int, bool) {
	for _, name := range []string{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"} {
		if rank, err := strconv.ParseInt(getenv(name), 10, 32); err == nil && rank >= 0 {
			first, _ := strconv.ParseUint(getenv(FirstRankVariable), 10, 30) // 0 unless it was spawned
			return int(first) + int(rank), true
		}
	}
	return 0, false
}

// JobFromLauncher names the parallel job that this process is part of, so that
// two started by one script stay apart. It is empty outside any.
func JobFromLauncher() string { return jobIn(os.Getenv, peerProcess) }

func jobIn(getenv func(string) string, peerProcess func(fd int) string) string {
	job := cmp.Or(getenv("STINT_JOB"), getenv("PMIX_NAMESPACE"), getenv("OMPI_MCA_ess_base_jobid"))
	// MPICH's launcher sets no id, but all its ranks on a node talk to one proxy. Slurm sets a PMI_JOBID.
	if fd, err := strconv.Atoi(getenv("PMI_FD")); job == "" && err == nil && getenv("PMI_JOBID") == "" {
		job = peerProcess(fd)
	}
	if id, step := getenv("SLURM_JOB_ID"), getenv("SLURM_STEP_ID"); job == "" && id != "" && step != "" {
		job = id + "." + step
	}
	return job
}
