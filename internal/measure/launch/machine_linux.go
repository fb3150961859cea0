package launch

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/profile/coreset"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/record/ledger"
)

// A machineWatch records in the stand-in what cores the command's threads may use, and how long they wait for one.
type machineWatch struct {
	root    fs.FS
	set     func(key, value string)
	threads *ledger.SchedulerWriter

	quotas    []quota
	throttled float64 // as last recorded
}

// A quota limits the CPU time of a control group, in each period.
type quota struct {
	folder             string
	cores              float64
	periods, throttled float64 // before the command
}

// watchMachine returns nil if the user has turned that source off.
func (s *session) watchMachine() *machineWatch {
	if slices.Contains(s.Without, "machine") {
		return nil
	}
	return newMachineWatch(os.DirFS("/"), s.standIn.Writer)
}

func newMachineWatch(root fs.FS, standIn *ledger.Writer) *machineWatch {
	w := &machineWatch{root: root, threads: standIn.Scheduler(), throttled: -1}
	w.set = func(key, value string) {
		if value != "" {
			_ = standIn.SetAttribute(key, value) // a full ledger says so itself
		}
	}
	online, _ := fs.ReadFile(root, "sys/devices/system/cpu/online")
	w.set(wellknown.NodeCoresKey, cmp.Or(strings.TrimSpace(string(online)), coresOf(0)))
	w.set(wellknown.BindingKey, coresOf(0))
	w.set(wellknown.LauncherKey, launcherIn(os.Getenv))
	for _, folder := range groupFolders(root, "cpu") {
		var allowed, period float64
		if _, err := fmt.Sscan(w.read(folder, "cpu.max")+w.read(folder, "cpu.cfs_quota_us")+w.read(folder, "cpu.cfs_period_us"), &allowed, &period); err == nil && allowed > 0 && period > 0 {
			q := quota{folder: folder, cores: allowed / period}
			q.periods, q.throttled = w.periods(folder)
			w.quotas = append(w.quotas, q)
		}
	}
	return w
}

func (w *machineWatch) read(folder, file string) string {
	content, _ := fs.ReadFile(w.root, path.Join(folder, file)) // each version of cgroups has only some
	return string(content)
}

func (w *machineWatch) periods(folder string) (all, throttled float64) {
	statistics := w.read(folder, "cpu.stat")
	inAll, _ := groupCount(statistics, "nr_periods")
	held, _ := groupCount(statistics, "nr_throttled")
	return float64(inAll), float64(held)
}

// lookAtQuotas records the one that has held the command back most. Each change takes room, so small ones are passed over.
func (w *machineWatch) lookAtQuotas() {
	worst, share := quota{}, -1.0
	for _, q := range w.quotas {
		periods, throttled := w.periods(q.folder)
		if own := (throttled - q.throttled) / max(periods-q.periods, 1); own > share {
			worst, share = q, own
		}
	}
	if math.Abs(share-w.throttled) >= 0.05 {
		w.throttled = share
		w.set(wellknown.QuotaKey, strconv.FormatFloat(worst.cores, 'g', 4, 64))
		w.set(wellknown.ThrottledKey, strconv.FormatFloat(share, 'f', 2, 64))
	}
}

// lookAtThread passes over one that has hardly run, as most of a pool's or a script's have.
func (w *machineWatch) lookAtThread(pid, thread int) {
	t := ledger.ScheduledThread{PID: pid, Thread: thread}
	_, err := fmt.Sscan(w.read(fmt.Sprintf("proc/%d/task/%d", pid, thread), "schedstat"), &t.CPU, &t.Delay)
	if err != nil && thread == pid || t.CPU+t.Delay >= 10*time.Millisecond { // a kernel may lack that file
		t.Cores = coresOf(thread)
		w.threads.Set(t)
	}
}

// coresOf returns the list of those that a thread may use, or "" if it has ended.
func coresOf(thread int) string {
	var set unix.CPUSet
	if unix.SchedGetaffinity(thread, &set) != nil {
		return ""
	}
	return coreset.Of(set.IsSet).String()
}

// launcherIn tries the launchers' own variables first, as mpirun may be running inside a Slurm step.
func launcherIn(getenv func(string) string) string {
	switch underSlurm := getenv("SLURM_STEP_ID") != "" && getenv("SLURM_PROCID") != ""; {
	case getenv("OMPI_COMM_WORLD_RANK") != "":
		return wellknown.OpenMPILauncher
	case getenv("MPI_LOCALRANKID") != "" && getenv("I_MPI_ROOT") != "":
		return wellknown.IntelLauncher
	case getenv("MPI_LOCALRANKID") != "":
		return wellknown.HydraLauncher
	case underSlurm:
		return wellknown.SlurmLauncher
	}
	return ""
}
