package cubepl

import (
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

// A selection is the threads that a formula is evaluated for.
type selection struct {
	thread *trial.Thread // nil for several together
	some   *subset       // nil if those are all
	mean   int           // if not 0, together means their mean, and there are this many
	blank  bool          // a thread that has no values
}

// A subset keeps what its threads have together, for the one goroutine that evaluates for it.
type subset struct {
	*aggregate.Set
	mode     aggregate.Mode
	combined map[*trial.Column]trial.Row
}

func selectionOf(set *aggregate.Set, mode aggregate.Mode) selection {
	of := selection{some: &subset{set, mode, map[*trial.Column]trial.Row{}}}
	if mode == aggregate.Mean {
		of.mean = len(set.Threads())
	}
	return of
}

// combine returns what the selection's several threads have together.
func (of selection) combine(view trial.View, column *trial.Column) trial.Row {
	switch {
	case of.some != nil:
		row, known := of.some.combined[column]
		if !known {
			var ok bool
			if row, ok = of.some.TryCombine(view, column, of.some.mode); !ok {
				failf("it needs a metric whose values are stored only for single threads and for all")
			}
			of.some.combined[column] = row
		}
		return row
	case of.mean > 0:
		return column.Mean(of.mean)
	}
	return column.Total()
}

// A machine is one goroutine's state while it runs a program.
type machine struct {
	*job
	selection
	*budget

	ids   []trial.ID  // the rows being evaluated; None stands for the whole run
	lane  int         // the present one among them
	cells [][]float64 // by reference, beside ids

	arrays    []*array // by variable
	locals    []*array
	arguments [2]float64
	matched   map[matchKey]bool
}

// newMachine gives a formula its own copy of each global variable that it sets.
// Only init programs change what other metrics see.
func (j *job) newMachine() *machine {
	m := &machine{job: j, budget: &budget{steps: maxSteps}, cells: make([][]float64, len(j.inputs))}
	for _, v := range j.program.variables {
		a := v.shared
		if a == nil {
			a = &array{}
			m.locals = append(m.locals, a)
		} else if v.written && j.program.part != initPart {
			a = a.clone()
		}
		m.arrays = append(m.arrays, a)
	}
	return m
}

func (m *machine) spend(steps int64) {
	if m.steps -= steps; m.steps < 0 {
		m.exhausted()
	}
}

func (m *machine) exhausted() {
	failf("the %s program is over the limit of %d million steps; does a loop never end?", m.program.part, maxSteps/1_000_000)
}

// eachLane evaluates for each row.
func (m *machine) eachLane(out []float64, evaluate evaluation) {
	for m.lane = range out {
		m.refill()
		out[m.lane] = evaluate(m).number
	}
}

func (m *machine) refill() { m.steps = min(m.steps+stepsPerCell, maxSteps) }

func (m *machine) unsetLocals() {
	for _, a := range m.locals {
		m.budget.cells -= a.weight()
		a.reset()
	}
}

func (m *machine) store(v value) value {
	if !v.isText {
		return v
	}
	m.spend(textSteps * textSteps)
	return stored(v)
}

func (m *machine) assign(slot int, at float64, v value) {
	a, i := m.arrays[slot], index(at)
	if i < 0 && !(at > 0) {
		failf("${%s} has no cell %v", m.program.variables[slot].name, at)
	}
	growth := max(i+1-len(a.numbers), 0)
	if v.isText {
		growth += textWeight * max(i+1-len(a.texts), 0)
	}
	if m.budget.cells += growth; i < 0 || m.budget.cells > maxCells {
		failf("setting ${%s}[%.0f] is over the limit of %d cells in all arrays", m.program.variables[slot].name, at, maxCells)
	}
	m.spend(int64(growth))
	a.set(i, v)
}

// atPath is metric::call:: for the present threads, or in a prederived metric for all.
func (m *machine) atPath(slot int, path float64) float64 {
	view, id, found := m.report.world.rowOfPath(index(path))
	if !found {
		return 0
	}
	selected := selection{}
	if m.target.kind == Postderived {
		selected = m.selection
	}
	return m.inputs[slot].in[view].at(selected, id)
}

// atElement is metric::call:: for an element of the system tree.
func (m *machine) atElement(slot int, path, sysID float64) float64 {
	in := m.inputs[slot]
	view, id, found := m.report.world.rowOfPath(index(path))
	threads, isLocation := m.report.world.threadsOf(index(sysID))
	if !found || len(threads) == 0 || in.reach == anyLocation && !isLocation {
		return 0
	}
	m.spend(textSteps * int64(len(threads)))
	return in.in[view].over(threads, id)
}
