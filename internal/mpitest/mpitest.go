// Package mpitest builds and launches real MPI programs for tests and
// benchmarks, with Debian's Open MPI and MPICH, on the loopback interface.
package mpitest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// An MPI is one implementation.
type MPI struct {
	Name     string // also the suffix of its tools, as in mpicc.mpich
	runFlags []string
}

// The implementations that stint is tested with.
var (
	OpenMPI = MPI{"openmpi", strings.Fields("--allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader")}
	MPICH   = MPI{"mpich", strings.Fields("-hosts 127.0.0.1 -iface lo -genv UCX_TLS self,sm")}
	All     = []MPI{OpenMPI, MPICH}
)

// LaunchSHMEM returns the command line that runs a command on some PEs of Open MPI's
// OpenSHMEM, which crashes as it shuts down unless its memory patcher is off.
func LaunchSHMEM(pes int, command ...string) []string {
	flags := strings.Fields("--mca memory ^patcher -x UCX_TLS=sm,self -np " + strconv.Itoa(pes))
	return slices.Concat([]string{"oshrun"}, OpenMPI.runFlags, flags, command)
}

// Tool returns this implementation's name for a command such as mpicc.
func (m MPI) Tool(name string) string { return name + "." + m.Name }

// Launch returns the command line that runs a command on some ranks.
func (m MPI) Launch(ranks int, command ...string) []string {
	return slices.Concat([]string{m.Tool("mpirun")}, m.runFlags, []string{"-np", strconv.Itoa(ranks)}, command)
}

// Each runs a subtest for each implementation.
func Each(t *testing.T, test func(t *testing.T, mpi MPI)) {
	t.Helper()
	for _, mpi := range All {
		t.Run(mpi.Name, func(t *testing.T) {
			Need(t, mpi.Tool("mpicc"), mpi.Tool("mpirun"))
			test(t, mpi)
		})
	}
}

// Need skips the test if a tool is missing, or in CI fails it.
func Need(tb testing.TB, tools ...string) {
	tb.Helper()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") == "true" {
			tb.Fatal(err)
		} else if err != nil {
			tb.Skip(err)
		}
	}
}

// Compile builds a C or Fortran program, named after its source, and returns its path.
func (m MPI) Compile(tb testing.TB, source string, flags ...string) string {
	tb.Helper()
	if strings.EqualFold(filepath.Ext(source), ".f90") {
		return Compile(tb, m.Tool("mpifort"), source, flags...)
	}
	return Compile(tb, m.Tool("mpicc"), source, flags...)
}

// Compile builds a source with any compiler.
func Compile(tb testing.TB, compiler, source string, flags ...string) string {
	tb.Helper()
	Need(tb, compiler)
	program := filepath.Join(tb.TempDir(), strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)))
	if output, err := exec.CommandContext(tb.Context(), compiler, append([]string{"-o", program, source}, flags...)...).CombinedOutput(); err != nil {
		tb.Fatalf("%s %s: %v\n%s", compiler, source, err, output)
	}
	return program
}

// Command returns a command that is told to end if it hangs, so that a launcher takes its ranks along.
func Command(tb testing.TB, command ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(tb.Context(), 2*time.Minute)
	tb.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// ShareCache makes this process and its children build the runtime into one
// cache that all tests share, apart from the user's. Call it from TestMain.
func ShareCache() {
	os.Setenv("STINT_CACHE", filepath.Join(os.TempDir(), fmt.Sprintf("stint-test-cache-%d", os.Getuid())))
}
