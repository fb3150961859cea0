package sampled

import (
	"cmp"
	"errors"
	"slices"

	"github.com/stint/stint/internal/profile/remap"
	"github.com/stint/stint/trial"
)

// A Source is a line of code, and the function that it is written in.
type Source struct {
	Function, File string
	Line           int
}

// A HotLine is the time at one line, on all call paths together.
type HotLine struct {
	Source
	Seconds float64
}

// ErrOnlySums is the answer for a part of a profile whose lines have no threads and no call paths.
var ErrOnlySums = errors.New("this profile was stored with its source lines summed over the whole run, so it has none for some ranks, threads or a phase; open the run folder instead")

// HotLines adds up the time at each line over some of a trial's threads, and returns the hottest first.
func HotLines(t *trial.Trial, threads []*trial.Thread) ([]HotLine, error) {
	lines, err := t.Lines()
	if err != nil {
		return nil, err
	}
	seconds := make([]float64, len(lines.All()))
	add := func(row trial.Row) {
		for i, id := range row.IDs {
			seconds[id] += row.Values[i]
		}
	}
	if lines.Summed != nil {
		if len(threads) < len(t.Threads()) || len(lines.Summed.IDs) == 0 {
			return nil, ErrOnlySums
		}
		add(*lines.Summed)
	}
	for _, th := range threads {
		add(lines.Seconds.Row(th))
	}
	bySource := map[Source]float64{}
	for id, line := range lines.All() {
		if seconds[id] > 0 {
			bySource[Source{line.Function, line.File, line.Number}] += seconds[id]
		}
	}
	hot := make([]HotLine, 0, len(bySource))
	for source, sum := range bySource {
		hot = append(hot, HotLine{source, sum})
	}
	slices.SortFunc(hot, func(a, b HotLine) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Function, b.Function))
	})
	return hot, nil
}

// giveBackLines moves each line to the path that now has its time.
func giveBackLines(t *trial.Trial, owners []trial.ID) error {
	from, err := t.Lines()
	if err != nil || !t.HasLines() || from.Summed != nil {
		return err
	}
	into := &trial.Lines{}
	mover := remap.NewLineMover(from, into, func(line trial.Line) (trial.ID, bool) {
		if line.Path == trial.None {
			return trial.None, true
		}
		return owners[line.Path], true
	})
	for _, th := range t.Threads() {
		into.Seconds.SetRow(th, mover.Move(from.Seconds.Row(th)))
	}
	t.SetLines(func() (*trial.Lines, error) { return into, nil })
	return nil
}
