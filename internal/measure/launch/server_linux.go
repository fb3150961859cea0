package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// A listener is a socket that awaits requests, by how plainly it shows a server.
const (
	noListener = iota
	// Computations have these too, through which their processes talk to each other.
	anyPort // one that the kernel has chosen, or a file that others can reach
	fixedPort
)

// A serverWatch tells a server, which runs until it is stopped, from a computation that was cut short.
// A nil one finds none.
type serverWatch struct {
	pid     int
	started time.Time
	stopped atomic.Bool
	best    atomic.Int32 // the plainest listener so far
}

// watchForServer looks now and then whether the command listens for requests. In a
// scheduler's job it does not, since SIGTERM there means that the time has run out.
func (s *session) watchForServer(pid int, ended <-chan struct{}) *serverWatch {
	if inBatchJob() || s.member == nil || s.launcher != nil || s.place != outside || s.runtime.UsesMPI {
		return nil
	}
	w := &serverWatch{pid: pid, started: time.Now()}
	go func() {
		for pause := 100 * time.Millisecond; w.best.Load() < fixedPort && sleep(pause, ended); pause = min(2*pause, time.Minute) {
			w.look()
		}
	}()
	return w
}

func (w *serverWatch) look() {
	if w.best.Load() < fixedPort {
		w.best.Store(max(plainestListener(w.pid), w.best.Load()))
	}
}

func asksToStop(sig os.Signal) bool { return sig == syscall.SIGTERM || sig == syscall.SIGINT }

func (w *serverWatch) signalled(sig os.Signal) {
	if w != nil && asksToStop(sig) {
		w.stopped.Store(true)
		w.look()
	}
}

// served reports whether the command was a server that ended in good order.
func (w *serverWatch) served(end syscall.WaitStatus, cpu time.Duration) bool {
	if w == nil {
		return false
	}
	status := endOf(end).Status
	stopped, idle := asksToStop(syscall.Signal(status-128)) || status == 0 && w.stopped.Load(), cpu < time.Since(w.started)*3/4
	switch w.best.Load() {
	case fixedPort:
		return stopped || status == 0 && idle
	case anyPort:
		return stopped && idle
	}
	return false
}

// plainestListener looks at a process and those that it has started. proc_net(5) describes the tables.
func plainestListener(pid int) (best int32) {
	inodes := map[string]bool{}
	if addSockets(inodes, fmt.Sprint("/proc/", pid)); len(inodes) == 0 {
		return noListener
	}
	firstChosen := uint64(32768)
	ports, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range") // else the usual one stands
	_, _ = fmt.Sscan(string(ports), &firstChosen)
	for _, table := range []string{"unix", "tcp", "tcp6", "udp", "udp6"} {
		content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", pid, table)) // the process may have ended
		for line := range strings.Lines(string(content)) {
			switch fields := strings.Fields(line); {
			case table == "unix" && len(fields) > 7 && inodes[fields[6]]:
				best = max(best, localListener(fields[3], fields[7]))
			case table != "unix" && len(fields) > 9 && inodes[fields[9]]:
				_, digits, _ := strings.Cut(fields[1], ":")
				port, _ := strconv.ParseUint(digits, 16, 16)
				best = max(best, networkListener(table[:3], fields[3], port > 0 && port < firstChosen))
			}
		}
	}
	return best
}

func networkListener(protocol, state string, fixed bool) int32 {
	const listening, withoutPeer = "0A", "07"
	switch {
	case fixed && (state == listening || protocol == "udp" && state == withoutPeer):
		return fixedPort
	case state == listening:
		return anyPort
	}
	return noListener
}

// localListener passes over a socket with an abstract name, or in a private folder such as mkdtemp makes.
func localListener(flags, path string) int32 {
	const listening = "00010000"
	folder, err := os.Stat(filepath.Dir(path))
	if flags != listening || path[0] == '@' || filepath.IsAbs(path) && err == nil && folder.Mode().Perm() == 0o700 {
		return noListener
	}
	return anyPort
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
