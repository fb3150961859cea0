// Package breakdown attributes each thread's time to computing, communicating, waiting
// and I/O. Efficiencies and findings all start from that breakdown.
package breakdown

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/record/ledger"
	"github.com/stint/stint/trial"
)

// An Account is what one thread spent.
type Account struct {
	Thread *trial.Thread
	Whole  float64
	Spent  [activities]float64

	Window float64 // from the end of MPI_Init to MPI_Finalize
	InMPI  float64 // within the window

	// Worker marks a thread that OpenMP started. Between parallel regions TAU attributes
	// its time to the program, and Scalasca to what its master did; here it waits.
	Worker   bool
	InOpenMP float64
	waits    float64 // outside MPI
}

// Outside returns the time in the window that is not MPI's.
func (a *Account) Outside() float64 { return max(a.Window-a.InMPI, 0) }

// Useful is Outside, less the time spent waiting for other threads.
func (a *Account) Useful() float64 { return max(a.Outside()-a.waits, 0) }

// A Breakdown holds the accounts of a trial in one metric. It is for one goroutine.
type Breakdown struct {
	Trial   *trial.Trial
	Metric  *trial.Metric
	Classes []Class // by region

	Threads []*Account
	Teams   [][]*Account // each rank's threads
	Ranks   []*Account   // the thread that stands for each rank: its first that really uses MPI

	view      trial.View
	exclusive *trial.Column
	rows      []row
	programs  []trial.ID // the rows that stand for the whole program

	sums       []float64 // scratch for Attributed, by region
	attributed trial.Row
	spreads    []Spread
}

// A row says where the exclusive value of a region or a call path is attributed.
type row struct {
	region   trial.ID // its own, or the MPI, I/O or waiting call that it is a part of; None to leave it out
	parallel bool     // within an OpenMP construct
	filler   bool     // on a worker, it stands for the time between parallel regions
}

// Open makes the accounts.
func Open(t *trial.Trial, metric *trial.Metric) (*Breakdown, error) {
	b := &Breakdown{Trial: t, Metric: metric, Classes: make([]Class, t.Len(trial.Flat)), sums: make([]float64, t.Len(trial.Flat))}
	for id := range b.Classes {
		b.Classes[id] = Classify(t.Region(trial.ID(id)))
	}
	if t.Shape == trial.FullTree {
		b.view = trial.Tree
	}
	b.placeRows()
	inclusive, err := t.Values(b.view, trial.Inclusive, metric)
	if err != nil {
		return nil, err
	}
	if b.exclusive, err = t.Values(b.view, trial.Exclusive, metric); err != nil {
		return nil, err
	}
	for i, th := range t.Threads() {
		if i == 0 || th.ID.Node != b.Threads[i-1].Thread.ID.Node {
			b.Teams = append(b.Teams, nil)
		}
		a, team := b.account(th, inclusive.Row(th)), &b.Teams[len(b.Teams)-1]
		b.Threads, *team = append(b.Threads, a), append(*team, a)
	}
	for _, team := range b.Teams {
		b.Ranks = append(b.Ranks, leader(team))
	}
	return b, nil
}

func (b *Breakdown) placeRows() {
	t := b.Trial
	b.rows = make([]row, t.Len(b.view))
	hasProgram := false
	for id := range trial.ID(len(b.Classes)) {
		hasProgram = hasProgram || t.Region(id).Program
	}
	for id := range trial.ID(len(b.rows)) {
		region, outer := id, row{region: trial.None}
		if b.view == trial.Tree {
			path := t.Path(id)
			if region = path.Region; path.Parent != trial.None {
				outer = b.rows[path.Parent]
			} else if class := &b.Classes[region]; class.MPI && class.Call == "" {
				*class = Class{} // Score-P files the artificial root of an MPI program under MPI
			}
		}
		if t.Region(region).Program {
			b.programs = append(b.programs, id)
		}
		parallel := outer.parallel || b.Classes[region].OpenMP
		filler := !parallel && (t.Region(region).Program || !hasProgram && b.view == trial.Tree)
		switch {
		case t.Region(region).Repeats:
			region = trial.None
		case outer.region != trial.None && b.Classes[outer.region].Absorbs(b.Classes[region]):
			region = outer.region
		}
		b.rows[id] = row{region, parallel, filler}
	}
}

