package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/measure/inherit"
)

// fewTasks is a value of `ulimit -u` under which stint's own threads matter to the command.
const fewTasks = 1024

// scarceResource names the limit that leaves no room for stint beside the command, if there is one.
// Under a limit that is merely low, it makes the Go runtime frugal.
func scarceResource() string {
	const minTasks, minFiles, minMemory = 64, 32, 48 << 20
	if limit := softLimit(unix.RLIMIT_AS); limit != unix.RLIM_INFINITY {
		var used int64
		_, _ = fmt.Sscan(statusField(os.Getpid(), "VmSize"), &used) // in KiB
		room := int64(limit) - used<<10
		if debug.SetMemoryLimit(max(room, minMemory) / 2); room < minMemory {
			return "ulimit -v"
		}
	}
	if limit := inherit.Original.Tasks; limit < fewTasks && os.Getuid() != 0 {
		runtime.GOMAXPROCS(1)
		if int(limit)-usersTasks() < minTasks {
			return "ulimit -u"
		}
	}
	if softLimit(unix.RLIMIT_NOFILE) < minFiles {
		return "ulimit -n"
	}
	return ""
}

// usersTasks counts the threads that count toward `ulimit -u`.
func usersTasks() (count int) {
	processes, _ := filepath.Glob("/proc/[0-9]*") // only a bad pattern fails
	for _, process := range processes {
		pid, _ := strconv.Atoi(filepath.Base(process))
		if strings.HasPrefix(statusField(pid, "Uid"), strconv.Itoa(os.Getuid())+"\t") {
			threads, _ := strconv.Atoi(statusField(pid, "Threads"))
			count += threads
		}
	}
	return count
}

func softLimit(resource int) uint64 {
	var limit unix.Rlimit
	_ = unix.Getrlimit(resource, &limit) // only an unknown resource fails
	return limit.Cur
}

// giveWay puts the command in this process's place. Its ledgers stay on the node, as those of a killed run do.
func (s *session) giveWay() *StartError {
	if s.member != nil && s.place.rank <= 0 && s.RankOf == "" {
		warn(s.Stderr, "`%s` leaves no room for stint beside %s, which takes its place; "+
			"%s can be read on this node, and your next stint run here saves it", s.scarce, s.program, s.folder)
	}
	return s.start(inherit.Command.Exec)
}
