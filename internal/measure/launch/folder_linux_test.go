package launch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/creack/pty"
)

// step runs two tasks at once, each with the variables that srun would give it and local storage of its own.
func (s *site) step(variables string) result {
	s.Helper()
	return s.shell(`for rank in 0 1; do STINT_LOCAL_DIR=$TMPDIR/$rank SLURM_PROCID=$rank SLURM_GTIDS=$rank SLURM_JOB_ID=77 SLURM_STEP_ID=0 ` +
		`SLURM_STEP_NUM_TASKS=2 ` + variables + ` stint run -o out/ gotimers & done; wait`)
}

func TestRequeuedJobGoesBeside(t *testing.T) {
	s := newSite(t)
	s.step("").expect(0, "stint report out/\n")
	s.step("SLURM_RESTART_COUNT=1").expect(0, "out/ holds another run, so this one goes to out-2", "stint report out-2\n")
	s.step("SLURM_RESTART_COUNT=1").expect(0, "stint report out-3\n")
	for _, folder := range []string{"out", "out-2", "out-3"} {
		s.open(folder).complete().calls("0", "step", 5).calls("1", "step", 5)
	}
	s.shell("PBS_JOBID=5.head stint run -o out gotimers").expect(0, "stint report out-4\n")
}

func TestClaimThatCannotBeRead(t *testing.T) {
	for _, content := range []string{"", "stint run folder, version 1\n{\"run\":{\"id\":\"7"} {
		t.Run(fmt.Sprint(len(content)), func(t *testing.T) {
			s := newSite(t)
			s.must(os.Mkdir(filepath.Join(s.dir, "out"), 0o777))
			s.must(os.WriteFile(filepath.Join(s.dir, "out", "run.stint"), []byte(content), 0o666))
			s.step("").expect(0, "stint report out-2\n")
			s.open("out-2").complete().calls("", "step", 10)
		})
	}
}

func TestLateRankJoinsAlthoughItSeesAnEmptyClaim(t *testing.T) {
	s := newSite(t)
	s.shell(`export SLURM_JOB_ID=77 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2
		SLURM_PROCID=1 stint run -o out gotimers && : >out/run.stint && SLURM_PROCID=0 stint run -o out gotimers`).expect(0, "stint report out\n")
	s.open("out").complete().calls("", "step", 10)
}

func TestShellOfSrunIsNoRank(t *testing.T) {
	s := newSite(t)
	master, terminal, err := pty.Open()
	s.must(err)
	defer master.Close()
	defer terminal.Close()
	const task = `export SLURM_JOB_ID=77 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_PTY_PORT=1 SLURM_TASK_PID=$$; `
	s.shell(task+"exec <"+terminal.Name()+"; setsid -w stint run gotimers; true").expect(0, "stint report stint-gotimers-")
	s.open("stint-gotimers-*").complete()

	// A script is a task, and so is one of a step that the shell has started.
	s.shell(task + "exec <" + terminal.Name() + "; stint run -o script gotimers; true").expect(0)
	s.shell(task + "setsid -w stint run -o nested gotimers; true").expect(0)
	s.open("script").warns("nothing has come from ranks 1-3")
	s.open("nested").warns("nothing has come from ranks 1-3")
}
