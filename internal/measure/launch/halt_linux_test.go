package launch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/testenv/mpitest"
)

func halting(t *testing.T, program, compiler, arguments string) string {
	t.Helper()
	mpitest.Need(t, compiler)
	return build(t, program, "cd testdata/halt && "+compiler+` -O2 -g -fno-optimize-sibling-calls -Wall -Werror -o "$0" `+arguments+` && stint config --build-for "$0"`)
}

func crashes(t *testing.T) string {
	t.Helper()
	return halting(t, "crashes", "cc", "-pthread crashes.c")
}

// withLines replaces each @mark in a pattern by the FILE:LINE of the source line that has it.
func withLines(t *testing.T, pattern string) *regexp.Regexp {
	t.Helper()
	files, _ := filepath.Glob("testdata/halt/*")
	scripts, _ := filepath.Glob("testdata/python/*.py")
	files = append(files, scripts...)
	return regexp.MustCompile("(?s)" + regexp.MustCompile(`@\w+`).ReplaceAllStringFunc(pattern, func(mark string) string {
		for _, file := range files {
			text, _ := os.ReadFile(file)
			if at := regexp.MustCompile(mark + `\b`).FindIndex(text); at != nil {
				return fmt.Sprintf(`%s:%d\b`, filepath.Base(file), 1+strings.Count(string(text[:at[0]]), "\n"))
			}
		}
		t.Fatalf("no line has %s", mark)
		return ""
	}))
}

// haltText returns the finding of that kind, or "".
func (p profile) haltText() string {
	p.t.Helper()
	if findings := p.summary().Findings; len(findings) > 0 && findings[0].Kind == "halt" {
		return strings.Join(slices.Concat([]string{findings[0].Title}, findings[0].Evidence, []string{"Source: " + findings[0].Source}), "\n")
	}
	return ""
}

func (p profile) explains(pattern string) {
	p.t.Helper()
	if got, want := p.haltText(), withLines(p.t, pattern); !want.MatchString(got) {
		p.t.Errorf("the finding is\n%s\nwant %s", got, want)
	}
}

// awaitFinding reads the live run until its first finding matches.
func (s *site) awaitFinding(pattern string) {
	s.Helper()
	want, got := withLines(s.T, pattern), ""
	defer func() {
		if s.Failed() {
			s.Logf("the last finding was\n%s", got)
		}
	}()
	s.eventually("the live run has the finding "+want.String(), func() bool {
		if live, err := format.Open(filepath.Join(s.dir, "out")); err == nil && live.TimeMetric() != nil {
			got = profile{live, s.T}.haltText()
		}
		return want.MatchString(got)
	})
}

func TestCrashesAreFoundAndLeftAsTheyWere(t *testing.T) {
	const atNull = `in null \(@null\): `
	for name, want := range map[string]string{
		"null":                 atNull + `killed by SIGSEGV \(at address 0x0\).*main \(crashes.c:\d+\) => null.*Source: /.*@null`,
		"divide":               `in divide .*SIGFPE`,
		"bus":                  `@bus\): killed by SIGBUS`,
		"illegal":              `@illegal\): killed by SIG(ILL|TRAP)`,
		"asserts":              `@asserts\): killed by SIGABRT`,
		"pointer":              `@pointer\): killed by SIGSEGV`,
		"overflow":             `in overflow .*\(stack overflow\)`,
		"handled_overflow":     `in overflow .*\(stack overflow\)`,
		"threads":              `on thread 0.0.\d ` + atNull,
		"reraises":             atNull + `killed by SIGSEGV`,
		"one_shot":             atNull + `killed by SIGSEGV`,
		"exits":                atNull + `exited with status 11 \(after SIGSEGV`,
		"exits_at_once":        atNull + `exited with status 11 \(after SIGSEGV`,
		"recovers_and_crashes": `@bus\): killed by SIGBUS`,
		"recovers":             `^$`,
		"recovers_and_fails":   `^$`,
		"looks":                `^$`,
	} {
		t.Run(name, func(t *testing.T) {
			s, program := newSite(t), crashes(t)
			plain := s.run(program, name)
			s.run("stint", "run", "-q", "-o", "out", "--", program, name).expect(plain.status).prints(plain.stdout)
			s.open("out").explains(want)
		})
	}
}

