// Package parts reads formats in which each file stands alone and names no
// other: every file becomes a trial, and the trials are joined.
package parts

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/remap"
	"github.com/stint/stint/trial"
)

// A Part is the trial of one file.
type Part struct {
	*trial.Trial
	// Ranked says that the file gives its threads' ranks. If it does not, its rank
	// is the one in a launcher's labels, or else its place among the files.
	Ranked bool
}

// Read parses files on all cores and joins their trials. Threads that would
// have the same id are told apart by their context.
func Read(files []*formats.File, parse func(*formats.File) (Part, error)) (*trial.Trial, error) {
	if len(files) == 1 {
		part, err := parse(files[0])
		return part.Trial, err
	}
	whole, lines, ranks := trial.New(), &trial.Lines{}, formats.RanksOfOneJob(files)
	err := formats.ReadEach(whole, files, parse, func(index int, part Part) error {
		if len(whole.Metrics()) > 0 && (whole.Shape == trial.FullTree) != (part.Shape == trial.FullTree) {
			return files[index].Errorf("whole call paths and flat reports cannot be one profile; open them one at a time")
		}
		whole.Shape = max(whole.Shape, part.Shape)
		if rank, labelled := ranks[files[index]]; labelled {
			return join(whole, lines, part, rank)
		}
		return join(whole, lines, part, index)
	})
	if len(lines.All()) > 0 {
		whole.SetLines(func() (*trial.Lines, error) { return lines, nil })
	}
	return whole, err
}

func join(whole *trial.Trial, lines *trial.Lines, part Part, index int) error {
	whole.Incomplete = whole.Incomplete || part.Incomplete
	for _, warning := range part.Warnings {
		whole.Warn("%s", warning)
	}
	j := joining{whole: whole, part: part.Trial, threads: joinThreads(whole, part, index), rows: joinRows(whole, part.Trial)}
	for _, metric := range part.Metrics() {
		if err := j.copyColumns(metric, whole.AddMetric(*metric), trial.Exclusive, trial.Inclusive); err != nil {
			return err
		}
	}
	return cmp.Or(j.copyColumns(nil, nil, trial.Calls, trial.Subroutines), j.copyLines(lines))
}

func joinThreads(whole *trial.Trial, part Part, index int) (threads []*trial.Thread) {
	for _, own := range part.Threads() {
		id := own.ID
		if !part.Ranked {
			id.Node = index
		}
		for whole.Thread(id) != nil {
			id.Context++
		}
		th := whole.AddThread(id)
		th.Metadata, th.Kind = maps.Clone(part.Metadata), own.Kind
		for key, value := range own.Metadata {
			th.SetMetadata(key, value)
		}
		threads = append(threads, th)
	}
	return threads
}

// joinRows returns, for each view that the part has, what its ids are in the whole.
func joinRows(whole, part *trial.Trial) map[trial.View][]trial.ID {
	regions := make([]trial.ID, part.Len(trial.Flat))
	for id := range regions {
		regions[id] = formats.InternRegion(whole, *part.Region(trial.ID(id)))
	}
	if part.Shape == trial.FlatList {
		return map[trial.View][]trial.ID{trial.Flat: regions}
	}
	paths := make([]trial.ID, part.Len(trial.Tree))
	for id := range paths {
		path := part.Path(trial.ID(id))
		if path.Parent != trial.None {
			path.Parent = paths[path.Parent]
		}
		paths[id] = whole.AddPath(path.Parent, regions[path.Region])
	}
	return map[trial.View][]trial.ID{trial.Flat: regions, trial.Tree: paths}
}

type joining struct {
	whole, part *trial.Trial
	threads     []*trial.Thread // the whole's, in the order of the part's
	rows        map[trial.View][]trial.ID
}

func (j joining) copyColumns(from, to *trial.Metric, kinds ...trial.Kind) error {
	for view, ids := range j.rows {
		for _, kind := range kinds {
			if !j.part.Stores(view, kind, from) {
				continue
			}
			source, err := j.part.Values(view, kind, from)
			if err != nil {
				return err
			}
			target := j.whole.Store(view, kind, to)
			target.Zeros = source.Zeros
			for i, th := range j.part.Threads() {
				row := source.Row(th)
				renumbered := make([]trial.ID, len(row.IDs))
				for k, id := range row.IDs {
					renumbered[k] = ids[id]
				}
				target.SetRow(j.threads[i], trial.Row{IDs: renumbered, Values: row.Values})
			}
		}
	}
	return nil
}

func (j joining) copyLines(into *trial.Lines) error {
	from, err := j.part.Lines()
	if err != nil || !j.part.HasLines() {
		return err
	}
	mover := remap.NewLineMover(from, into, func(line trial.Line) (trial.ID, bool) {
		if line.Path == trial.None {
			return trial.None, true
		}
		return j.rows[trial.Tree][line.Path], true
	})
	for i, th := range j.part.Threads() {
		into.Seconds.SetRow(j.threads[i], mover.Move(from.Seconds.Row(th)))
	}
	return nil
}

var number = lazyregexp.New(`[0-9]+`)

// Numbered takes files whose names differ by numbers alone for the ranks of one
// run, in the order of those numbers.
func Numbered(files []*formats.File) (runs [][]*formats.File) {
	places := map[string]int{}
	for _, file := range files {
		pattern := number.ReplaceAllString(file.Name(), "0")
		if _, known := places[pattern]; !known {
			places[pattern], runs = len(runs), append(runs, nil)
		}
		runs[places[pattern]] = append(runs[places[pattern]], file)
	}
	byValue := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	for _, run := range runs {
		numbers := make(map[*formats.File][]string, len(run))
		for _, file := range run {
			numbers[file] = number.FindAllString(file.Name(), -1)
		}
		slices.SortStableFunc(run, func(a, b *formats.File) int { return slices.CompareFunc(numbers[a], numbers[b], byValue) })
	}
	return runs
}
