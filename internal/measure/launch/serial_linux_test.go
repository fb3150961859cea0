package launch_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stint/stint/internal/profile/wellknown"
)

func measured(command ...string) []string {
	return append([]string{"stint", "run", "-o", "out", "--"}, command...)
}

func TestFinishedRun(t *testing.T) {
	s := newSite(t)
	s.run("stint", "run", "-o", "my run", "--tag", "input=a=b", "--", timers(t), "two words").
		expect(0, `(?m)\b5  step$`, `stint report 'my run'\n$`).prints("")
	p := s.open("my run").complete().calls("0", "step", 5).calls("0", "solve", 1)
	host, _ := os.Hostname()
	for key, want := range map[string]string{"Command": "timers 'two words'", "Hosts": host, "input": "a=b", "Exit Status": "0"} {
		if got := p.Metadata[key]; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if p.Format != "stint" || p.Metadata["CPU Type"] == "" || len(p.Warnings) > 0 {
		t.Errorf("format %q, metadata %q, warnings %q", p.Format, p.Metadata, p.Warnings)
	}
}

func TestGoProgram(t *testing.T) {
	s := newSite(t)
	s.run("stint", "run", "gotimers").expect(0)
	s.open("stint-gotimers-*").complete().calls("0", "step", 5)

	j := s.start(measured("gotimers", "wait")...).ready()
	j.signalStint(syscall.SIGTERM)
	j.wait().expect(killedBy(syscall.SIGTERM))
	s.open("out").calls("0", "step", 5).halted(0, "killed by SIGTERM in solve")
}

func TestStreamsAndStatusAreThePrograms(t *testing.T) {
	s := newSite(t)
	s.shell(`echo in | stint run -o out -- sh -c 'cat; echo third >&3; echo oops >&2; exit 42' 3>&1`).expect(42, "^oops\n").prints("in\nthird\n")
	if status := s.open("out").Metadata["Exit Status"]; status != "42" {
		t.Errorf("the recorded status is %q", status)
	}
}

func TestCommandsThatCannotStart(t *testing.T) {
	s := newSite(t)
	s.must(os.WriteFile(filepath.Join(s.dir, "data"), nil, 0o666))
	s.must(os.WriteFile(filepath.Join(s.dir, "foreign"), []byte("\x7fELF\x00"), 0o777))
	s.run(measured("nonesuch")...).expect(127, "nonesuch: command not found")
	s.run(measured("data")...).expect(127, `did you mean \./data`)
	s.run(measured("./data")...).expect(126, "permission denied")
	s.run(measured("./foreign")...).expect(126, "exec format error")
	s.run("stint", "run").expect(2, "name the command")
	s.run("stint", "run", "--tag", "=keyless", "true").expect(2, "KEY=VALUE")
	if _, err := os.Stat(filepath.Join(s.dir, "out")); err == nil {
		t.Error("a run that never started has left its folder")
	}
}

func TestNoRunIsOverwritten(t *testing.T) {
	s := newSite(t)
	s.run(measured(timers(t))...).expect(0)
	s.run(measured("echo", "ran")...).expect(1, "out already holds a run").prints("")
	s.open("out").calls("0", "step", 5)

	s.shell("for i in 1 2 3; do stint run -q timers & done; wait").expect(0)
	if runs, _ := filepath.Glob(filepath.Join(s.dir, "stint-timers-*")); len(runs) != 3 {
		t.Errorf("three runs at once made %q", runs)
	}
}

func TestProgramWithoutTimers(t *testing.T) {
	s := newSite(t)
	s.run("stint", "run", "--no-sample", "-o", "out", "true").expect(0, "true recorded no timer and no MPI call, so there is only its wall time\n")
	s.open("out").complete().calls("0", "true", 1)
}

func TestDeaths(t *testing.T) {
	for name, c := range map[string]struct {
		kill   func(*job, syscall.Signal)
		signal syscall.Signal
		reason string
	}{
		"SIGTERM to stint":     {(*job).signalStint, syscall.SIGTERM, "killed by SIGTERM"},
		"SIGINT to the group":  {(*job).signalGroup, syscall.SIGINT, "killed by SIGINT"},
		"SIGKILL to the group": {(*job).signalGroup, syscall.SIGKILL, "died"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			j := s.start(measured(timers(t), "wait")...).ready()
			const open = 300 * time.Millisecond
			time.Sleep(open) // the time to be measured
			s.open("out")    // a reader stamps the ledger too, so a stalled collector cannot fail the test
			c.kill(j, c.signal)
			j.wait().expect(killedBy(c.signal))
			s.awaitTidy()
			p := s.open("out").calls("0", "step", 5).halted(0, c.reason+" in solve")
			if got := p.Threads()[0].Halt.Seconds; got < 0.9*open.Seconds() {
				t.Errorf("the open timer has %g s, but lasted over %v", got, open)
			}
		})
	}
}

