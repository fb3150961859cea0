package doctor

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/measure/collector"
	"github.com/stint/stint/internal/measure/perfsample"
	"github.com/stint/stint/internal/measure/toolchain"
	"github.com/stint/stint/internal/record/counters"
	"github.com/stint/stint/internal/record/ledger"
)

func checkClock() finding {
	if ledger.UsesCounter() {
		return found(works, "clock", "the CPU's counter")
	}
	return found(lacks, "clock", "the kernel does not use the CPU's counter, so timers read CLOCK_MONOTONIC, which costs more; "+
		"an administrator can choose tsc in /sys/devices/system/clocksource, if the kernel offers it")
}

func checkSampling(ctx context.Context, progress io.Writer) finding {
	if err := sampleAShell(ctx, progress); err != nil {
		return found(lacks, "sampling", "%v; `stint run --no-sample` still records timers and MPI calls", err)
	}
	return found(works, "sampling", "of C, C++ and Fortran programs")
}

// sampleAShell keeps one busy until its ledger has a sample.
func sampleAShell(ctx context.Context, progress io.Writer) error {
	const shell, patience = "/bin/sh", 5 * time.Second
	runtime, err := toolchain.Prepare(ctx, []string{shell}, progress)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "stint-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	busy := exec.CommandContext(ctx, shell, "-c", "while :; do :; done")
	busy.Env = slices.Concat(os.Environ(), runtime.Env, []string{ledger.DirVariable + "=" + dir, ledger.SampleVariable + "=1"})
	busy.SysProcAttr = &unix.SysProcAttr{Pdeathsig: unix.SIGKILL}
	if err := busy.Start(); err != nil {
		return err
	}
	for ctx.Err() == nil && !hasSamples(dir) {
		time.Sleep(10 * time.Millisecond)
	}
	cancel()
	_ = busy.Wait() // it was killed
	if !hasSamples(dir) {
		return errors.New("a busy " + shell + " gave no sample; it needs x86-64 or Arm64, /proc, and room in `ulimit -i`")
	}
	return nil
}

func hasSamples(dir string) bool {
	paths, _ := run.Ledgers(dir, "") // none, on an error
	return slices.ContainsFunc(paths, func(path string) bool {
		data, _ := os.ReadFile(path) // then it does not parse
		image, err := ledger.ParseImage(data)
		return err == nil && image.Sampling().Busy > 0
	})
}

func checkPerfEvents() finding {
	if err := perfsample.Check(); err != nil {
		return found(lacks, "perf events", "Go and static programs cannot be sampled, and others only at the kernel's tick: %v", err)
	}
	return found(works, "perf events", "Go and static programs can be sampled")
}

func checkKernelCounters() finding {
	return checkCounters("kernel counters", "page-faults,task-clock", "CPU time and peak memory are still recorded")
}

func checkHardwareCounters() finding {
	return checkCounters("hardware counters", "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_FP_OPS", "in a virtual machine, ask for a virtual PMU; a program can also count its own operations")
}

func checkCounters(subject, list, otherwise string) finding {
	working, missing := counters.Find(list)
	var lines []string
	for _, counter := range working {
		lines = append(lines, counter.Name)
	}
	if len(missing) == 0 {
		return found(works, subject, "%s", strings.Join(lines, ", "))
	}
	if len(working) == 0 {
		return found(lacks, subject, "%v; %s", missing[0], otherwise)
	}
	return found(lacks, subject, "only %s; %v", strings.Join(lines, ", "), errors.Join(missing...))
}

// sharedFileSystems are those that handle mapped files badly, by their numbers in statfs.
var sharedFileSystems = map[uint32]string{
	unix.NFS_SUPER_MAGIC: "NFS", unix.CEPH_SUPER_MAGIC: "Ceph", unix.SMB2_SUPER_MAGIC: "SMB", 0x0bd00bd0: "Lustre", 0x47504653: "GPFS", 0x19830326: "BeeGFS",
}

func checkStorage() finding {
	const subject, remedy, enough = "local storage", "set " + collector.LocalVariable + " to a folder on this node", 16 << 20
	root := collector.LocalRoot("")
	scratch, err := scratchIn(root)
	if err != nil {
		return found(broken, subject, "%v; %s", err, remedy)
	}
	defer os.Remove(scratch)
	var system unix.Statfs_t
	if err := unix.Statfs(scratch, &system); err != nil {
		return found(lacks, subject, "%s: %v; %s", root, err, remedy)
	}
	free := system.Bavail * uint64(system.Bsize)
	if name := sharedFileSystems[uint32(system.Type)]; name != "" {
		return found(lacks, subject, "%s is on %s, where ledgers are slow; %s", root, name, remedy)
	}
	if free < enough {
		return found(lacks, subject, "%s has only %s free; %s", root, humanize.IBytes(free), remedy)
	}
	return found(works, subject, "%s, with %s free", root, humanize.IBytes(free))
}
