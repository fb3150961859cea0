package cubepl

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stint/stint/trial"
)

// A job is the evaluation of one program for one column.
type job struct {
	*scope
	target  *target
	program *program
	view    trial.View
	kind    trial.Kind
	inputs  []*input // by reference

	uniform []trial.Row // by step of the plan: its value for every row
	fixed   []trial.ID  // if not nil, the rows of every thread
	zeros   bool        // all other rows are 0
}

func (s *scope) newJob(t *target, p *program, view trial.View, kind trial.Kind) *job {
	j := &job{scope: s, target: t, program: p, view: view, kind: kind}
	for _, ref := range p.references {
		j.inputs = append(j.inputs, s.newInput(ref, kind))
	}
	return j
}

// whole evaluates once, for the whole run.
func (j *job) whole() float64 {
	m := j.newMachine()
	m.ids = []trial.ID{trial.None}
	for slot, in := range j.inputs {
		if m.cells[slot] = []float64{0}; in.reach == thisCell || in.reach == allThreads {
			m.cells[slot][0] = in.whole()
		}
	}
	return j.program.run(m).number
}

// column evaluates for every thread, on all cores.
func (j *job) column() *trial.Column {
	j.prepare()
	threads := j.report.trial.Threads()
	rows := make([]trial.Row, len(threads))
	failures := make([]error, min(runtime.GOMAXPROCS(0), len(threads)))
	if j.program.root.has(stateful) {
		failures = failures[:min(1, len(failures))]
	}
	var next atomic.Int64
	var running sync.WaitGroup
	for i := range failures {
		running.Go(func() {
			defer next.Store(int64(len(threads))) // after a fault, the others stop too
			defer catch(&failures[i])
			w := j.newWorker()
			for at := next.Add(1) - 1; at < int64(len(threads)); at = next.Add(1) - 1 {
				rows[at] = w.row(selection{thread: threads[at]})
			}
		})
	}
	running.Wait()
	check(cmp.Or(failures...))
	column := &trial.Column{Zeros: j.zeros}
	for i, th := range threads {
		column.SetRow(th, rows[i])
	}
	j.addAggregates(column)
	return column
}

// prepare does the work that is the same for all threads, and decides which rows they get.
//
// A thread gets the rows for which it has some value that the formula reads.
// Where the source leaves out zeros, the other rows count too, and are evaluated
// unless they are sure to give 0.
func (j *job) prepare() {
	all, steps := j.report.world.rowsOf(j.view), j.program.plan.steps
	w := j.newWorker()
	w.bind(selection{blank: true}, all)
	j.uniform = make([]trial.Row, len(steps))
	for i, s := range steps {
		if s.kind == uniformStep {
			j.uniform[i] = trial.Row{IDs: all, Values: make([]float64, len(all))}
			w.eachLane(j.uniform[i].Values, s.evaluate)
		}
	}
	if slices.ContainsFunc(j.inputs, func(in *input) bool { return in.ofThread() && !in.in[j.view].column().Zeros }) {
		return
	}
	if j.program.root.has(byIdentity|stateful) || slices.ContainsFunc(w.evaluate(selection{blank: true}, all), notZero) {
		j.fixed = all
		return
	}
	j.zeros, j.fixed = true, j.unmasked(all)
}

func notZero(x float64) bool { return x != 0 }

func (in *input) ofThread() bool { return in.reach == thisCell || in.reach == thisLocation }

// unmasked returns the rows that a mask lets through, if they are few, and otherwise nil.
func (j *job) unmasked(all []trial.ID) []trial.ID {
	steps := j.program.plan.steps
	last := steps[len(steps)-1]
	if last.kind != rowStep || !last.masks || steps[last.operands[0]].kind != uniformStep ||
		last.op == opSelect && steps[last.operands[2]].kind != uniformStep {
		return nil
	}
	ids := []trial.ID{}
	for i, mask := range j.uniform[last.operands[0]].Values {
		if mask != 0 {
			ids = append(ids, all[i])
		}
	}
	if len(ids) > len(all)/4 {
		return nil
	}
	return ids
}

// A worker runs a plan for one thread after another.
type worker struct {
	*machine
	gathered [][]float64 // buffers, by reference
	buffers  [][]float64 // by step
	results  [][]float64 // by step
	lastIDs  []trial.ID  // those that the uniform results lie beside
}

func (j *job) newWorker() *worker {
	steps := len(j.program.plan.steps)
	return &worker{
		machine: j.newMachine(), gathered: make([][]float64, len(j.inputs)),
		buffers: make([][]float64, steps), results: make([][]float64, steps),
	}
}

// source returns the row that an input has for a selection, and what its other cells count as.
func (w *worker) source(in *input, of selection) (row trial.Row, missing float64) {
	table := in.in[w.view]
	switch {
	case in.reach == allThreads:
		of = selection{}
	case in.reach == thisLocation && of.thread == nil:
		return trial.Row{}, 0
	}
	return table.row(of), missingIn(table.column())
}

// bind lays the inputs' values beside some rows.
func (w *worker) bind(of selection, ids []trial.ID) {
	w.selection, w.ids = of, ids
	for slot, in := range w.inputs {
		if in.ofThread() || in.reach == allThreads {
			row, missing := w.source(in, of)
			w.cells[slot] = gather(row, ids, missing, &w.gathered[slot])
		}
	}
}

// row evaluates the formula for one selection.
func (w *worker) row(of selection) trial.Row {
	ids := w.fixed
	for _, in := range w.inputs {
		if w.fixed == nil && in.ofThread() {
			ids = union(ids, in.in[w.view].row(of).IDs)
		}
	}
	return present(ids, w.evaluate(of, ids))
}

// evaluate returns new values, beside the ids.
func (w *worker) evaluate(of selection, ids []trial.ID) []float64 {
	if len(ids) == 0 {
		return nil
	}
	w.bind(of, ids)
	steps, result := w.program.plan.steps, make([]float64, len(ids))
	last, sameRows := len(steps)-1, sameIDs(ids, w.lastIDs)
	for i := range steps {
		s := &steps[i]
		switch {
		case s.kind == uniformStep && sameRows:
		case s.kind == uniformStep:
			w.results[i] = gather(w.uniform[i], ids, absent, &w.buffers[i])
		case s.kind == cellStep:
			w.results[i] = w.cells[s.slot]
		case i == last:
			w.perform(s, result)
		default:
			w.results[i] = resize(&w.buffers[i], len(ids))
			w.perform(s, w.results[i])
		}
	}
	copy(result, w.results[last])
	w.lastIDs = ids
	return result
}

func (w *worker) perform(s *step, out []float64) {
	switch s.kind {
	case rowStep:
		operands := make([][]float64, len(s.operands))
		for i, operand := range s.operands {
			operands[i] = w.results[operand]
		}
		s.apply(out, operands)
	case threadStep:
		w.eachLane(out[:1], s.evaluate)
		for i := range out {
			out[i] = out[0]
		}
	default:
		w.eachLane(out, s.evaluate)
	}
}

// present makes a row of the values that are numbers. It takes over the values.
func present(ids []trial.ID, values []float64) trial.Row {
	odd := slices.IndexFunc(values, func(x float64) bool { return !(math.Abs(x) <= largest) })
	if odd < 0 {
		return trial.Row{IDs: ids, Values: values}
	}
	row := trial.Row{IDs: slices.Clone(ids[:odd]), Values: values[:odd]}
	for i, x := range values[odd:] {
		if !math.IsNaN(x) {
			row.IDs, row.Values = append(row.IDs, ids[odd+i]), append(row.Values, finite(x))
		}
	}
	return row
}