func TestCrash(t *testing.T) {
	s := newSite(t)
	s.run(measured(timers(t), "crash")...).expect(killedBy(syscall.SIGSEGV), "This run is incomplete", "timers => solve")
	s.open("out").calls("0", "step", 5).halted(0, "killed by SIGSEGV in solve")
}

func TestASignalArrivesOnce(t *testing.T) {
	for name, send := range map[string]func(*job, syscall.Signal){"stint": (*job).signalStint, "group": (*job).signalGroup} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			j := s.start(measured(timers(t), "wait")...).ready()
			relay := j.awaitRelay("", func() {})
			send(j, syscall.SIGUSR1)
			relay = j.awaitRelay(relay, func() {})
			j.awaitRelay(relay, func() { j.signalStint(syscall.SIGWINCH) }) // a later burst is relayed after the first
			j.finish().expect(0).prints("1 signals\n")
		})
	}
}

func TestRunInProgress(t *testing.T) {
	s := newSite(t)
	j := s.start("stint", "run", "-o", "out", "--checkpoint", "1h", timers(t), "wait").ready()
	s.open("out").calls("0", "step", 5).halted(0, "still running in solve")
	j.finish().expect(0)
	s.open("out").complete().calls("0", "step", 7)
}

func TestProgramOutlivesItsCollector(t *testing.T) {
	s := newSite(t)
	j := s.start(measured(timers(t), "wait")...).ready()
	j.awaitRelay("", func() {})
	j.signalStint(syscall.SIGKILL)
	j.finish().prints("0 signals\n")
	s.awaitTidy()
	s.open("out").calls("0", "step", 7)
}

func TestProgramStartsAfterItsCollectorWasKilled(t *testing.T) {
	s := newSite(t)
	j := s.start(measured("sh", "-c", "echo ready; read nothing; gotimers")...).ready()
	j.awaitRelay("", func() {})
	j.signalStint(syscall.SIGKILL)
	s.eventually("another process has taken over the spool", func() bool { return len(processes("-f", "^[^ ]* run --outlive="+regexp.QuoteMeta(s.local))) > 0 })
	j.finish()
	s.awaitTidy()
	s.open("out").calls("", "step", 5)
}

// awaitCheckpoint returns after one of the run in out has begun and ended.
func (s *site) awaitCheckpoint() {
	for range 2 { // the first may have been under way
		since := time.Now()
		s.eventually("there is a checkpoint", func() bool {
			files, _ := filepath.Glob(filepath.Join(s.dir, "out", "*-*.stint"))
			info, err := os.Stat(files[0])
			return err == nil && info.ModTime().After(since)
		})
	}
}

func TestLastCheckpointStands(t *testing.T) {
	s := newSite(t)
	j := s.start("stint", "run", "-o", "out", "--checkpoint", "20ms", timers(t), "wait").ready()
	s.awaitCheckpoint()
	j.signalGroup(syscall.SIGSTOP)
	s.must(os.Rename(s.local, s.local+".lost"))
	j.signalGroup(syscall.SIGKILL)
	j.wait()
	s.open("out").calls("0", "step", 5).halted(0, "last checkpoint in solve").warns("is still at work or was lost")
}

func TestForkAndExec(t *testing.T) {
	for how, steps := range map[string]float64{"fork": 3, "exec": 5} {
		t.Run(how, func(t *testing.T) {
			s := newSite(t)
			s.run(measured(timers(t), how)...).expect(0, "warning", "warning: the program (called )?"+how)
			s.open("out").complete().calls("0.0.0", "step", 5).calls("0.1.0", "step", steps)
		})
	}
}

func TestUsage(t *testing.T) {
	for _, command := range []string{"timers grow", "timers grow killed"} {
		t.Run(command, func(t *testing.T) {
			s := newSite(t)
			timers(t)
			s.run(measured(strings.Fields(command)...)...)
			p := s.open("out")
			cpu, _ := strconv.ParseFloat(p.Metadata[wellknown.CPUTimeKey], 64)
			peak, _ := strconv.Atoi(p.Metadata[wellknown.PeakMemoryKey])
			if cpu < 0.1 || cpu > 2 || peak < 99<<20 || peak > 120<<20 {
				t.Errorf("%g s and %d MiB, want a little over 0.1 s and 100 MiB", cpu, peak>>20)
			}
		})
	}
}
