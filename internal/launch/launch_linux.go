package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/ledger"
	"github.com/stint/stint/internal/perfsample"
	"github.com/stint/stint/internal/toolchain"
)

// A session is one `stint run`.
type session struct {
	Options

	place    place
	path     string    // the command's file
	program  string    // the name of what is measured
	launcher *launcher // set if each rank gets a `stint run`
	unsure   bool      // the command is a launcher, but they do not
	runtime  toolchain.Runtime

	id               string
	folder, absolute string
	member           *run.Member // nil if this node cannot keep ledgers
	standIn          ledger.StandIn
	sampler          *perfsample.Sampler // nil unless it samples from outside
	heir             *heir

	stopLive func()

	urgent chan struct{} // asks the collector for a checkpoint
	warned sync.Once
}

// spokesmanTime is how long a rank leaves it to rank 0 to report what stops them all.
const spokesmanTime = 3 * time.Second

// Run measures a command and returns its exit status. An error means that it
// never started; if that is the command's fault, the error is a *StartError.
func Run(ctx context.Context, options Options) (status int, err error) {
	s := &session{Options: options, stopLive: func() {}, urgent: make(chan struct{}, 1)}
	defer func() { s.stopLive() }()
	if err := s.plan(ctx); err != nil {
		return 0, err
	}
	relay := catchSignals()
	defer signal.Stop(relay.signals)
	if err := s.open(relay); err != nil {
		if s.place.rank > 0 && relay.await(spokesmanTime) { // the launcher has ended the job, so rank 0 has said it
			return 1, nil
		}
		return 0, err
	}
	if sig := relay.early(); sig != 0 {
		s.abandon(syscall.WaitStatus(sig))
		return shellStatus(syscall.WaitStatus(sig)), nil
	}
	cmd, failure := s.startSampled()
	if failure != nil {
		s.abandon(syscall.WaitStatus(failure.Status() << 8))
		return 0, failure
	}
	if s.member != nil && s.member.Founder {
		s.heir = startHeir(s.member.Dir())
	}
	swept := s.sweep()
	end := s.supervise(cmd, relay)
	s.close(end)
	const sweepPatience = 10 * time.Second // an old run's folder may be on a file system that hangs
	sleep(sweepPatience, swept)
	return shellStatus(end), nil
}

// open refuses a folder that holds another run. Nothing else keeps the command from running.
func (s *session) open(relay *relay) error {
	err := s.joinAnywhere()
	if errors.Is(err, run.ErrTaken) && s.RankOf == "" {
		return fmt.Errorf("%s already holds a run; name another folder with -o, or remove that one", s.folder)
	}
	if err == nil {
		s.goLive(relay) // before the stand-in, so that the wait is no part of the run
		err = s.openStandIn()
	}
	if err != nil {
		if s.member != nil {
			s.leaveUnused()
		}
		s.member = nil
		if s.place.rank <= 0 { // the report names the other ranks
			warn(s.Stderr, "%v: %s runs, but is not collected; %s can name other node-local storage", err, s.program, run.LocalVariable)
		}
	}
	return nil
}

func (s *session) openStandIn() (err error) {
	if s.standIn, err = ledger.NewStandIn(s.member.Dir(), s.place.rank, s.place.size); err != nil {
		return err
	}
	host, _ := os.Hostname()
	attributes := map[string]string{ledger.ProgramAttribute: s.program, "Hostname": host, run.WhyNoMPIAttribute: s.runtime.WhyNoMPI}
	if s.runtime.UsesMPI {
		attributes[run.UsesMPIAttribute] = "yes"
	}
	if s.samples() && !s.runtime.SampleFromOutside && !s.unsure {
		attributes[run.PreloadAttribute] = "yes"
	}
	switch {
	case !s.runtime.UsesMPI && s.place == outside && s.launcher == nil && !s.unsure && !isText(s.path):
		delete(attributes, run.WhyNoMPIAttribute) // nothing suggests that the user expects MPI
	case s.launcher != nil:
		attributes[run.WhyNoMPIAttribute] = s.Command[0] + " started no rank"
	case s.unsure:
		attributes[run.WhyNoMPIAttribute] = "no program was found among the arguments of " + s.Command[0] + "; put `stint run --` directly in front of it"
	}
	for key, value := range attributes {
		err = errors.Join(err, s.standIn.SetAttribute(key, value))
	}
	return err
}