// Absorbs reports whether a callee's time is a part of this call. Tasks run
// within OpenMP's barriers, and MPI-IO within HDF5.
func (c Class) Absorbs(callee Class) bool {
	return c.MPI || c.Activity != Computing && !c.OpenMP && !callee.MPI
}

func (b *Breakdown) account(th *trial.Thread, inclusive trial.Row) *Account {
	exclusive := b.exclusive.Row(th)
	a := &Account{Thread: th, Whole: b.whole(exclusive, inclusive)}
	if th.ID.Thread != 0 {
		for i, id := range exclusive.IDs {
			region := b.rows[id].region
			a.Worker = a.Worker || region != trial.None && b.Classes[region].OpenMP && b.Classes[region].Useful() && exclusive.Values[i] > 0
		}
	}
	nested := 0.0 // in MPI_Init and MPI_Finalize, where there is no tree to tell
	for i, id := range exclusive.IDs {
		r, value := b.rows[id], exclusive.Values[i]
		if r.region == trial.None {
			continue
		}
		class := &b.Classes[r.region]
		if r.parallel {
			a.InOpenMP += value
		}
		switch {
		case a.idle(r), class.Activity == Waiting && !class.MPI:
			a.Spent[Waiting], a.waits = a.Spent[Waiting]+value, a.waits+value
			continue
		case class.Activity == Starting && b.view == trial.Flat:
			all, _ := inclusive.At(id)
			nested += max(all-value, 0)
		case class.MPI && class.Activity != Starting:
			a.InMPI += value
		}
		if class.Activity != Computing { // which is what remains
			a.Spent[class.Activity] += value
		}
	}
	a.moveToStart(nested)
	a.Spent[Computing] = max(a.Whole-a.Spent[Communicating]-a.Spent[Waiting]-a.Spent[InputOutput]-a.Spent[Starting], 0)
	a.Window = b.window(a)
	return a
}

func (a *Account) idle(r row) bool { return a.Worker && r.filler }

// moveToStart takes what MPI_Init and MPI_Finalize called to have been MPI.
func (a *Account) moveToStart(nested float64) {
	a.Spent[Starting] += nested
	a.InMPI = max(a.InMPI-nested, 0)
	for _, from := range []Activity{InputOutput, Communicating, Waiting} {
		moved := min(nested, a.Spent[from])
		a.Spent[from], nested = a.Spent[from]-moved, nested-moved
	}
}

// window uses the moments that a ledger keeps, else the whole run less the two calls.
func (b *Breakdown) window(a *Account) float64 {
	moment := func(key string) (float64, bool) {
		seconds, err := strconv.ParseFloat(cmp.Or(a.Thread.Metadata[key], b.Trial.Metadata[key]), 64)
		return seconds, err == nil && seconds >= 0 && !math.IsInf(seconds, 0)
	}
	if a.Spent[Starting] > 0 && b.Metric == b.Trial.TimeMetric() {
		if began, ok := moment(ledger.MPIBeganKey); ok {
			ended, ok := moment(ledger.MPIEndedKey)
			if !ok {
				ended = a.Whole
			}
			return min(max(ended-began, 0), a.Whole)
		}
	}
	return max(a.Whole-a.Spent[Starting], 0)
}

func leader(team []*Account) *Account {
	most := 0.0
	for _, a := range team {
		most = max(most, a.InMPI+a.Spent[Starting])
	}
	if i := slices.IndexFunc(team, func(a *Account) bool { return a.InMPI+a.Spent[Starting] >= most/2 }); i >= 0 {
		return team[i]
	}
	return team[0]
}

