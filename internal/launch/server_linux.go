package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// A serverWatch tells a server, which runs until it is stopped, from a computation that was cut short.
// A nil one finds none.
type serverWatch struct {
	pid               int
	started           time.Time
	listened, stopped atomic.Bool
}

// watchForServer looks now and then whether the command listens for requests. In a
// scheduler's job it does not, since SIGTERM there means that the time has run out.
func (s *session) watchForServer(pid int, ended <-chan struct{}) *serverWatch {
	if inBatchJob() || s.member == nil || s.launcher != nil || s.place != outside || s.runtime.UsesMPI {
		return nil
	}
	w := &serverWatch{pid: pid, started: time.Now()}
	go func() {
		for pause := 100 * time.Millisecond; !w.listened.Load() && sleep(pause, ended); pause = min(2*pause, time.Minute) {
			w.look()
		}
	}()
	return w
}

func (w *serverWatch) look() {
	if !w.listened.Load() && listens(w.pid) {
		w.listened.Store(true)
	}
}

func asksToStop(sig os.Signal) bool { return sig == syscall.SIGTERM || sig == syscall.SIGINT }

func (w *serverWatch) signalled(sig os.Signal) {
	if w != nil && asksToStop(sig) {
		w.stopped.Store(true)
		w.look()
	}
}

// served reports whether the command was a server that ended in good order: when it was told to, or after being mostly idle.
func (w *serverWatch) served(end syscall.WaitStatus, cpu time.Duration) bool {
	if w == nil || !w.listened.Load() {
		return false
	}
	if status := endOf(end).Status; status != 0 {
		return asksToStop(syscall.Signal(status - 128))
	}
	return w.stopped.Load() || cpu < time.Since(w.started)/2
}

// listens reports whether a process, or one that it has started, has a socket that awaits requests.
func listens(pid int) bool {
	inodes := map[string]bool{}
	addSockets(inodes, fmt.Sprint("/proc/", pid))
	if len(inodes) == 0 {
		return false
	}
	// proc_net(5) describes the tables. 0A is TCP's LISTEN, 07 a socket without a peer, and 00010000 the flag of listen.
	type table struct {
		name         string
		state, inode int // columns
		listening    string
	}
	return slices.ContainsFunc([]table{{"unix", 3, 6, "00010000"}, {"tcp", 3, 9, "0A"}, {"tcp6", 3, 9, "0A"}, {"udp", 3, 9, "07"}, {"udp6", 3, 9, "07"}}, func(t table) bool {
		content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", pid, t.name)) // the process may have ended
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); len(fields) > t.inode && fields[t.state] == t.listening && inodes[fields[t.inode]] {
				return true
			}
		}
		return false
	})
}

// addSockets passes over whatever ends or closes meanwhile.
func addSockets(inodes map[string]bool, process string) {
	descriptors, _ := filepath.Glob(process + "/fd/*")
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		if inode, isSocket := strings.CutPrefix(target, "socket:["); isSocket {
			inodes[strings.TrimSuffix(inode, "]")] = true
		}
	}
	lists, _ := filepath.Glob(process + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, child := range strings.Fields(string(children)) {
			addSockets(inodes, "/proc/"+child)
		}
	}
}
