package launch

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/record/ledger"
)

// A place is where a launcher has put this process.
type place struct {
	rank      int
	size      int // 0 if unknown
	localSize int // the ranks on this node; 0 if unknown

	job  string // the same for every rank, and fit for a folder's name
	salt string // tells apart jobs that were given the same name
}

var outside = place{rank: run.NoRank}

// findPlace goes by the innermost launcher, as mpirun may be running in a Slurm step.
func findPlace() place {
	rank, ranked := ledger.RankFromLauncher()
	env := os.Getenv
	switch {
	case env("OMPI_COMM_WORLD_RANK") != "" && ranked:
		return place{
			rank: rank, size: number("OMPI_COMM_WORLD_SIZE"), localSize: number("OMPI_COMM_WORLD_LOCAL_SIZE"),
			job: cmp.Or(env("PMIX_NAMESPACE"), env("OMPI_MCA_ess_base_jobid")), salt: env("OMPI_MCA_orte_precondition_transports"),
		}
	case env("MPI_LOCALNRANKS") != "" && (ranked || env("PMI_ID") != ""):
		if env("PMI_RANK") == "" {
			rank = number("PMI_ID")
		}
		return place{rank: rank, size: number("PMI_SIZE"), localSize: number("MPI_LOCALNRANKS"), job: cmp.Or(hydraJob(), otherJob())}
	case rank == 0 && inSlurmShell():
	case inSlurmStep() && ranked:
		return place{
			rank: rank, size: number("SLURM_STEP_NUM_TASKS"), localSize: len(strings.FieldsFunc(env("SLURM_GTIDS"), isComma)),
			job: env("SLURM_JOB_ID") + "." + env("SLURM_STEP_ID"), salt: env("SLURM_RESTART_COUNT"),
		}
	case ranked && env("PMI_RANK")+env("PMIX_RANK") != "":
		return place{rank: rank, size: number("PMI_SIZE"), job: otherJob(), salt: env("SLURM_RESTART_COUNT")}
	}
	return outside
}

func isComma(r rune) bool { return r == ',' }

func number(variable string) int {
	n, _ := strconv.ParseUint(os.Getenv(variable), 10, 31) // 0 stands for unknown
	return int(n)
}

// inSlurmStep is false in a batch script and in salloc's shell, which have a task id too.
func inSlurmStep() bool {
	const firstSpecialStep = 0xfffffff0
	step, err := strconv.ParseUint(os.Getenv("SLURM_STEP_ID"), 10, 32)
	return err == nil && step < firstSpecialStep
}

// inSlurmShell reports whether this command was typed into the shell of `srun --pty`, which is task 0 of its
// step. Such a shell gives each command a process group, where a script that is a task keeps its own.
func inSlurmShell() bool {
	if os.Getenv("SLURM_PTY_PORT") == "" {
		return false
	}
	task := number("SLURM_TASK_PID")
	group, err := unix.Getpgid(task)
	if task == 0 || err != nil {
		return true
	}
	// The tasks of a step that was started from that shell inherit the variable, but have no terminal.
	input, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", task))
	return group != unix.Getpgrp() && strings.HasPrefix(input, "/dev/pts/")
}

// inBatchJob reports whether a scheduler started this process, so that no one may be there to try again.
func inBatchJob() bool {
	return slices.ContainsFunc([]string{
		"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "PALS_APID", "SGE_TASK_ID", "COBALT_JOBID", "OAR_JOB_ID", "PJM_JOBID",
		"_CONDOR_JOB_AD", "AWS_BATCH_JOB_ID",
	}, func(variable string) bool { return os.Getenv(variable) != "" })
}

// otherJob is the best name that other launchers offer. Should it repeat, the
// later job finds its ranks taken, and so moves on to another folder.
func otherJob() string {
	for _, variable := range []string{"PMIX_NAMESPACE", "PMI_JOBID", "I_MPI_HYDRA_UUID", "PALS_APID", "FLUX_JOB_ID", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"} {
		if job := os.Getenv(variable); job != "" {
			return job
		}
	}
	return "mpi"
}

// hydraJob names a job of Hydra, which tells its ranks no id. Their proxy, on
// every node, has the address of the one mpiexec in its command line.
func hydraJob() string {
	for pid := os.Getppid(); pid > 1; pid = parentOf(pid) {
		commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // one that is closed to us is not it
		words := strings.Split(string(commandLine), "\x00")
		address := valueAfter(words, "--control-port")
		if address == "" || !strings.Contains(words[0], "hydra") {
			continue
		}
		if group := valueAfter(words, "--pgid"); group != "0" { // MPI_Comm_spawn makes further groups
			address += "." + group
		}
		return strings.ReplaceAll(address, ":", "-")
	}
	return ""
}

func valueAfter(words []string, flag string) string {
	if i := slices.Index(words, flag); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

func parentOf(pid int) int {
	parent, _ := strconv.Atoi(statusField(pid, "PPid")) // 0 ends the search
	return parent
}

// statusField returns a line of /proc/PID/status, or "".
func statusField(pid int, name string) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}
