package launch_test

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stint/stint"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/cli"
	"github.com/stint/stint/internal/formats/formattest"
	_ "github.com/stint/stint/internal/measure/inherit/early" // as in the command
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

// bin is on the PATH. It holds the test's programs, two of which are this very binary.
var bin string

func TestMain(m *testing.M) {
	switch name := filepath.Base(os.Args[0]); {
	case name == "stint", cli.IsHelper():
		cli.Main()
	case name == "gotimers":
		goTimers()
		return
	}
	if err := install(); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	_ = flag.Set("test.parallel", "4") // the tests mostly wait
	m.Run()
}

// goTimers is timers.c in Go, without a call of stint.Close.
func goTimers() {
	defer stint.NewTimer("solve").Started().Stop()
	step := stint.NewTimer("step")
	for range 5 {
		step.Start()
		step.Stop()
	}
	if len(os.Args) > 1 {
		fmt.Println("ready")
		_, _ = io.ReadAll(os.Stdin)
	}
}

func install() (err error) {
	if bin, err = os.MkdirTemp("", "stint-test-bin"); err != nil {
		return err
	}
	mpitest.ShareCache()
	os.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	os.Unsetenv("SLURM_JOB_ID") // in a batch job, no folder is refused
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	const script = `cp "$0" "$1/stint" && ln -s stint "$1/gotimers" && chmod 755 "$1"`
	return exec.Command("sh", "-c", script, os.Args[0], bin).Run()
}

var built sync.Map

// build runs a shell command once, to make the program $0 in bin.
func build(t *testing.T, program, command string) string {
	t.Helper()
	once, _ := built.LoadOrStore(program, sync.OnceValue(func() error {
		if output, err := exec.Command("sh", "-c", command, filepath.Join(bin, program)).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command, err, output)
		}
		return nil
	}))
	if err := once.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return program
}

func timers(t *testing.T) string {
	t.Helper()
	mpitest.Need(t, "cc")
	return build(t, "timers", `cc -Wall -Wextra -Werror -o "$0" testdata/timers.c $(stint config --cflags --libs)`)
}

func ranks(t *testing.T, mpi mpitest.MPI) string {
	t.Helper()
	return build(t, "ranks-"+mpi.Name, mpi.Tool("mpicc")+` -Wall -Wextra -Werror -o "$0" testdata/ranks.c && stint config --build-for "$0"`)
}

// A site is a working folder and a node's local storage, which must be empty in the end.
type site struct {
	*testing.T
	dir, local, temp string
	env              []string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{T: t, dir: t.TempDir(), local: t.TempDir()}
	var err error
	s.temp, err = os.MkdirTemp(bin, "") //nolint:usetesting // TempDir's names are too long for the sockets of launchers
	s.must(err)
	s.env = []string{"STINT_LOCAL_DIR=" + s.local, "TMPDIR=" + s.temp}
	t.Cleanup(s.awaitTidy)
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	testenv.Await(s, what, holds)
}

func (s *site) awaitTidy() {
	s.Helper()
	s.eventually("nothing is left on the node", func() bool {
		left, _ := os.ReadDir(s.local)
		return len(left) == 0
	})
}

// A job is a command that has been started in a process group of its own.
type job struct {
	*site
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
	errors strings.Builder
}

func (s *site) start(command ...string) *job {
	s.Helper()
	j := &job{site: s, cmd: mpitest.Command(s, command...)}
	j.cmd.Dir, j.cmd.Env, j.cmd.Stderr = s.dir, append(os.Environ(), s.env...), &j.errors
	j.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	var err error
	j.input, err = j.cmd.StdinPipe()
	s.must(err)
	output, err := j.cmd.StdoutPipe()
	s.must(err)
	j.output = bufio.NewReader(output)
	s.must(j.cmd.Start())
	return j
}

func (j *job) ready() *job {
	j.Helper()
	if line, _ := j.output.ReadString('\n'); line != "ready\n" {
		j.Fatalf("the program said %q, and %+v", line, j.wait())
	}
	return j
}

// processes returns the ids of those that pgrep finds.
func processes(pgrepFlags ...string) []string {
	found, _ := exec.Command("pgrep", pgrepFlags...).Output() // it fails if there is none
	return strings.Fields(string(found))
}

