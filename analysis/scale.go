package analysis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/trial"
)

// ScaleOptions are the choices of [Scale].
type ScaleOptions struct {
	Metric string
	// Parameters are one or two of: p, the number of ranks; threads; a key of the metadata,
	// such as a tag; or a word that has a number after it in the trials' names, as size in
	// "lulesh.p27.size30". By default they are p, and whatever else varies.
	Parameters []string
	// Kind is strong if the runs share one problem, and weak if it grows with the
	// processors. By default the runs' total work decides.
	Kind string
}

// Scaling says how a program behaves as its parameters grow.
type Scaling struct {
	Metric     string     `json:"metric"`
	Unit       trial.Unit `json:"unit"`
	Values     string     `json:"values"` // of the models: exclusive, or inclusive if a run has no others
	Parameters []string   `json:"parameters"`
	Kind       string     `json:"kind,omitempty"` // strong or weak; empty if the processors do not vary
	Points     []Point    `json:"points"`
	Models     []Model    `json:"models"` // the largest at the last point first
	Missing    []string   `json:"missing"`
}

// A Point is the mean of the runs that have the same parameters.
type Point struct {
	At         []float64 `json:"at"` // in the order of the Parameters
	Runs       int       `json:"runs"`
	Processors int       `json:"processors"` // ranks or, where those do not vary, threads
	// Total is the time between MPI's start and end, the command's wall time, the longest thread's, or all of another metric.
	Total      float64         `json:"total"`
	Efficiency *Efficiency     `json:"efficiency,omitempty"`
	Scaling    *ScalingFactors `json:"scaling,omitempty"`
}

// ScalingFactors compare a point with the one that has the fewest processors and
// is otherwise the same. Those from Computation on are POP's, and need MPI.
type ScalingFactors struct {
	Speedup    float64 `json:"speedup"`    // under weak scaling, of the work done in a second
	Efficiency float64 `json:"efficiency"` // Speedup / the growth in processors

	Computation  *float64 `json:"computation,omitempty"` // useful time for a unit of work, before / now
	Global       *float64 `json:"global,omitempty"`      // Computation × parallel efficiency
	Instructions *float64 `json:"instructions,omitempty"`
	IPC          *float64 `json:"ipc,omitempty"`
	Frequency    *float64 `json:"frequency,omitempty"` // the product of these three is Computation
}

// Scale examines a series of runs. Those with the same parameters are repetitions.
// One that did not finish is left out.
func Scale(runs []*trial.Trial, o ScaleOptions) (*Scaling, error) {
	if !slices.Contains([]string{"", "strong", "weak"}, o.Kind) {
		return nil, fmt.Errorf("scaling is strong or weak, not %q", o.Kind)
	}
	runs, unfinished := finished(runs)
	if len(runs) < 2 && len(unfinished) > 0 {
		return nil, errors.New("scaling needs finished runs at several sizes. " + strings.Join(unfinished, " "))
	}
	b, err := newBasis(runs, o.Metric)
	if err != nil {
		return nil, err
	}
	if len(runs) == 1 {
		return nil, errors.New("scaling needs runs at several sizes, and there is only one run")
	}
	names, places, err := placeRuns(runs, o.Parameters)
	if err != nil {
		return nil, err
	}
	table, err := tabulate(b)
	if err != nil {
		return nil, err
	}
	s := &Scaling{Metric: b.metrics[0].Name, Unit: b.metrics[0].Unit, Values: b.kind.String(), Parameters: names, Models: []Model{}, Missing: append(b.notes, unfinished...)}
	repeats := s.addPoints(runs, places)
	work := make([]workload, len(s.Points))
	for i := range s.Points {
		if work[i], err = s.Points[i].measure(table, repeats[i]); err != nil {
			return nil, err
		}
	}
	s.compare(work, o.Kind, b.metrics[0] == timeBy(runs[0], b.quantity(0).clock))
	if slices.ContainsFunc(s.Points, func(p Point) bool { return p.Efficiency != nil }) { // their totals start after MPI_Init
		if err := table.separateStartup(); err != nil {
			return nil, err
		}
	}
	s.addModels(table, repeats)
	return s, nil
}

// addPoints returns the runs of each point. The first parameter varies fastest.
func (s *Scaling) addPoints(runs []*trial.Trial, places [][]float64) (repeats [][]int) {
	order := make([]int, len(runs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		if c := slices.Compare(places[a][1:], places[b][1:]); c != 0 {
			return c
		}
		return slices.Compare(places[a], places[b])
	})
	processors := headline.Ranks
	if !slices.ContainsFunc(runs, func(t *trial.Trial) bool { return headline.Ranks(t) != headline.Ranks(runs[0]) }) && slices.Contains(s.Parameters, threadsParameter) {
		processors = func(t *trial.Trial) int { return len(t.Threads()) }
	}
	for _, run := range order {
		if last := len(s.Points) - 1; last < 0 || !slices.Equal(s.Points[last].At, places[run]) {
			s.Points, repeats = append(s.Points, Point{At: places[run], Processors: processors(runs[run])}), append(repeats, nil)
		}
		s.Points[len(repeats)-1].Runs++
		repeats[len(repeats)-1] = append(repeats[len(repeats)-1], run)
	}
	return repeats
}

