package pprof

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/symtab"
	"github.com/stint/stint/trial"
)

// maxSampleTypes bounds work that grows with their square.
const maxSampleTypes = 4096

// A scale converts from one of pprof's units.
type scale struct {
	unit       trial.Unit
	times, per float64 // apart, since 1e-9 is not exact
}

func (s scale) apply(value float64) float64 { return value * s.times / s.per }

var scales = func() map[string]scale {
	all := map[string]scale{}
	for names, s := range map[string]scale{
		"ns nanosecond nanoseconds":      {trial.Seconds, 1, 1e9},
		"us μs microsecond microseconds": {trial.Seconds, 1, 1e6},
		"ms millisecond milliseconds":    {trial.Seconds, 1, 1e3},
		"s sec second seconds":           {trial.Seconds, 1, 1},
		"mins minute minutes":            {trial.Seconds, 60, 1},
		"hrs hour hours":                 {trial.Seconds, 3600, 1},
		"day days":                       {trial.Seconds, 86400, 1},
		"b byte bytes":                   {trial.Bytes, 1, 1},
		"kb kilobyte kilobytes":          {trial.Bytes, 1 << 10, 1},
		"mb megabyte megabytes":          {trial.Bytes, 1 << 20, 1},
		"gb gigabyte gigabytes":          {trial.Bytes, 1 << 30, 1},
		"tb terabyte terabytes":          {trial.Bytes, 1 << 40, 1},
		"pb petabyte petabytes":          {trial.Bytes, 1 << 50, 1},
		"count samples objects":          {trial.Count, 1, 1},
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = s
		}
	}
	return all
}()

func scaleOf(unit string) scale { return cmp.Or(scales[strings.ToLower(unit)], scale{"", 1, 1}) }

// convert adds up samples that differ only in their labels, which are not threads.
func convert(t *trial.Trial, p *profile.Profile) error {
	switch n := len(p.SampleType); {
	case n == 0:
		return errors.New("the profile has no sample types")
	case n > maxSampleTypes:
		return fmt.Errorf("%d sample types are over the limit of %d", n, maxSampleTypes)
	}
	t.Shape = trial.FullTree
	describe(t, p)
	tree := tree{trial: t, frames: map[*profile.Location][]trial.ID{}, functions: map[*profile.Function]trial.ID{}}
	paths := make([]trial.ID, len(p.Sample))
	for i, sample := range p.Sample {
		paths[i] = tree.path(sample.Location)
	}
	th := t.AddThread(trial.ThreadID{})
	main := defaultType(p)
	for k, sampleType := range p.SampleType {
		sums := make([]float64, t.Len(trial.Tree))
		for i, sample := range p.Sample {
			sums[paths[i]] += float64(sample.Value[k])
		}
		scale := scaleOf(sampleType.Unit)
		column := t.Store(trial.Tree, trial.Exclusive, t.AddMetric(trial.Metric{
			Name: metricName(t, sampleType, k),
			Unit: scale.unit,
			Main: k == main,
		}))
		column.Zeros = true
		for path, sum := range sums {
			if sum != 0 {
				column.Add(th, trial.ID(path), scale.apply(sum))
			}
		}
	}
	if k := slices.Index(t.Metrics(), t.TimeMetric()); k >= 0 {
		addLines(t, th, p, paths, k)
	}
	return nil
}

// addLines gives the values of the sample type k, which is a time, to the innermost line of each sample.
func addLines(t *trial.Trial, th *trial.Thread, p *profile.Profile, paths []trial.ID, k int) {
	lines, scale := &trial.Lines{}, scaleOf(p.SampleType[k].Unit)
	known := false // a writer that knows only functions, as stint's does, names their first lines
	for i, sample := range p.Sample {
		if len(sample.Location) == 0 || len(sample.Location[0].Line) == 0 || sample.Value[k] == 0 {
			continue
		}
		if at := sample.Location[0].Line[0]; at.Function != nil && at.Line > 0 {
			line := trial.Line{Path: paths[i], Function: t.Region(t.Path(paths[i]).Region).Name, File: at.Function.Filename, Number: int(at.Line)}
			lines.Seconds.Add(th, lines.Add(line), scale.apply(float64(sample.Value[k])))
			known = known || at.Line != at.Function.StartLine
		}
	}
	if known {
		t.SetLines(func() (*trial.Lines, error) { return lines, nil })
	}
}

// defaultType returns the index of the sample type that pprof shows first: the named one, or else the last.
func defaultType(p *profile.Profile) int {
	for k, sampleType := range p.SampleType {
		if sampleType.Type == p.DefaultSampleType && sampleType.Type != "" {
			return k
		}
	}
	return len(p.SampleType) - 1
}

// metricName keeps apart the sample types that share a name, as in Java's profiles.
func metricName(t *trial.Trial, sampleType *profile.ValueType, index int) string {
	name := cmp.Or(sampleType.Type, "samples")
	if t.Metric(name) != nil {
		return fmt.Sprintf("%s (%d)", name, index+1)
	}
	return name
}

func describe(t *trial.Trial, p *profile.Profile) {
	set := func(key, value string, present bool) {
		if present && value != "" {
			t.Metadata[key] = value
		}
	}
	set("Start", time.Unix(0, p.TimeNanos).UTC().Format(time.RFC3339), p.TimeNanos != 0)
	set("Duration", time.Duration(p.DurationNanos).String(), p.DurationNanos != 0)
	set("Comments", strings.Join(p.Comments, "\n"), true)
	if p.PeriodType != nil {
		set("Period", fmt.Sprintf("%d %s", p.Period, p.PeriodType.Unit), p.Period != 0)
	}
	if len(p.Mapping) > 0 {
		set("Executable", p.Mapping[0].File, true)
		set("Build ID", p.Mapping[0].BuildID, true)
	}
}

type tree struct {
	trial     *trial.Trial
	frames    map[*profile.Location][]trial.ID // regions, outermost first
	functions map[*profile.Function]trial.ID
}

func (t tree) path(stack []*profile.Location) trial.ID {
	if len(stack) == 0 {
		return t.trial.AddPath(trial.None, t.trial.AddRegion("<no stack>"))
	}
	path := trial.None
	for _, location := range slices.Backward(stack) {
		regions := t.frames[location]
		if regions == nil {
			regions = t.regions(location)
			t.frames[location] = regions
		}
		for _, region := range regions {
			path = t.trial.AddPath(path, region)
		}
	}
	return path
}

func (t tree) regions(location *profile.Location) (regions []trial.ID) {
	module := ""
	if location.Mapping != nil {
		module = location.Mapping.File
	}
	for _, line := range slices.Backward(location.Line) {
		f := line.Function
		if f == nil || f.Name == "" && f.SystemName == "" {
			continue
		}
		if _, known := t.functions[f]; !known {
			name := symtab.Demangle(cmp.Or(f.Name, f.SystemName))
			t.functions[f] = formats.InternRegion(t.trial, trial.Region{Name: name, Module: module, File: f.Filename, Line: int(f.StartLine)})
		}
		regions = append(regions, t.functions[f])
	}
	if regions != nil {
		return regions
	}
	name := fmt.Sprintf("%#x", location.Address)
	if module != "" { // an offset in the file is the same in every process
		name = fmt.Sprintf("%s+%#x", filepath.Base(module), location.Address-location.Mapping.Start+location.Mapping.Offset)
	}
	return []trial.ID{formats.InternRegion(t.trial, trial.Region{Name: name, Module: module})}
}
