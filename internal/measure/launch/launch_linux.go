package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/measure/collector"
	"github.com/stint/stint/internal/measure/inherit"
	"github.com/stint/stint/internal/measure/perfsample"
	"github.com/stint/stint/internal/measure/toolchain"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/record/ledger"
)

// A session is one `stint run`.
type session struct {
	Options

	place    place
	spawn    *spawn    // nil unless the rank was spawned
	path     string    // the command's file
	program  string    // the name of what is measured
	launcher *launcher // set if each rank gets a `stint run`
	unsure   bool      // the command is a launcher, but they do not
	runtime  toolchain.Runtime

	descriptors []int  // inherited, beyond the standard three
	scarce      string // the limit that leaves no room for stint beside the command, if any

	id               string
	folder, absolute string
	member           *collector.Member // nil if this node cannot keep ledgers
	standIn          ledger.StandIn
	watch            *watch
	heir             *heir
	oom              *oomWatch

	stopLive func()

	urgent chan struct{} // asks the collector for a checkpoint
	warned sync.Once
}

// Run measures a command and returns how it ended. An error means that it
// never started; if that is the command's fault, the error is a *StartError.
func Run(ctx context.Context, options Options) (End, error) {
	s := &session{Options: options, descriptors: inheritedDescriptors(), stopLive: func() {}, urgent: make(chan struct{}, 1)}
	defer func() { s.stopLive() }()
	heard := stayDeaf()
	if s.scarce = scarceResource(); s.scarce == "" && !s.NoSample {
		go perfsample.WarmUp()
	}
	if err := s.plan(ctx); err != nil {
		return End{}, err
	}
	relay := catchSignals(heard)
	err := s.joinAnywhere(relay)
	if errors.Is(err, collector.ErrTaken) && s.RankOf == "" {
		if len(relay.signals) > 0 && s.place.rank > 0 { // the launcher has ended the job, so rank 0 has said it
			return End{Status: 1}, nil
		}
		return End{}, fmt.Errorf("%s already holds a run; name another folder with -o, or remove that one", s.folder)
	}
	if err == nil && s.scarce == "" {
		err = s.open(relay)
	}
	if err != nil {
		s.doWithoutSpool(err)
	}
	if sig := relay.early(); sig != 0 {
		s.abandon(syscall.WaitStatus(sig))
		return endOf(syscall.WaitStatus(sig)), nil
	}
	relay.catchAll()
	s.oom = s.watchMemory()
	var command *os.Process
	var failure *StartError
	if s.scarce != "" {
		failure = s.giveWay()
	} else {
		failure = s.start(func(c inherit.Command) (err error) {
			command, err = c.Start(s.sampleFromOutside)
			return err
		})
	}
	if failure != nil {
		s.abandon(syscall.WaitStatus(failure.Status() << 8))
		return End{}, failure
	}
	swept := s.sweep()
	end := s.supervise(command, relay)
	s.close(end)
	const sweepPatience = 10 * time.Second // an old run's folder may be on a file system that hangs
	sleep(sweepPatience, swept)
	return endOf(end), nil
}

// open does all that takes time before the stand-in, so that it is no part of the run.
func (s *session) open(relay *relay) error {
	if s.spawn != nil {
		if err := s.member.MarkSpawned(); err != nil {
			return err
		}
	}
	s.goLive(relay)
	s.wakeSampler()
	if s.launcher == nil {
		s.member.MarkOrigin()
	}
	return s.openStandIn()
}

// doWithoutSpool lets the command run all the same.
func (s *session) doWithoutSpool(cause error) {
	if s.member != nil {
		s.leaveUnused()
	}
	s.member = nil
	if s.place.rank <= 0 { // the report names the other ranks
		warn(s.Stderr, "%v: %s runs, but is not collected; %s can name other node-local storage", cause, s.program, collector.LocalVariable)
	}
}