func (s *session) start() (*exec.Cmd, *StartError) {
	words, env := s.words(), s.environment()
	cmd := &exec.Cmd{Path: s.path, Args: words, Env: env, Stdin: s.Stdin, Stdout: s.Stdout, Stderr: s.Stderr}
	err := cmd.Start()
	if errors.Is(err, syscall.ENOEXEC) && isText(s.path) { // shells and execvp take it for a script
		words = append([]string{"sh", s.path}, words[1:]...)
		cmd = &exec.Cmd{Path: "/bin/sh", Args: words, Env: env, Stdin: s.Stdin, Stdout: s.Stdout, Stderr: s.Stderr}
		err = cmd.Start()
	}
	if err != nil {
		return nil, &StartError{s.Command[0], err}
	}
	keepDescriptorsFromHelpers()
	return cmd, nil
}

// supervise waits for the command, passing on signals and collecting meanwhile.
func (s *session) supervise(cmd *exec.Cmd, relay *relay) syscall.WaitStatus {
	ended := make(chan struct{})
	server := s.watchForServer(cmd.Process.Pid, ended)
	var relaying sync.WaitGroup
	relaying.Go(func() {
		relay.run(cmd.Process, ended, func(sig os.Signal) {
			poke(s.urgent) // any may be a scheduler's last warning
			server.signalled(sig)
		})
	})
	if s.member != nil {
		go s.collect(ended)
	}
	_ = cmd.Wait() // the status tells the rest
	end := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if s.member != nil {
		usage := usageOf(cmd.ProcessState)
		if server.served(end, usage.CPU) {
			_ = s.standIn.SetAttribute(run.ServerAttribute, "yes")
		}
		s.recordEnd(end, usage)
		witness(s.member.Dir(), cmd.Process.Pid, end, usage)
		s.sampler.Stop()
	}
	close(ended)
	relaying.Wait()
	return end
}

func (s *session) recordEnd(end syscall.WaitStatus, usage ledger.Usage) {
	_ = s.standIn.SetAttribute(run.ExitAttribute, strconv.Itoa(shellStatus(end))) // a stand-in has room to spare
	s.standIn.Reaped(end, usage)
}

func shellStatus(end syscall.WaitStatus) int {
	if end.Signaled() {
		return 128 + int(end.Signal())
	}
	return end.ExitStatus()
}

// close leaves the run, and sums it up if that falls to this `stint run`.
func (s *session) close(end syscall.WaitStatus) {
	if s.member == nil {
		return
	}
	const launcherPatience, scriptPatience = 2 * time.Second, 500 * time.Millisecond
	switch failed := shellStatus(end) != 0; {
	case s.launcher != nil: // it may return while the ranks that it killed are still dying
		await(launcherPatience, func() bool { return s.member.Alone() && !run.AnyAlive(s.member.Dir()) })
	case failed && s.member.Alone(): // and so may a script
		await(scriptPatience, func() bool { return !run.AnyAlive(s.member.Dir()) })
	case failed: // the launcher is about to kill everyone, perhaps without warning
		s.checkpoint(false)
	}
	farewell, err := s.member.Leave()
	if farewell.Last {
		s.heir.dismiss()
	}
	s.warnOfFolder(err)
	s.conclude(farewell)
}

// abandon gives up a run whose command was not started.
func (s *session) abandon(end syscall.WaitStatus) {
	if s.member != nil {
		s.recordEnd(end, ledger.Usage{})
		s.leaveUnused()
	}
}

// leaveUnused removes the run folder, unless other ranks may be using it.
func (s *session) leaveUnused() {
	if s.place == outside && s.RankOf == "" {
		s.member.Discard()
	} else {
		_, _ = s.member.Leave() // the caller has something worse to report
	}
}

func (s *session) checkpoint(durable bool) { s.warnOfFolder(s.member.Checkpoint(durable)) }

// warnOfFolder speaks once for the node.
func (s *session) warnOfFolder(err error) {
	if err == nil {
		return
	}
	s.warned.Do(func() {
		switch {
		case !s.member.First("warning"):
		case errors.Is(err, run.ErrVanished), errors.Is(err, run.ErrSpoolGone):
			warn(s.Stderr, "%s: %v", s.folder, err)
		default:
			warn(s.Stderr, "cannot write to %s: %v; the measurements stay on this node meanwhile", s.folder, rootCause(err))
		}
	})
}
