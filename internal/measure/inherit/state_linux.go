package inherit

import (
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

const lastSignal = 64

func bit(sig syscall.Signal) uint64 { return 1 << (sig - 1) }

func current() State {
	s := State{Files: limit(unix.RLIMIT_NOFILE).Cur, Tasks: limit(unix.RLIMIT_NPROC).Cur}
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		if signal.Ignored(sig) {
			s.Ignored |= bit(sig)
		}
	}
	return s
}

func limit(resource int) (l unix.Rlimit) {
	_ = unix.Getrlimit(resource, &l) // only an unknown resource fails
	return l
}

// Deaf reports whether a signal was ignored or blocked, and so would not end a command that starts now.
func (s State) Deaf(sig syscall.Signal) bool { return (s.Ignored|s.Blocked)&bit(sig) != 0 }