func (s *session) openStandIn() (err error) {
	if s.standIn, err = ledger.NewStandIn(s.member.Dir(), s.place.rank, s.place.size); err != nil {
		return err
	}
	host, _ := os.Hostname()
	attributes := map[string]string{wellknown.ProgramKey: s.program, wellknown.HostKey: host, run.WhyNoMPIAttribute: s.runtime.WhyNoMPI}
	if s.spawn != nil {
		attributes[run.JobAttribute] = s.spawn.job
	}
	if s.runtime.UsesMPI {
		attributes[run.UsesMPIAttribute] = "yes"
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

func (s *session) start(exec func(inherit.Command) error) *StartError {
	command := inherit.Command{Path: s.path, Args: s.words(), Env: s.environment(), Descriptors: s.descriptors}
	err := exec(command)
	if errors.Is(err, syscall.ENOEXEC) && isText(s.path) { // shells and execvp take it for a script
		command.Path, command.Args = "/bin/sh", append([]string{"sh", s.path}, command.Args[1:]...)
		err = exec(command)
	}
	if err != nil {
		return &StartError{s.Command[0], err}
	}
	return nil
}

// supervise waits for the command, passing on signals and collecting meanwhile.
func (s *session) supervise(command *os.Process, relay *relay) syscall.WaitStatus {
	if s.Live == nil { // or else each wake-up and each collection of garbage would rouse threads on the program's other cores
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	}
	ended := make(chan struct{})
	server := s.watchForServer(command.Pid, ended)
	var helpers sync.WaitGroup
	helpers.Go(func() { letGo(s.descriptors, command.Pid, ended) })
	helpers.Go(func() {
		relay.run(command, ended, func(sig os.Signal) {
			poke(s.urgent) // any may be a scheduler's last warning
			server.signalled(sig)
		})
	})
	if s.member != nil {
		s.watch = newWatch(s.member)
		go s.collect(ended)
		helpers.Go(func() { s.keepEdges(ended) })
		go s.oom.follow(ended)
	}
	if s.samples() {
		go s.inspect(command.Pid, s.watchMachine(), ended)
	}
	state, _ := command.Wait() // no one else waits for this child
	end := state.Sys().(syscall.WaitStatus)
	if s.member != nil {
		usage := usageOf(state)
		if server.served(end, usage.CPU) {
			_ = s.standIn.SetAttribute(run.ServerAttribute, "yes")
		}
		outOfMemory := s.ranOutOfMemory(end)
		if outOfMemory {
			s.standIn.OutOfMemory()
		}
		s.recordEnd(end, usage)
		s.watch.repair()
		perfsample.Flush(s.member.Dir())
		witness(s.member.Dir(), command.Pid, end, usage, outOfMemory)
	}
	close(ended)
	helpers.Wait()
	return end
}

func (s *session) recordEnd(end syscall.WaitStatus, usage ledger.Usage) {
	_ = s.standIn.SetAttribute(run.ExitAttribute, strconv.Itoa(endOf(end).Status)) // a stand-in has room to spare
	s.standIn.Reaped(end, usage)
}

func endOf(end syscall.WaitStatus) End {
	if end.Signaled() {
		return End{128 + int(end.Signal()), end.Signal()}
	}
	return End{Status: end.ExitStatus()}
}

// close leaves the run, and sums it up if that falls to this `stint run`.
func (s *session) close(end syscall.WaitStatus) {
	if s.member == nil {
		return
	}
	const launcherPatience, scriptPatience = 2 * time.Second, 500 * time.Millisecond
	switch failed := endOf(end).Status != 0; {
	case s.launcher != nil: // it may return while the ranks that it killed are still dying
		await(launcherPatience, func() bool { return s.member.Alone() && !run.AnyAlive(s.member.Dir()) })
	case failed && s.member.Alone(): // and so may a script
		await(scriptPatience, func() bool { return !run.AnyAlive(s.member.Dir()) })
	case failed: // the launcher is about to kill everyone, perhaps without warning
		s.checkpoint(false)
	default:
		s.awaitSpawned()
	}
	outcome, err := s.member.Leave()
	if outcome.Last && !outcome.Outlived {
		s.heir.dismiss()
	}
	s.warnOfFolder(err)
	s.conclude(outcome)
}

// abandon gives up a run whose command was not started.
func (s *session) abandon(end syscall.WaitStatus) {
	if s.standIn.Writer != nil {
		s.recordEnd(end, ledger.Usage{})
	}
	if s.member != nil {
		s.leaveUnused()
	}
}

// leaveUnused removes the run folder, unless other ranks may be using it.
func (s *session) leaveUnused() {
	if s.place == outside && s.RankOf == "" {
		s.member.Discard()
		s.heir.dismiss()
	} else {
		_, _ = s.member.Leave() // the caller has something worse to report
	}
}

func (s *session) checkpoint(durable bool) {
	s.watch.repair()
	s.warnOfFolder(s.member.Checkpoint(durable))
}

// warnOfFolder speaks once for the node.
func (s *session) warnOfFolder(err error) {
	if err == nil {
		return
	}
	s.warned.Do(func() {
		switch {
		case !s.member.First("warning"):
		case errors.Is(err, collector.ErrVanished), errors.Is(err, collector.ErrSpoolGone):
			warn(s.Stderr, "%s: %v", s.folder, err)
		default:
			warn(s.Stderr, "cannot write to %s: %v; the measurements stay on this node meanwhile", s.folder, rootCause(err))
		}
	})
}
