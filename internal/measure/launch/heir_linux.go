package launch

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/stint/stint/internal/measure/collector"
	"github.com/stint/stint/internal/measure/perfsample"
	"github.com/stint/stint/internal/record/ledger"
)

// An heir does the work on a node that may have to outlast `stint run`. It samples Go and static
// programs, collects processes that the command left behind, and tidies up after a `stint run`
// that was killed. When one rank fails, launchers kill the process groups of all, Hydra at once
// with SIGKILL. So the heir has a session of its own, and none of the pipes on which a launcher waits.
//
// Most runs need none of this, so it starts as a shell, which costs next to nothing. It calls
// Outlive when the spool's FIFO brings a request for samples, or ends with this process.
type heir struct {
	cmd  *exec.Cmd
	fifo *os.File
}

// startHeir returns nil if it fails, and then the next run sweeps up.
func startHeir(spool string) *heir {
	self, err := os.Executable()
	path := filepath.Join(spool, ledger.RequestsName)
	if err != nil || syscall.Mkfifo(path, 0o600) != nil {
		return nil
	}
	fifo, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	input, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer input.Close()
	outlive := []string{self, "run", "--" + OutliveFlag + "=" + spool}
	asleep := append([]string{"/bin/sh", "-c", `trap "" HUP TERM USR1 USR2; read nothing; exec "$@"`, "sh"}, outlive...)
	for _, words := range [][]string{asleep, outlive} { // a container may have no shell
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.SysProcAttr = "/", []string{}, input, &syscall.SysProcAttr{Setsid: true}
		if cmd.Start() == nil {
			return &heir{cmd, fifo}
		}
	}
	fifo.Close()
	return nil
}

func (h *heir) dismiss() {
	if h != nil {
		_ = h.cmd.Process.Kill()
		_ = h.cmd.Wait() // it reports the kill
	}
}

// Outlive is the heir at work. It returns when the spool has been packed and removed.
func Outlive(spool string) {
	signal.Ignore(warnings...) // Slurm sends them to every process, and the heir ends after the others anyway
	member, err := collector.Adopt(spool)
	if err != nil {
		return
	}
	sampler := perfsample.Serve(spool, member.Run().SampleRate, member.Warn)
	const shortestPause = 5 * time.Millisecond
	watch, saved, interval := newWatch(member), time.Now(), earlyCheckpoint
	for pause := shortestPause; ; time.Sleep(pause) {
		member.AwaitOthers()
		edge, hasEdge := member.SaveEdges(sampler.Flush)
		save := time.Since(saved) > interval
		if save {
			saved, interval = time.Now(), min(2*interval, member.CheckpointInterval())
		}
		inUse := false
		cost := cpuTimeOf(func() {
			watch.round()
			inUse = member.Settle(save, sampler.Flush)
		})
		if !inUse {
			return
		}
		pause = max(min(2*pause, quietRoundTime), min(restFactor*cost, 10*time.Second)) // a daemon may go on for days
		if hasEdge {
			pause = min(pause, edge)
		}
	}
}

// sweep has a spool's creator collect what killed runs have left on the node.
// The channel is closed when that is done.
func (s *session) sweep() <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if s.member != nil && s.member.Creator {
			collector.Sweep(s.localRoot())
		}
	}()
	return done
}
