package run

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/internal/formats/symtab"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/waits"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/record/ledger"
	"github.com/stint/stint/trial"
)

// A builder makes one trial of the parts of a job.
type builder struct {
	t *trial.Trial

	run   *Description
	job   int
	nodes map[string]*Header

	contexts map[int]int // how many each rank has so far
	size     int
	ranks    []int
	stale    []*Header // the nodes of which there is only a checkpoint
	sampled  bool

	command  *Process              // the stand-in of a `stint run` outside a launcher
	standIn  *Process              // the lowest rank's, else the command
	silent   []int                 // ranks that made no ledger
	halted   map[trial.Cause][]int // ranks by why they did not finish
	statuses map[int]string        // the exit status of each rank, or "" while unknown
	loners   int                   // the processes that were an MPI job of one rank
	largest  *Process              // by time, unless one with timers came first
	recorded bool                  // there is more than the wall time of stand-ins

	haltWarnings []string // those that repeat what the threads' halts say

	wall           time.Duration
	timedByCommand bool
	server         bool // the command was one, and ended as servers do

	cpu  map[processKey]time.Duration
	peak int64
	// These come from the stand-ins, and cover every process that was waited for.
	commandCPU, ranksCPU, measuredCPU time.Duration

	recording  recording
	samples    sampled.Summary
	bystanders int

	timers    ledger.TimerSet
	matching  ledger.Matching
	logs      ledger.Logs
	timelines ledger.Timelines
	host      string          // the node whose part is being added
	blocked   ledger.Blocked  // on the node that is being added
	machines  ledger.Machines // likewise
}

// A processKey is the same for the ledgers before and after an exec, across which CPU time runs on.
type processKey struct{ rank, pid int }

func newBuilder() *builder {
	return &builder{
		t: trial.New(), nodes: map[string]*Header{}, contexts: map[int]int{},
		halted: map[trial.Cause][]int{}, statuses: map[int]string{}, cpu: map[processKey]time.Duration{},
	}
}

// accept refuses a file that does not belong with those before it.
func (b *builder) accept(h *Header) error {
	if b.run == nil {
		b.run = &h.Run
	}
	b.job = cmp.Or(b.job, h.Job)
	switch {
	case h.Run.ID != b.run.ID:
		return errors.New("it is of another run than the files before it; open one run at a time")
	case h.isClaim():
	case h.Job != b.job:
		return fmt.Errorf("it is of the run's job %d, and the files before it of job %d; open one job at a time", h.Job, b.job)
	}
	return nil
}

func (b *builder) addPart(p *Part) {
	if p.isClaim() || b.nodes[p.Node] != nil { // a copy of a file counts once
		return
	}
	node := p.Header
	b.nodes[p.Node], b.host = &node, p.Node
	b.size, b.ranks = max(b.size, p.Size), append(b.ranks, p.Ranks...)
	if !p.Final && !p.fromSpool {
		b.stale = append(b.stale, &node)
	}
	for _, warning := range p.Warnings {
		b.t.Warn("%s", warning)
	}
	for _, cause := range p.Unreadable {
		b.incomplete("a ledger on %s is left out: %s", p.Host, cause)
	}
	b.noteWallTime(p)
	b.noteCPUTime(p)
	b.recording.add(p)
	if len(p.Processes) < p.Ledgers {
		b.sampled = true
		b.halted[trial.Cause{}] = append(b.halted[trial.Cause{}], p.Unfinished...)
		return
	}
	processes, aside := splitOffAside(slices.DeleteFunc(slices.Clone(p.Processes), Process.wasMissed))
	b.server, b.blocked, b.machines = isServer(p.Processes), ledger.Blocked{}, ledger.Machines{}
	for _, own := range p.Processes {
		if own.StandIn {
			b.blocked.Add(own.Image)
			b.machines.Add(own.Image, own.Process)
		}
	}
	processes = inContextOrder(b.condensed(processes))
	for own := range parallel.Ahead(processes, parallel.Many, b.prepare) {
		if b.server && !own.Running {
			own.Halt = trial.Cause{}
		}
		if own.Running {
			own.Halt = p.whyRunning(own.Halt)
		}
		b.recorded = b.recorded || own.Sampling.Busy > 0 || own.Sampling.Timed > longWait || own.Crashed || !own.StandIn && !own.Sampling.Only
		if own.StandIn {
			b.addOutsideSamples(own)
			b.addStandIn(p, own)
		} else if samples, found := aside[own.PID]; found && !own.Sampling.Only {
			b.addWithSamples(own, samples)
			delete(aside, own.PID)
		} else {
			b.addProcess(own)
		}
	}
}

