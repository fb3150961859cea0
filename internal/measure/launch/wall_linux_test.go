package launch_test

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/record/ledger"
	"github.com/stint/stint/trial"
)

// timed samples a script, and holds the run's wall time between the script's own and stint's.
func (s *site) timed(script string) profile {
	s.Helper()
	began := time.Now()
	r := s.run("stint", "run", "-o", "out", "--", "bash", "-c", "echo $EPOCHREALTIME; "+script+"; echo $EPOCHREALTIME").expect(0, "wall time")
	outer, stamps := time.Since(began).Seconds(), strings.Fields(strings.ReplaceAll(r.stdout, ",", "."))
	p := s.open("out").complete().addsUp()
	summary := p.summary()
	if inner := number(s.T, stamps[1]) - number(s.T, stamps[0]); summary.Total < 0.99*inner || summary.Total > outer {
		s.Errorf("the wall time is %g s, want %g to %g", summary.Total, inner, outer)
	}
	if len(summary.Findings) > 0 {
		s.Errorf("findings: %+v", summary.Findings)
	}
	for _, th := range p.Threads() {
		if whole, _ := p.Inclusive(th.ID, "shapes", "TIME"); whole > 1.05*outer {
			s.Errorf("thread %s takes %g s of %g", th.ID, whole, outer)
		}
	}
	return p
}

func TestManyThreadsLastAsLongAsTheCommand(t *testing.T) {
	for name, arguments := range map[string]string{"brief": "60 60 0.01", "crowded": "20 20 0.03", "in turn": "20 2 0.03", "below a tick": "600 2 0.001"} {
		t.Run(name, func(t *testing.T) {
			newSite(t).timed(shapes(t)+" threads "+arguments).atLeast("worker => work$", 0.4)
		})
	}
}

func TestShortProcessesAreMergedByProgram(t *testing.T) {
	s := newSite(t)
	p := s.timed(strings.ReplaceAll("S work 0.5; S work 0.15; for i in {1..100}; do S work 0.006; done", "S", shapes(t)))
	var sum float64
	for _, th := range p.Threads() {
		if seconds, _ := p.Inclusive(th.ID, "work", "TIME"); th.Metadata[wellknown.MergedProcessesKey] != "" {
			sum += seconds
		}
	}
	if sum < 0.4 || len(p.Threads()) > 6 {
		t.Errorf("the merged processes have %g s, and there are %d threads", sum, len(p.Threads()))
	}
}

func TestTheLedgersOfShortProcessesDoNotPileUp(t *testing.T) {
	s := newSite(t)
	const count = 300
	loop := fmt.Sprintf("for i in {1..%d}; do %s work 0.007; done; echo ready; read; true", count, shapes(t))
	j := s.start("stint", "run", "-o", "out", "--", "bash", "-c", loop).ready()
	s.eventually("most ledgers are merged", func() bool {
		ledgers, _ := filepath.Glob(filepath.Join(s.local, "*", "*"+ledger.Extension))
		return len(ledgers) < count/2
	})
	j.finish().expect(0)
	p := s.open("out").complete()
	p.atLeast("work$", 1.5)
	th := p.Threads()[slices.IndexFunc(p.Threads(), func(th *trial.Thread) bool { return cmp.Or(th.Metadata["Program"], p.Metadata["Program"]) == "shapes" })]
	if got := number(t, cmp.Or(th.Metadata[wellknown.MergedProcessesKey], p.Metadata[wellknown.MergedProcessesKey])); got > count || got < 0.9*count {
		t.Errorf("%g processes are merged, of %d", got, count)
	}
}

func TestAStoppedServerHasFinished(t *testing.T) {
	s := newSite(t)
	s.env = append(s.env, "SLURM_JOB_ID=", "PBS_JOBID=", "LSB_JOBID=", "JOB_ID=", "FLUX_JOB_ID=")
	stop := func(folder, mode string) profile {
		j := s.start("stint", "run", "-o", folder, "--", shapes(t), mode).ready()
		j.signalStint(syscall.SIGTERM)
		j.wait()
		return s.open(folder)
	}
	p := stop("server", "serve").complete().quiet().addsUp()
	whole, _ := p.Inclusive(trial.ThreadID{}, "shapes", "TIME")
	if share := p.seconds("parse$") / whole; math.Abs(share-0.6) > 0.2 || p.summary().Total < 1.8+whole/2 {
		t.Errorf("parse has %.2f of %g s, in a run of %g s", share, whole, p.summary().Total)
	}
	stop("hung", "hang").halted(0, "killed by SIGTERM")
	s.env = append(s.env, "SLURM_JOB_ID=7")
	stop("timed-out", "serve").halted(0, "killed by SIGTERM")
}