func TestACrashInAScriptIsFound(t *testing.T) {
	s := newSite(t)
	s.run("stint", "run", "-o", "out", "--", "sh", "-c", crashes(t)+" null; exit $?").expect(128+int(syscall.SIGSEGV), `1\. The run failed`)
	s.open("out").explains(`@null\): killed by SIGSEGV`)
}

func TestAnUncaughtExceptionIsNamed(t *testing.T) {
	s := newSite(t)
	s.run("stint", "run", "-q", "-o", "out", "--", halting(t, "uncaught", "g++", "throws.cpp")).expect(killedBy(syscall.SIGABRT), `what\(\): +no argument`)
	s.open("out").explains(`@throws\): killed by SIGABRT \(uncaught exception std::out_of_range\)`)
}

func TestASanitizerStillReportsACrash(t *testing.T) {
	s, program := newSite(t), halting(t, "crashes-asan", "gcc", "-fsanitize=address -pthread crashes.c")
	s.run("stint", "run", "-q", "-o", "out", "--", program, "null").expect(1, `ERROR: AddressSanitizer: SEGV`, `#0 \w+ in null`)
	s.open("out").explains(`@null\): exited with status 1 \(after SIGSEGV`)
}

func TestBlockedThreadsHaveStacksAfterAKill(t *testing.T) {
	const want = `blocked for .* in main \(crashes.c:\d+\) => blocks \(@blocks\) => epoll_p?wait.*locks \(@locks\) => pthread_mutex_lock`
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			s := newSite(t)
			j := s.start("stint", "run", "-o", "out", "--", halting(t, "blocks"+level, "cc", level+" -pthread crashes.c"), "blocks")
			s.awaitFinding(want)
			j.signalGroup(syscall.SIGKILL)
			j.wait().expect(killedBy(syscall.SIGKILL))
			s.awaitTidy()
			s.open("out").explains(want)
		})
	}
}

func haltingJob(t *testing.T, mpi mpitest.MPI, ranks int, fault string) []string {
	t.Helper()
	mpitest.Need(t, mpi.Tool("mpirun"))
	if fault, inFortran := strings.CutPrefix(fault, "fortran_"); inFortran {
		return measured(mpi.Launch(ranks, halting(t, "fortran-jobs-"+mpi.Name, mpi.Tool("mpif90"), "jobs.f90"), fault)...)
	}
	command := []string{halting(t, "jobs-"+mpi.Name, mpi.Tool("mpicc"), "-pthread jobs.c"), fault}
	if mpi.Name == mpitest.OpenMPI.Name || fault == "persistent" { // MPICH's ranks spin, and so warm up slowly on few cores
		command = append(command, "warm")
	}
	return measured(mpi.Launch(ranks, command...)...)
}