// noteWallTime goes by the command outside the launcher, else by the longest rank's. Where no
// command was seen to its end, or it started several jobs, the processes of the job tell.
func (b *builder) noteWallTime(p *Part) {
	if b.timedByCommand {
		return
	}
	var measured []Process
	var longest time.Duration
	for _, own := range p.Processes {
		switch timed := own.StandIn && own.Attributes[ExitAttribute] != ""; {
		case own.StandIn && p.Jobs > 1:
		case timed && own.Node == NoRank:
			b.wall, b.timedByCommand = own.Sampling.Life, true
			return
		case timed:
			longest = max(longest, own.Sampling.Life)
		case p.Jobs <= 1 || own.Attributes[JobAttribute] != "":
			measured = append(measured, own)
		}
	}
	b.wall = max(b.wall, longest, spanOf(measured))
}

// noteCPUTime adds up what the commands took, and how much of that is in some ledger.
func (b *builder) noteCPUTime(p *Part) {
	for _, own := range p.Processes {
		switch {
		case p.Jobs > 1 || p.Outlived:
		case own.StandIn && own.Node == NoRank:
			b.commandCPU, b.measuredCPU = own.Usage.CPU, b.measuredCPU+own.Sampling.CPU
		case own.StandIn:
			b.ranksCPU += own.Usage.CPU
		case own.Sampling.Only && own.Attributes[ledger.OutsideAttribute] == "": // its usage may include its children's
			b.measuredCPU += own.Sampling.CPU
		default:
			b.measuredCPU += max(own.Usage.CPU, own.Sampling.CPU)
		}
	}
}

// isServer believes `stint run`, unless there is an MPI process, whose library listens too.
func isServer(processes []Process) bool {
	return slices.ContainsFunc(processes, func(p Process) bool { return p.Attributes[ServerAttribute] != "" }) &&
		!slices.ContainsFunc(processes, func(p Process) bool { return !p.StandIn && p.Ranks > 0 })
}

// inContextOrder takes processes in order of start, moves each rank's first MPI
// Process to the front, and to the end those with only samples, then the stand-ins.
func inContextOrder(processes []Process) []Process {
	var mpi, others, onlySampled, standIns []Process
	hasMPI := map[int]bool{}
	for _, p := range processes {
		switch {
		case p.StandIn:
			standIns = append(standIns, p)
		case p.Sampling.Only:
			onlySampled = append(onlySampled, p)
		case p.Ranks > 0 && !p.Forked && !hasMPI[p.Node]:
			mpi, hasMPI[p.Node] = append(mpi, p), true
		default:
			others = append(others, p)
		}
	}
	return slices.Concat(mpi, others, onlySampled, standIns)
}

// whyRunning says what it means that a process had not ended when the part was made.
func (p *Part) whyRunning(own trial.Cause) trial.Cause {
	switch {
	case p.fromSpool:
		return own
	case p.Final:
		return trial.Cause{Kind: trial.Outlived}
	}
	return trial.Cause{Kind: trial.Checkpointed}
}

// prepare does what needs no trial, so any number of goroutines may call it.
func (b *builder) prepare(p Process) Process {
	if p.prepared == nil {
		p.prepared = p.Image.Prepare(&b.timers)
	}
	return p
}

