package launch

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/measure/inherit"
)

// The command stays in stint's process group, so that terminals, pipelines, Ctrl-Z
// and a launcher's SIGKILL treat it as they would without stint. It thus gets by
// itself any signal that goes to the whole group or, as Slurm's do, to each
// process. Only those aimed at stint alone must be passed on, and nothing in a
// signal says which kind it is. So a bystander idles in the group with all signals
// blocked: what is pending there has reached the command too.

// warnings are the signals by which users and schedulers end a job, or announce its end.
var warnings = []os.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGABRT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGTERM, unix.SIGXCPU,
}

// firstRealTime is glibc's SIGRTMIN. The Go runtime neither handles it nor lets us.
const firstRealTime = syscall.Signal(34)

// relayed leaves out job control, and the signals that stint's own work can raise.
func relayed() []os.Signal {
	all := append(slices.Clip(warnings),
		unix.SIGILL, unix.SIGTRAP, unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV, unix.SIGSYS, unix.SIGVTALRM, unix.SIGWINCH, unix.SIGIO, unix.SIGPWR)
	for sig := firstRealTime + 1; sig <= 64; sig++ {
		all = append(all, sig)
	}
	return all
}

// stayDeaf ignores what the command will, as under nohup. It returns the other warnings.
func stayDeaf() (heard []os.Signal) {
	for _, sig := range warnings {
		if inherit.Original.Deaf(sig.(syscall.Signal)) {
			signal.Ignore(sig)
		} else {
			heard = append(heard, sig)
		}
	}
	return heard
}

// Mimic makes this process die of the signal that killed the command, if one did.
// A shell ends its loop after Ctrl-C only if it sees that, and launchers report it.
func (e End) Mimic() {
	if e.signal != 0 {
		inherit.Die(e.signal)
	}
}

// spreadTime is how long a sender may take to get from one process to the next.
const spreadTime = 30 * time.Millisecond

// A relay passes signals on to the command.
type relay struct {
	signals   chan os.Signal
	bystander *bystander
}

// catchSignals catches those that end the run even before the command has started.
func catchSignals(heard []os.Signal) *relay {
	r := &relay{signals: make(chan os.Signal, 64)}
	for _, sig := range heard {
		signal.Notify(r.signals, sig)
	}
	return r
}

// catchAll is for when the command starts, which may stop ignoring a signal.
func (r *relay) catchAll() {
	signal.Notify(r.signals, relayed()...)
	signal.Ignore(unix.SIGPIPE) // a closed standard error must not change the exit status
	inherit.Ignore(firstRealTime)
}

// early returns a signal that came before the command was started, or 0.
func (r *relay) early() syscall.Signal {
	if len(r.signals) == 0 {
		return 0
	}
	return (<-r.signals).(syscall.Signal)
}

// run relays until the command has ended, and tells onWarning of each of the warnings.
func (r *relay) run(command *os.Process, ended <-chan struct{}, onWarning func(os.Signal)) {
	r.bystander = startBystander()
	defer func() { r.bystander.stop() }()
	for {
		select {
		case <-ended:
			return
		case first := <-r.signals:
			if slices.Contains(warnings, first) {
				onWarning(first)
			}
			r.pass(command, first)
		}
	}
}

// pass treats a burst as the kernel would: several of one signal are one.
func (r *relay) pass(command *os.Process, first os.Signal) {
	time.Sleep(spreadTime)
	// Nothing can clear what is pending, so the next burst needs a new bystander.
	old := r.bystander
	r.bystander = startBystander()
	shared := old.pending()
	old.stop()
	burst := []os.Signal{first}
	for len(r.signals) > 0 {
		if next := <-r.signals; !slices.Contains(burst, next) {
			burst = append(burst, next)
		}
	}
	group, _ := unix.Getpgid(command.Pid)
	for _, sig := range burst {
		if shared&(1<<(sig.(syscall.Signal)-1)) == 0 || group != unix.Getpgrp() {
			_ = command.Signal(sig) // it may have ended
		}
	}
}

// A bystander is a cat that waits on a pipe, and so ends with stint. A nil one sees no signal.
type bystander struct{ cmd *exec.Cmd }

func startBystander() *bystander {
	cmd := exec.Command("cat")
	cmd.Env = []string{}
	if _, err := cmd.StdinPipe(); err != nil {
		return nil
	}
	// A child inherits the mask of the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, usual unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &usual) // only a bad argument fails
	err := cmd.Start()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &usual, nil)
	if err != nil {
		return nil
	}
	return &bystander{cmd}
}

// pending has bit N-1 set for signal N.
func (b *bystander) pending() uint64 {
	if b == nil {
		return 0
	}
	mask, _ := strconv.ParseUint(statusField(b.cmd.Process.Pid, "ShdPnd"), 16, 64) // if in doubt, pass it on
	return mask
}

func (b *bystander) stop() {
	if b != nil {
		_ = b.cmd.Process.Kill()
		_ = b.cmd.Wait() // it reports the kill
	}
}