// awaitRelay returns once stint relays signals, with the id of the process by which it tells
// who else got one. Each burst of signals replaces that process, and old is the one before.
func (j *job) awaitRelay(old string, meanwhile func()) (id string) {
	j.eventually("stint relays signals", func() bool {
		meanwhile()
		cats := processes("-x", "-P", strconv.Itoa(j.cmd.Process.Pid), "cat")
		id = strings.Join(cats, " ")
		return len(cats) == 1 && id != old
	})
	return id
}

func (j *job) signalStint(sig syscall.Signal) { j.must(syscall.Kill(j.cmd.Process.Pid, sig)) }
func (j *job) signalGroup(sig syscall.Signal) { j.must(syscall.Kill(-j.cmd.Process.Pid, sig)) }

type result struct {
	t              *testing.T
	status         int
	stdout, stderr string
}

func (j *job) wait() result {
	stdout, _ := io.ReadAll(j.output)
	_ = j.cmd.Wait()
	status := j.cmd.ProcessState.ExitCode()
	if end := j.cmd.ProcessState.Sys().(syscall.WaitStatus); end.Signaled() {
		status = killedBy(end.Signal())
	}
	return result{j.T, status, string(stdout), j.errors.String()}
}

// finish ends the input first.
func (j *job) finish() result {
	j.input.Close()
	return j.wait()
}

func (s *site) run(command ...string) result {
	s.Helper()
	return s.start(command...).finish()
}

func (s *site) shell(script string) result {
	s.Helper()
	return s.run("sh", "-c", script)
}

const failure = -1000 // any status but 0

func killedBy(sig syscall.Signal) int { return -int(sig) }

// expect checks the status, and that standard error matches each pattern exactly once.
func (r result) expect(status int, patterns ...string) result {
	r.t.Helper()
	if r.status != status && (status != failure || r.status == 0) {
		r.t.Fatalf("exit status %d, want %d:\n%s", r.status, status, r.stderr)
	}
	for _, pattern := range patterns {
		if n := len(regexp.MustCompile(pattern).FindAllString(r.stderr, -1)); n != 1 {
			r.t.Errorf("standard error has %q %d times:\n%s", pattern, n, r.stderr)
		}
	}
	return r
}

func (r result) prints(want string) {
	r.t.Helper()
	if r.stdout != want {
		r.t.Errorf("standard output is %q, want %q", r.stdout, want)
	}
}

// A profile is an opened run.
type profile struct {
	*trial.Trial
	t *testing.T
}

// open takes a pattern that matches one path.
func (s *site) open(pattern string) profile {
	s.Helper()
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(s.dir, pattern)
	}
	paths, _ := filepath.Glob(pattern)
	if len(paths) != 1 {
		s.Fatalf("%s matches %q", pattern, paths)
	}
	t, err := format.Open(paths[0])
	s.must(err)
	return profile{t, s.T}
}

func (p profile) calls(thread, region string, want float64) profile {
	p.t.Helper()
	formattest.Check(p.t, p.Trial, formattest.Fact{View: trial.Flat, Thread: thread, Row: region, Kind: trial.Calls, Value: want})
	return p
}

func (p profile) complete() profile {
	p.t.Helper()
	if p.Incomplete {
		p.t.Errorf("the run is incomplete: %q", p.Warnings)
	}
	return p
}

// whereabouts returns "reason in innermost timer", or "" for a rank that finished or is missing.
func (p profile) whereabouts(rank int) string {
	switch th := p.Thread(trial.ThreadID{Node: rank}); {
	case th == nil || th.Halt == nil:
		return ""
	case th.Halt.Path == trial.None:
		return th.Halt.Reason
	default:
		return th.Halt.Reason + " in " + p.Region(p.Path(th.Halt.Path).Region).Name
	}
}

func (p profile) halted(rank int, pattern string) profile {
	p.t.Helper()
	if got := p.whereabouts(rank); !p.Incomplete || !regexp.MustCompile(pattern).MatchString(got) {
		p.t.Errorf("rank %d: %q, want %q; incomplete: %t", rank, got, pattern, p.Incomplete)
	}
	return p
}

func (p profile) warns(text string) profile {
	p.t.Helper()
	if !strings.Contains(strings.Join(p.Warnings, "\n"), text) {
		p.t.Errorf("no warning has %q: %q", text, p.Warnings)
	}
	return p
}
