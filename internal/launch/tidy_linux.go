package launch

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"github.com/stint/stint/internal/formats/run"
)

// tidyNode has a spool's founder see to those that are killed: earlier runs now,
// and this one when the time comes. The channel is closed when the former is done.
func (s *session) tidyNode() <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if s.member == nil || !s.member.Founder {
			return
		}
		if s.place != outside {
			startHeir(s.member.Dir())
		}
		run.Sweep(s.localRoot())
	}()
	return done
}

// startHeir starts a process that calls Outlive. When one rank fails, launchers
// kill the process groups of all, Hydra at once with SIGKILL. The heir has a
// session of its own, and none of the pipes on which a launcher waits.
func startHeir(spool string) {
	self, err := os.Executable()
	if err != nil {
		return
	}
	heir := exec.Command(self, "run", "--"+OutliveFlag+"="+spool)
	heir.Dir, heir.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	_ = heir.Start() // without it, the next run sweeps up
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
