package launch

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"github.com/stint/stint/internal/formats/run"
)

// sweep has a spool's founder collect what killed runs have left on the node.
// The channel is closed when that is done.
func (s *session) sweep() <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if s.member != nil && s.member.Founder {
			run.Sweep(s.localRoot())
		}
	}()
	return done
}

// An heir tidies up after a `stint run` that is killed. When one rank fails,
// launchers kill the process groups of all, Hydra at once with SIGKILL. So the heir
// has a session of its own, and none of the pipes on which a launcher waits.
//
// It is a shell, which costs next to nothing, until its input ends with this process. Then it calls Outlive.
type heir struct{ cmd *exec.Cmd }

// startHeir returns nil if it fails, and then the next run sweeps up.
func startHeir(spool string) *heir {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-c", `read nothing; exec "$0" run "$1"`, self, "--"+OutliveFlag+"="+spool)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return nil
	}
	return &heir{cmd}
}

func (h *heir) dismiss() {
	if h != nil {
		_ = h.cmd.Process.Kill()
		_ = h.cmd.Wait() // it reports the kill
	}
}

// Outlive sleeps until all who use a spool have ended. If they were killed, it packs and removes the spool for them.
func Outlive(spool string) { run.Outlive(spool) }

// keepDescriptorsFromHelpers is for when the command has inherited all that
// stint did, such as PMI's socket. Stint keeps them open: a launcher that saw them
// close would kill it before it had recorded the command's end.
func keepDescriptorsFromHelpers() {
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