// A workload is what a processor does outside MPI, on average. A counter that was not measured is 0.
type workload struct {
	seconds, instructions, cycles float64
	useful                        float64 // the seconds of one of its threads, less their waiting for each other
}

func (p *Point) measure(table *series, runs []int) (work workload, err error) {
	n := float64(len(runs))
	var times breakdown.Times
	inMPI := true
	for _, run := range runs {
		t := table.trials[run]
		if table.metrics[run] != t.TimeMetric() {
			p.Total, inMPI = p.Total+table.totals[run]/n, false
			continue
		}
		b, err := breakdown.Open(t, table.metrics[run])
		if err != nil {
			return work, err
		}
		own, onCore := b.Times(), b.TimesOnCore()
		if e, _ := efficiency(b); e == nil {
			own, inMPI = breakdown.Times{Runtime: table.totals[run], MeanOutside: table.wholes[run]}, false
		}
		times.MeanOutside, times.MaxOutside = times.MeanOutside+onCore.MeanOutside/n, times.MaxOutside+onCore.MaxOutside/n
		times.Runtime += onCore.Runtime / n
		p.Total, work.seconds = p.Total+own.Runtime/n, work.seconds+own.MeanOutside/n
		useful := own.MeanOutside
		if len(b.Threads) > len(b.Ranks) && !b.OnlyMPI() {
			useful = b.Times().MeanUseful
		}
		work.useful += useful / n
		for counter, sum := range map[trial.Counter]*float64{trial.Instructions: &work.instructions, trial.Cycles: &work.cycles} {
			if metric := t.CounterMetric(counter); metric != nil {
				if b, err = breakdown.Open(t, metric); err != nil {
					return work, err
				}
				*sum += b.Times().MeanOutside / n
			}
		}
	}
	if inMPI {
		p.Efficiency = newEfficiency(times, p.Total)
	}
	return work, nil
}

// reference returns the point with the fewest processors among those that differ
// from this one only in parameters that follow the processors.
func (s *Scaling) reference(p Point) int {
	follows := func(parameter int) bool {
		return !slices.ContainsFunc(s.Points, func(a Point) bool {
			return slices.ContainsFunc(s.Points, func(b Point) bool { return a.Processors == b.Processors && a.At[parameter] != b.At[parameter] })
		})
	}
	var fixed []int
	for parameter := range s.Parameters {
		if !follows(parameter) {
			fixed = append(fixed, parameter)
		}
	}
	best := -1
	for i, q := range s.Points {
		if !slices.ContainsFunc(fixed, func(parameter int) bool { return q.At[parameter] != p.At[parameter] }) && (best < 0 || q.Processors < s.Points[best].Processors) {
			best = i
		}
	}
	return best
}

func (s *Scaling) compare(work []workload, kind string, timed bool) {
	references, evidence, span := make([]int, len(s.Points)), 0.0, 0.0
	for i, p := range s.Points {
		references[i] = s.reference(p)
		growth := math.Log(float64(p.Processors) / float64(s.Points[references[i]].Processors))
		if shrinking := math.Log(work[references[i]].useful / work[i].useful); finite(shrinking) {
			evidence, span = evidence+shrinking*growth, span+growth*growth
		}
	}
	switch {
	case !slices.ContainsFunc(s.Points, func(p Point) bool { return p.Processors != s.Points[0].Processors }):
		s.Missing = append(s.Missing, "No speed-up: all runs have as many processors.")
		return
	case !timed || span == 0:
		s.Kind = kind
		s.Missing = append(s.Missing, "No speed-up: that needs times of runs that differ only in their processors.")
		return
	case kind != "":
		s.Kind = kind
	case evidence/span > 0.1: // under weak scaling a processor's work never shrinks, so this only allows for noise
		s.Kind = "strong"
	default:
		s.Kind = "weak"
	}
	for i := range s.Points {
		s.Points[i].compare(s.Points[references[i]], work[i], work[references[i]], s.Kind)
	}
	if slices.ContainsFunc(s.Points, func(p Point) bool { return p.Efficiency == nil }) {
		s.Missing = append(s.Missing, "No POP factors for runs in which MPI and the time between its calls were not both timed.")
	}
}

func (p *Point) compare(reference Point, work, referenceWork workload, kind string) {
	growth := float64(p.Processors) / float64(reference.Processors)
	share := 1.0 // of the reference's work, for one processor
	if kind == "strong" {
		share = 1 / growth
	}
	efficiency := share * reference.Total / p.Total
	if !finite(efficiency) {
		return
	}
	f := &ScalingFactors{Speedup: efficiency * growth, Efficiency: efficiency}
	if p.Scaling = f; p.Efficiency == nil {
		return
	}
	computation := share * referenceWork.seconds / work.seconds
	f.Computation, f.Global = number(computation), number(computation*p.Efficiency.Parallel)
	if work.instructions > 0 && work.cycles > 0 && referenceWork.instructions > 0 && referenceWork.cycles > 0 {
		f.Instructions = number(share * referenceWork.instructions / work.instructions)
		f.IPC = number(work.instructions / work.cycles / (referenceWork.instructions / referenceWork.cycles))
		f.Frequency = number(work.cycles / work.seconds / (referenceWork.cycles / referenceWork.seconds))
	}
}