func (b *builder) addProcess(p Process) {
	rank := max(p.Node, 0)
	context := b.contexts[rank]
	b.contexts[rank]++
	key := processKey{rank, cmp.Or(p.PID, -1-context)} // merged processes have no id
	b.cpu[key], b.peak = max(b.cpu[key], p.Usage.CPU), max(b.peak, p.Usage.Peak)
	if p.Ranks == 1 && !p.StandIn {
		b.loners++
	}
	if b.largest == nil || b.largest.Sampling.Only && p.Sampling.Busy > b.largest.Sampling.Busy {
		b.largest = &p
	}
	b.prepare(p).prepared.AddTo(b.t, ledger.Placement{
		Node: rank, Context: context, Halt: p.Halt, Server: b.server && !p.Running, Sampled: &b.samples,
		Matching: &b.matching, Logs: &b.logs, Timelines: &b.timelines, Host: b.host, Blocked: b.blocked, Demangle: symtab.Demangle,
		Machine: cmp.Or(b.machines[p.Node], b.machines[NoRank]),
	})
	first := b.t.AddThread(trial.ThreadID{Node: rank, Context: context})
	// These are for the reader alone.
	for _, key := range []string{JobAttribute, ExitAttribute, WhyNoMPIAttribute, UsesMPIAttribute, PreloadAttribute, ServerAttribute, ReplacesAttribute, ledger.OutsideAttribute} {
		delete(first.Metadata, key)
	}
	if p.Halted() && p.Node != NoRank {
		b.halted[p.Halt] = append(b.halted[p.Halt], rank)
	}
}

// addStandIn shows a rank's stand-in only if the rank has nothing better.
func (b *builder) addStandIn(in *Part, p Process) {
	if in.Job < in.Jobs {
		p.Halt = trial.Cause{} // whatever became of the command, it got past this job
	}
	if b.standIn == nil || uint(p.Node) < uint(b.standIn.Node) {
		b.standIn = &p
	}
	b.statuses[p.Node] = p.Attributes[ExitAttribute]
	switch {
	case p.Node == NoRank:
		b.command = &p
	case b.contexts[p.Node] == 0:
		if p.Sampling.Busy == 0 {
			b.silent = append(b.silent, p.Node)
		}
		b.addProcess(p)
	case p.Halted() && !b.hasHalted(p.Node):
		b.halted[p.Halt] = append(b.halted[p.Halt], p.Node)
	}
}

func (b *builder) hasHalted(rank int) bool {
	for context := range b.contexts[rank] {
		if b.t.Thread(trial.ThreadID{Node: rank, Context: context}).Halt != nil {
			return true
		}
	}
	return false
}

// conclude adds what only all the parts together can tell.
func (b *builder) conclude() {
	b.ranks = sortedSet(b.ranks)
	switch {
	case len(b.contexts) > 0:
	case b.command != nil:
		b.addProcess(*b.command)
	default:
		b.t.AddThread(trial.ThreadID{})
		b.incomplete("no node has written its part of the run")
	}
	if b.largest != nil {
		b.t.Name = b.largest.Attributes[wellknown.ProgramKey]
	}
	b.samples.Store(b.t)
	logs := b.logs.Threads() // first, as reading them looks at the threads
	b.logs = ledger.Logs{}
	b.matching.Finish()
	classify.Trial(b.t)
	b.replay(logs)
	b.timelines.Store(b.t)
	b.warnOfHalts()
	b.warnOfGaps()
	b.warnOfLoners()
	b.warnOfSilence()
	b.describeSpan()
	b.describe()
}

// replay needs every rank, since one that is missing may be what the others wait for.
func (b *builder) replay(logs []*waits.Thread) {
	logged := map[int]bool{}
	for _, log := range logs {
		logged[log.ID.Node] = true
	}
	if len(logged) < max(b.size, 2) {
		return
	}
	if err := waits.Store(b.t, logs); err != nil {
		b.t.Warn("%v", err)
	}
}

// exitStatus is the command's or, inside a launcher, that of the lowest rank that failed.
func (b *builder) exitStatus() string {
	if b.command != nil || len(b.statuses) == 0 {
		return b.statuses[NoRank]
	}
	status := "0"
	for _, rank := range slices.Sorted(maps.Keys(b.statuses)) {
		if own := b.statuses[rank]; own == "" {
			status = ""
		} else if own != "0" {
			return own
		}
	}
	return status
}
