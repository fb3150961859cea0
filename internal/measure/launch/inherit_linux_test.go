package launch_test

import (
	"io"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
)

func TestCommandInheritsAsFromExec(t *testing.T) {
	mpitest.Need(t, "cc")
	s := newSite(t)
	state := build(t, "state", `cc -Wall -Wextra -Werror -o "$0" testdata/state.c`)
	s.run(measured(state)...).expect(0).prints(s.run(state).expect(0).stdout)
	unusual := s.run(state, state).expect(0)
	unusual.shows(`^descriptor 1\n(?s:.*)descriptor 40\n`)
	s.run(state, "stint", "run", state).expect(0).prints(unusual.stdout)

	// This test's binary may have cgo or not, and each has its own way to find the state.
	for _, cgo := range []string{"0", "1"} {
		start := build(t, "start"+cgo, `CGO_ENABLED=`+cgo+` go build -o "$0" ../inherit/testdata/start`)
		s.run(state, start, filepath.Join(bin, state)).expect(0).prints(unusual.stdout)
		s.shell("ulimit -v 120000; " + start + " /bin/echo ran").expect(0).prints("ran\n")
	}
}

func TestClosedStreamsStayClosed(t *testing.T) {
	s := newSite(t)
	s.shell(`stint run -o out -- sh -c 'for fd in 0 1 2; do [ -e /proc/$$/fd/$fd ] && exit 1; done; exit 5' <&- >&- 2>&-`).expect(5)
}

func TestOtherEndSeesTheCommandClose(t *testing.T) {
	for name, script := range map[string]string{
		"output": `exec stint run -- sh -c 'exec >&-; read nothing'`,
		"error":  `exec stint run -- sh -c 'exec 2>&-; read nothing' 2>&1 >/dev/null`,
		"both":   `exec stint run -- sh -c 'exec >&- 2>&-; read nothing' 2>&1`,
		"extra":  `exec stint run -- sh -c 'exec 5>&-; read nothing' 5>&1 >/dev/null`,
	} {
		t.Run(name, func(t *testing.T) {
			j := newSite(t).start("sh", "-c", script)
			_, _ = io.ReadAll(j.output) // the command still waits for its line
			_, _ = io.WriteString(j.input, "\n")
			j.wait().expect(0)
		})
	}
	t.Run("input", func(t *testing.T) {
		newSite(t).shell(`mkfifo done; { yes; echo >done; } | stint run -- sh -c 'exec <&-; read nothing <done'`).expect(0)
	})
	t.Run("lock", func(t *testing.T) {
		newSite(t).shell(`exec 5>lock; flock 5; exec stint run -- sh -c 'exec 5>&-; flock lock true'`).expect(0)
	})
}

func TestSummaryReachesAPipeThatOthersKeepOpen(t *testing.T) {
	newSite(t).shell(`stint run -o out -- sh -c 'exec 2>&-; while [ -p /proc/$PPID/fd/2 ]; do sleep 0.01; done'; true`).expect(0, "stint report out\n")
}

func TestStintDiesAsTheCommandDid(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGPIPE, syscall.SIGKILL, 34, 40} {
		t.Run(sig.String(), func(t *testing.T) {
			j := newSite(t).start("sh", "-c", `ulimit -c $(ulimit -Hc); exec stint run -- sh -c 'ulimit -c 0; kill -$0 $$' $0`, strconv.Itoa(int(sig)))
			j.finish().expect(killedBy(sig))
			if j.cmd.ProcessState.Sys().(syscall.WaitStatus).CoreDump() {
				t.Error("stint left a core")
			}
		})
	}
}

func TestRareSignalsArePassedOn(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGVTALRM, syscall.SIGSEGV, 40} {
		t.Run(sig.String(), func(t *testing.T) {
			j := newSite(t).start(measured("sh", "-c", "ulimit -c 0; echo ready; read nothing")...).ready()
			j.signalStint(sig)
			j.wait().expect(killedBy(sig), "stint report out")
		})
	}
}

func TestLowLimits(t *testing.T) {
	for _, limit := range []string{"-v 500000", "-v 200000", "-v 150000", "-d 100000", "-n 40", "-n 12"} {
		t.Run(limit, func(t *testing.T) {
			s := newSite(t)
			s.shell("ulimit " + limit + "; stint run -o out " + timers(t)).expect(0)
			s.open("out").complete().calls("0", "step", 5)
			s.run("stint", "run", "true").expect(0)
		})
	}
	t.Run("-u", func(t *testing.T) {
		s := newSite(t)
		as := s.unprivileged()
		// The soft limit, since other tests run as the same user.
		s.shell(as+"prlimit --nproc=1: stint run -o out -- grep processes /proc/self/limits").
			expect(0, "`ulimit -u` leaves no room").shows(`processes +1 `)
		s.shell(as + "stint run true").expect(0)
	})
}