// Whole returns all that some threads have of a metric: the sum of the exclusive
// values, or the program's inclusive one if some are missing. Where the source
// has neither, the largest inclusive value stands in. It is 0 if there is none,
// and may be negative for a difference of two profiles.
func Whole(t *trial.Trial, view trial.View, exclusive, inclusive trial.Row) float64 {
	whole, _ := WholeAndBase(t, view, exclusive, inclusive)
	return whole
}

// WholeAndBase also returns what shares are taken of. That is the whole, unless gains and
// losses cancel in it: then it is the sum of both, as in pprof, so that a share keeps its sign.
func WholeAndBase(t *trial.Trial, view trial.View, exclusive, inclusive trial.Row) (whole, base float64) {
	regionOf := func(id trial.ID) *trial.Region {
		if view == trial.Tree {
			id = t.Path(id).Region
		}
		return t.Region(id)
	}
	var parts, magnitude, program, largest float64
	for i, id := range exclusive.IDs {
		if !regionOf(id).Repeats {
			parts, magnitude = parts+exclusive.Values[i], magnitude+math.Abs(exclusive.Values[i])
		}
	}
	for i, id := range inclusive.IDs {
		if region := regionOf(id); region.Program {
			program += inclusive.Values[i]
		} else if !region.Repeats && inclusive.Values[i] > largest {
			largest = inclusive.Values[i]
		}
	}
	if program <= 0 && magnitude > parts && counts(magnitude) {
		return parts, magnitude
	}
	if total := cmp.Or(max(parts, program), largest); counts(total) {
		return total, total
	}
	return 0, 0
}

// whole is Whole, which in the usual case needs no look at each cell's region.
func (b *Breakdown) whole(exclusive, inclusive trial.Row) float64 {
	var parts, program float64
	for i, id := range exclusive.IDs {
		if b.rows[id].region != trial.None {
			parts += exclusive.Values[i]
		}
	}
	for _, id := range b.programs {
		value, _ := inclusive.At(id)
		program += value
	}
	if total := max(parts, program); counts(total) {
		return total
	}
	return Whole(b.Trial, b.view, exclusive, inclusive)
}

func counts(value float64) bool { return value > 0 && value <= math.MaxFloat64 }

// AttributedTo returns what Attributed has for one region, on each of some threads.
func (b *Breakdown) AttributedTo(region trial.ID, accounts []*Account) []float64 {
	var ids []trial.ID
	for id, r := range b.rows {
		if r.region == region {
			ids = append(ids, trial.ID(id))
		}
	}
	values := make([]float64, len(accounts))
	for i, a := range accounts {
		exclusive := b.exclusive.Row(a.Thread)
		for _, id := range ids {
			if value, _ := exclusive.At(id); counts(value) && !a.idle(b.rows[id]) {
				values[i] += value
			}
		}
	}
	return values
}

// Attributed returns a thread's time by region, with all that an MPI or I/O call calls
// counted as that call. The ids are in no order, and the next call overwrites the row.
func (b *Breakdown) Attributed(a *Account) trial.Row {
	ids, values, rows, sums := b.attributed.IDs[:0], b.attributed.Values[:0], b.rows, b.sums
	exclusive := b.exclusive.Row(a.Thread)
	for i, id := range exclusive.IDs {
		if r, value := rows[id], exclusive.Values[i]; counts(value) && r.region != trial.None && !a.idle(r) {
			if sums[r.region] == 0 {
				ids = append(ids, r.region)
			}
			sums[r.region] += value
		}
	}
	for _, id := range ids {
		values, sums[id] = append(values, sums[id]), 0
	}
	b.attributed = trial.Row{IDs: ids, Values: values}
	return b.attributed
}

// Serial returns a thread's useful time outside OpenMP's constructs, by region.
// It needs a full tree.
func (b *Breakdown) Serial(a *Account, into []float64) {
	exclusive := b.exclusive.Row(a.Thread)
	for i, id := range exclusive.IDs {
		if r := b.rows[id]; r.region != trial.None && !r.parallel && b.Classes[r.region].Useful() {
			into[r.region] += exclusive.Values[i]
		}
	}
}
