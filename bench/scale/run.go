//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/record/ledger"
)

// The root has 99 stages of 100 callees each, which makes 10,000 call paths. A rank
// visits up to 200, and no two ranks the same, so a reader gains nothing from their likeness.
const (
	stages, callees           = 99, 100
	stagesARank, calleesARank = 10, 19
	ranksAHost                = 128
)

// writeRun writes the folder that a job leaves.
func writeRun(folder string, ranks int) {
	ledgerOf := generated(ranks)
	if *copyOf != "" {
		ledgerOf = copiesOf(*copyOf, ranks)
	}
	draft := folder + ".draft"
	measure.Check(os.MkdirAll(draft, 0o777))
	job := run.Description{ID: "scale", Command: []string{"srun", "large"}, Started: time.Now()}
	parallel.Do((ranks+ranksAHost-1)/ranksAHost, func(node int) {
		host := fmt.Sprintf("node%04d", node)
		var ledgers []ledger.Image
		for rank := node * ranksAHost; rank < min((node+1)*ranksAHost, ranks); rank++ {
			ledgers = append(ledgers, ledgerOf(rank, host))
		}
		measure.Check(run.WriteNode(draft, job, host, ledgers))
	})
	measure.Check(os.Rename(draft, folder))
}

// generated returns the ledgers of single-threaded ranks. One is slow, and the others wait.
func generated(ranks int) func(rank int, host string) ledger.Image {
	return func(rank int, host string) ledger.Image {
		p := newProcess(rank, host, rand.New(rand.NewPCG(1, uint64(rank))))
		p.work(rank == ranks*5/8)
		return p.Image()
	}
}

// A process records in a real ledger, but skips time instead of spending it.
type process struct {
	*ledger.Writer
	lane    ledger.Lane
	random  *rand.Rand
	timers  map[string]uint32
	paths   int
	skipped uint64 // ticks
}

func newProcess(rank int, host string, random *rand.Rand) *process {
	p := &process{Writer: measure.Must(ledger.NewWriter("", rank)), random: random, timers: map[string]uint32{}, paths: 1}
	measure.Check(p.SetAttribute(wellknown.ProgramKey, "large"))
	measure.Check(p.SetAttribute("Hostname", host))
	measure.Check(p.OpenMain(&p.lane))
	return p
}

func (p *process) work(slow bool) {
	const kernelTicks, waitTicks = 2e9, 1e10
	for _, stage := range p.random.Perm(stages)[:stagesARank] {
		p.call(fmt.Sprint("stage_", stage), "", func() {
			for _, kernel := range p.random.Perm(callees - 1)[:calleesARank-1] {
				p.call(fmt.Sprintf("kernel_%d_%d", stage, kernel), "", p.skip(kernelTicks))
			}
			wait := p.skip(waitTicks)
			if slow {
				wait()
				wait = p.skip(0)
			}
			p.call("MPI_Allreduce()", "MPI", wait)
		})
	}
}

func (p *process) skip(ticks float64) func() {
	return func() { p.skipped += uint64(ticks * (0.9 + 0.2*p.random.Float64())) }
}

func (p *process) call(name, group string, body func()) {
	if p.paths++; p.paths > *pathsARank {
		return
	}
	id, known := p.timers[name]
	if !known {
		id = uint32(len(p.timers) + 1)
		p.timers[name] = id
		measure.Check(p.NameTimer(id, name, group, false))
	}
	before := p.skipped
	measure.Check(p.lane.Start(id))
	body()
	p.lane.TryStop(id, ledger.Now()+p.skipped-before)
}
