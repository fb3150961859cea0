//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/testenv/mpitest"
)

// build puts stint and the workers into bin.
func build(bin string) error {
	measure.BuildStint(bin)
	script := `set -e
		go build -C "$1" -o "$0" ./worker
		flags="-Wall -Wextra -Werror -fopenmp $("$0/stint" config --cflags --libs)"
		cc -o "$0/worker-c" "$1/worker.c" $flags
		cc -DWITH_OPENCL -o "$0/worker-opencl" "$1/worker.c" $flags -lOpenCL
		ln -s /usr/bin/python3 "$0/worker-python"
		cp "$1/worker.py" "$0"`
	for _, mpi := range mpitest.All {
		script += fmt.Sprintf(`
			%[1]s -DWITH_MPI -o "$0/worker-%[2]s" "$1/worker.c" $flags
			"$0/stint" config --build-for "$0/worker-%[2]s"`, mpi.Tool("mpicc"), mpi.Name)
	}
	if output, err := exec.Command("sh", "-c", script, bin, measure.InCheckout("bench", "kill", "testdata")).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// Who is killed first. Whoever then remains follows a little later, all at once.
const (
	oneProcess = "one process"
	programs   = "the programs"
	collectors = "the collectors"
	everyone   = "everyone"
)

// A round is one run and its end, both drawn from a seed.
type round struct {
	seed    uint64
	random  *rand.Rand
	bin     string
	dir     string
	what    string
	command []string
	region  string // that only the round's own source records, and does so early
	victims string
	signal  syscall.Signal
	struck  []int // those that were sent a signal, and may not have died yet
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newRound(bin string, seed uint64) *round {
	random := rand.New(rand.NewPCG(seed, 0))
	r := &round{seed: seed, random: random, bin: bin, dir: filepath.Join(bin, fmt.Sprintf("round-%d", seed))}
	r.victims = pick(random, oneProcess, programs, collectors, everyone)
	r.signal = pick(random, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM)

	// Checkpoints follow each other closely, so that some are cut short.
	checkpoint := pick(random, "1ms", "20ms", "1h")
	trace := pick(random, "--trace=false", "--trace")
	stint := func(command ...string) []string {
		return append([]string{filepath.Join(bin, "stint"), "run", "-o", "out", "--checkpoint", checkpoint, trace, "--"}, command...)
	}
	mpi := pick(random, mpitest.All...)
	ranks := filepath.Join(bin, "worker-"+mpi.Name)
	switch random.IntN(6) {
	case 0:
		r.what, r.command = "C", stint(filepath.Join(bin, "worker-c"))
	case 1:
		r.what, r.command = "Go", stint(filepath.Join(bin, "worker"))
	case 2:
		r.what, r.region, r.command = "Python", "use_everything", stint(filepath.Join(bin, "worker-python"), filepath.Join(bin, "worker.py"))
	case 3:
		r.what, r.region, r.command = "OpenCL", "shift", stint(filepath.Join(bin, "worker-opencl"))
	case 4:
		r.what, r.command = "outside "+mpi.Name, stint(mpi.Launch(2, ranks)...)
	default:
		r.what, r.command = "inside "+mpi.Name, mpi.Launch(2, stint(ranks)...)
	}
	return r
}

func (r *round) String() string {
	return fmt.Sprintf("seed %d, %s, signal %d to %s", r.seed, r.what, r.signal, r.victims)
}

func (r *round) path(name string) string { return filepath.Join(r.dir, name) }

func (r *round) start(command ...string) (*exec.Cmd, error) {
	log, err := os.OpenFile(r.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.dir, log, log
	// What a killed launcher leaves behind stays in the round's folder too.
	cmd.Env = append(os.Environ(), "STINT_LOCAL_DIR="+r.path("local"), "TMPDIR="+r.dir, "OMP_WAIT_POLICY=passive",
		"OMPI_MCA_btl_vader_backing_directory="+r.dir, "UCX_POSIX_DIR="+r.dir, "MPIR_CVAR_NOLOCAL=1")
	if r.what == "OpenCL" { // elsewhere hwloc would load the driver too
		cmd.Env = append(cmd.Env, "OCL_ICD_VENDORS=libpocl.so.2", "POCL_CACHE_DIR="+filepath.Join(r.bin, "pocl"))
	}
	return cmd, cmd.Start()
}

// play leaves the round's folder behind if it fails.
func (r *round) play() error {
	if err := os.Mkdir(r.dir, 0o777); err != nil {
		return err
	}
	cmd, err := r.start(r.command...)
	if err != nil {
		return err
	}
	// A third of the runs die young, before or as their programs start.
	awaited := pick(r.random, filepath.Join("out", "run.stint"), "ack.0", "ack.0")
	err = await(awaited+" is written", func() bool {
		info, err := os.Stat(r.path(awaited))
		return err == nil && info.Size() > 0
	})
	r.pause()
	r.send(r.signal, r.chooseVictims())
	r.pause()
	err = errors.Join(err, await("all have died", r.killAll))
	_ = cmd.Wait() // it reports the kill
	if err != nil {
		return err
	}
	if err := r.judge(); err != nil {
		return err
	}
	return os.RemoveAll(r.dir)
}

// pause lasts up to 200 ms, and is mostly short.
func (r *round) pause() {
	share := r.random.Float64()
	time.Sleep(time.Duration(share * share * share * float64(200*time.Millisecond)))
}

func await(what string, holds func() bool) error {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("waited in vain until %s", what)
		}
	}
	return nil
}

func (r *round) send(signal syscall.Signal, pids []int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // it may have ended
	}
	r.struck = append(r.struck, pids...)
}

// killAll reports whether all have died. A process keeps its locks until its last thread has gone.
func (r *round) killAll() bool {
	r.send(syscall.SIGKILL, r.processes())
	r.struck = slices.DeleteFunc(r.struck, func(pid int) bool {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		return err != nil || bytes.Contains(status, []byte("\nState:\tZ")) && bytes.Contains(status, []byte("\nThreads:\t1\n"))
	})
	return len(r.struck) == 0 && len(r.processes()) == 0
}

// processes finds the round's own by its private folder, since orphans cannot be found by their parents.
func (r *round) processes() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		dir, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
		if dir == r.dir || dir == "/" && strings.Contains(commandLine(pid), "--outlive="+r.path("local")) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func commandLine(pid int) string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // empty once it has ended
	return string(line)
}

func (r *round) chooseVictims() []int {
	pids := r.processes()
	if r.victims == oneProcess && len(pids) > 0 {
		return []int{pick(r.random, pids...)}
	}
	prefix := map[string]string{programs: filepath.Join(r.bin, "worker"), collectors: filepath.Join(r.bin, "stint")}[r.victims]
	return slices.DeleteFunc(pids, func(pid int) bool { return !strings.HasPrefix(commandLine(pid), prefix) })
}
