package pprof

import (
	"cmp"
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/stacks"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Writer writes pprof's protobuf. Each metric is a sample type, as are the call
// counts, and each thread is a value of the label "thread".
var Writer = formats.Writer{
	Name:      "pprof",
	Title:     "protobuf, for go tool pprof and speedscope",
	Extension: ".pb.gz",
	Foreign:   true,
	File:      write,
}

// maxSamples is where threads are added up instead: pprof holds every sample in memory.
const maxSamples = 2_000_000

var unitNames = map[trial.Unit]string{trial.Seconds: "nanoseconds", trial.Bytes: "bytes"}

func write(w io.Writer, t *trial.Trial, metrics []*trial.Metric) ([]string, error) {
	s, err := stacks.Of(t, metrics)
	if err != nil {
		return nil, err
	}
	e := &encoder{trial: t, stacks: s, mappings: map[string]*profile.Mapping{}, traces: map[trial.ID][]*profile.Location{}}
	if err := e.addSampleTypes(); err != nil {
		return nil, err
	}
	e.addLocations()
	e.addThreads()
	if e.rounded {
		s.Drop("fractions are rounded, since pprof's values are whole numbers")
	}
	if len(t.Metadata) > 0 {
		s.Drop("metadata is left out")
	}
	return s.Dropped, e.profile.Write(w)
}

type encoder struct {
	trial   *trial.Trial
	stacks  *stacks.Stacks
	profile profile.Profile
	weights []stacks.Weights // beside the sample types
	rounded bool

	mappings map[string]*profile.Mapping
	traces   map[trial.ID][]*profile.Location // by stack, shared by the threads
}

func (e *encoder) addSampleTypes() error {
	calls, err := e.stacks.Calls()
	if err != nil {
		return err
	}
	all := e.stacks.Weights
	if !calls.Empty() && e.trial.Metric("calls") == nil {
		all = append(all, stacks.Weights{Metric: &trial.Metric{Name: "calls"}, Column: calls})
	}
	for _, weights := range all {
		if !e.fits(weights) {
			e.stacks.Drop("the metric %s is left out, since its values are too large for pprof", weights.Metric.Name)
			continue
		}
		e.weights = append(e.weights, weights)
		e.profile.SampleType = append(e.profile.SampleType,
			&profile.ValueType{Type: weights.Metric.Name, Unit: cmp.Or(unitNames[weights.Metric.Unit], "count")})
		if len(e.weights) == 1 || weights.Metric == e.trial.DefaultMetric() {
			e.profile.DefaultSampleType = weights.Metric.Name
		}
	}
	if len(e.weights) == 0 {
		return errors.New("the values are too large for pprof, which adds them up in 64 bits")
	}
	return nil
}

// fits reports whether any sum of the weights is an int64.
func (e *encoder) fits(weights stacks.Weights) bool {
	total := 0.0
	for _, th := range e.trial.Threads() {
		for _, value := range weights.Column.Row(th).Values {
			total += math.Abs(weights.Weight(value))
		}
	}
	return total < math.MaxInt64
}

// addLocations makes one location and one function of each region. With no
// system name, pprof shows the name as it is instead of demangling it.
func (e *encoder) addLocations() {
	for id := range trial.ID(e.trial.Len(trial.Flat)) {
		region, number := e.trial.Region(id), uint64(id)+1
		mapping := e.mappings[region.Module]
		if mapping == nil {
			// These flags keep pprof from looking for the file to add names.
			mapping = &profile.Mapping{ID: uint64(len(e.mappings)) + 1, File: region.Module, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}
			e.mappings[region.Module], e.profile.Mapping = mapping, append(e.profile.Mapping, mapping)
		}
		function := &profile.Function{ID: number, Name: region.Name, Filename: region.File, StartLine: int64(region.Line)}
		e.profile.Function = append(e.profile.Function, function)
		e.profile.Location = append(e.profile.Location,
			&profile.Location{ID: number, Mapping: mapping, Line: []profile.Line{{Function: function, Line: function.StartLine}}})
	}
	// pprof takes the first mapping for the program.
	all, program := e.profile.Mapping, e.trial.Metadata[wellknown.ProgramKey]
	if at := slices.IndexFunc(all, func(m *profile.Mapping) bool { return filepath.Base(m.File) == program }); at > 0 {
		all[0], all[at] = all[at], all[0]
	}
}

func (e *encoder) addThreads() {
	threads, samples := e.trial.Threads(), 0
	for _, th := range threads {
		longest := 0
		for _, weights := range e.weights {
			longest = max(longest, len(weights.Column.Row(th).IDs))
		}
		samples += longest
	}
	if len(threads) > 1 && samples > maxSamples {
		e.stacks.Drop("the %d threads are added up, since pprof would be slow with %d samples", len(threads), samples)
		e.addSamples((*trial.Column).Total, nil)
		return
	}
	for _, th := range threads {
		e.addSamples(func(c *trial.Column) trial.Row { return c.Row(th) }, map[string][]string{"thread": {th.ID.String()}})
	}
}

func (e *encoder) addSamples(rowOf func(*trial.Column) trial.Row, label map[string][]string) {
	samples := map[trial.ID]*profile.Sample{}
	for k, weights := range e.weights {
		row := rowOf(weights.Column)
		for i, stack := range row.IDs {
			exact := weights.Weight(row.Values[i])
			whole := math.Round(exact)
			e.rounded = e.rounded || whole != exact
			if whole == 0 || len(e.trace(stack)) == 0 {
				continue
			}
			if samples[stack] == nil {
				samples[stack] = &profile.Sample{Location: e.trace(stack), Value: make([]int64, len(e.weights)), Label: label}
				e.profile.Sample = append(e.profile.Sample, samples[stack])
			}
			samples[stack].Value[k] = int64(whole)
		}
	}
}

func (e *encoder) trace(stack trial.ID) []*profile.Location {
	trace, known := e.traces[stack]
	if !known {
		for _, region := range e.stacks.Frames(nil, stack) {
			trace = append(trace, e.profile.Location[region])
		}
		e.traces[stack] = slices.Clip(trace)
	}
	return trace
}
