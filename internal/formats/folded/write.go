package folded

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/stacks"
	"github.com/stint/stint/trial"
)

// Writer writes one metric, summed over threads: the main time if it is among
// those given, or else the first.
var Writer = formats.Writer{
	Name:      "folded",
	Title:     "collapsed stacks, for speedscope and flamegraph.pl",
	Extension: ".folded",
	Text:      true,
	Foreign:   true,
	File:      write,
}

func write(w io.Writer, t *trial.Trial, metrics []*trial.Metric) ([]string, error) {
	s, err := stacks.Of(t, metrics)
	if err != nil {
		return nil, err
	}
	weights, err := choose(s, t)
	if err != nil {
		return nil, err
	}
	names := frameNames(s, t)
	var line []byte
	var frames []trial.ID
	unfit := 0
	total := weights.Column.Total()
	for i, stack := range total.IDs {
		weight := weights.Weight(total.Values[i])
		if frames = s.Frames(frames[:0], stack); weight == 0 || len(frames) == 0 {
			continue
		}
		if weight < 0 || math.IsInf(weight, 0) || math.IsNaN(weight) {
			unfit++
			continue
		}
		line = line[:0]
		for _, region := range slices.Backward(frames) {
			line = append(append(line, names[region]...), ';')
		}
		line[len(line)-1] = ' '
		line = append(strconv.AppendFloat(line, weight, 'f', -1, 64), '\n')
		if _, err := w.Write(line); err != nil {
			return nil, err
		}
	}
	if unfit > 0 {
		s.Drop("%d stacks are left out, since a flame graph has no negative or infinite widths", unfit)
	}
	return s.Dropped, nil
}

// choose picks the metric to write, and notes all that a line has no place for.
func choose(s *stacks.Stacks, t *trial.Trial) (stacks.Weights, error) {
	chosen, err := s.One()
	if chosen.Metric.Unit == trial.Seconds {
		s.Drop("the unit is left out: the weights are nanoseconds")
	}
	if n := len(t.Threads()); n > 1 {
		s.Drop("the %d threads are added up", n)
	}
	return chosen, err
}

// frameNames respells the names that would read as something else, since nothing can be escaped.
func frameNames(s *stacks.Stacks, t *trial.Trial) []string {
	names := make([]string, t.Len(trial.Flat))
	changed := 0
	for id := range names {
		name := t.Region(trial.ID(id)).Name
		safe := cmp.Or(strings.TrimSpace(strings.Map(safeRune, name)), "_")
		if isComment([]byte(safe)) {
			safe = "_" + safe
		}
		if names[id] = safe; safe != strings.TrimSpace(name) {
			changed++
		}
	}
	if changed > 0 {
		s.Drop("%d names are respelled, since a frame cannot hold \";\" or a control character, or start like a comment", changed)
	}
	return names
}

func safeRune(r rune) rune {
	switch {
	case r == ';':
		return ':'
	case unicode.IsControl(r):
		return ' '
	}
	return r
}