func TestHangsAreExplained(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		fault string
		ranks int
		mpich bool // too
		want  string
	}{
		{"receives", 2, false, `^Deadlock: ranks 0-1 in MPI_Recv from receives \(@receives\) wait for each other\n.*from rank 1 with tag 1 on MPI_COMM_WORLD`},
		{"sends", 3, false, `^Deadlock: ranks 0-2 wait for each other in a cycle\n.*@sends\) for rank 1 to receive`},
		{"wrong_tag", 2, true, `^Deadlock: rank 1 .*@wrong_tag.*MPI_Finalize, probably through a wrong tag\n.*with tag 6.*Rank 0 has sent rank 1 a message with tag 5`},
		{"mismatch", 2, true, `^Deadlock through mismatched collectives: rank 1 called MPI_Barrier from mismatch .*, but rank 0 called MPI_Bcast`},
		{"two_copies", 2, false, `^Deadlock: ranks 0-1 in MPI_Wait .*for rank 1 to enter collective no. 1 on a communicator of ranks 0-1`},
		{"after_threads", 2, false, `^Deadlock: ranks 0-1 in MPI_Wait .*for rank 1 to enter collective no. 1 on a communicator of ranks 0-1`},
		{"persistent", 2, true, `^Deadlock: ranks 0-1 in MPI_Waitall from persistent [^\n]* each other\n.*from rank 1 with tag 3`},
		{"wildcard", 2, false, `^Deadlock: rank 0 in MPI_Waitany .* and rank 1 in MPI_Barrier.*from any rank on`},
		{"polls", 2, false, `^Probably a deadlock: rank 0 in MPI_Test from polls \(@polls\) and rank 1 in MPI_Iprobe.*with tag 7.*with tag 4`},
		{"fortran_wait", 2, true, `^Deadlock: ranks 0-1 in MPI_Wait from .*@fortran_wait.*with tag 8`},
		{"endless", 2, false, `^The job is held up: rank 1 in converge \(@endless\), and rank 0 in MPI_Allreduce`},
		{"slow_neighbor", 3, false, `^The job is held up: rank 2 in sleep from slow_neighbor \(@slow_neighbor\), and rank 0 in MPI_Recv`},
		{"slow_reduction", 2, false, `^The run [^\n]*\n.*after (\d\d|[2-9])\.\d+ s in [^\n]*MPI_Reduce`},
	} {
		for _, mpi := range []mpitest.MPI{mpitest.OpenMPI, mpitest.MPICH} {
			if mpi.Name == mpitest.MPICH.Name && !c.mpich {
				continue
			}
			t.Run(c.fault+"/"+mpi.Name, func(t *testing.T) {
				s := newSite(t)
				j := s.start(haltingJob(t, mpi, c.ranks, c.fault)...)
				s.awaitFinding(c.want)
				j.signalStint(syscall.SIGTERM)
				// Open MPI's launcher may itself hang after it has ended ranks that were in MPI_Finalize.
				lastResort := time.AfterFunc(10*time.Second, func() { _ = syscall.Kill(-j.cmd.Process.Pid, syscall.SIGKILL) })
				j.wait()
				lastResort.Stop()
				s.awaitTidy()
				s.run("stint", "export", "--to", "trial", "-o", "kept.stint", "out").expect(0)
				s.open("kept.stint").explains(c.want)
			})
		}
	}
}

func TestTheRankThatFailedIsNamed(t *testing.T) {
	t.Parallel()
	for fault, want := range map[string]string{
		"crash":            `in store \(@crash\): killed by SIGSEGV`,
		"bad_buffer":       `in MPI_Send from bad_buffer \(@bad_buffer\): killed by SIGSEGV`,
		"gives_up":         `in MPI_Abort from gives_up \(@gives_up\): called MPI_Abort with code 3`,
		"leaves":           `in leaves \(@leaves\): exited with`,
		"returns":          `in main: exited with [^\n]*\(main returned\)`,
		"fortran_overflow": `in \S*descend.*\(stack overflow\)`,
	} {
		for _, mpi := range []mpitest.MPI{mpitest.OpenMPI, mpitest.MPICH} {
			t.Run(fault+"/"+mpi.Name, func(t *testing.T) {
				s := newSite(t)
				ended := s.run(haltingJob(t, mpi, 2, fault)...).expect(failure)
				if fault == "crash" && mpi.Name == mpitest.OpenMPI.Name { // its backtrace goes straight from the signal to the program
					ended.expect(failure, `\[ 0\] \S*libc.*\n.*\[ 1\] \S*jobs-`)
				}
				s.awaitTidy()
				s.open("out").explains(`^The run failed on rank 1 ` + want)
			})
		}
	}
}
