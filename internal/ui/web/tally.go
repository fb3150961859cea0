package web

import (
	"github.com/stint/stint/internal/formats/tabular"
	"github.com/stint/stint/trial"
)

// A column is tallied once, in blocks of threads. Any choice of threads is then whole blocks
// and a few loose ends, so a click never passes over all 50 million cells of a large run.

// A tally is what some threads have for one row.
type tally struct {
	sum, min, max float64
	count         int32 // the threads that have a value of their own
	largest       int32 // the place of the first that has the max
}

func (t *tally) add(more tally) {
	if more.count == 0 {
		return
	}
	if t.count == 0 || more.max > t.max {
		t.max, t.largest = more.max, more.largest
	}
	if t.count == 0 || more.min < t.min {
		t.min = more.min
	}
	t.sum, t.count = t.sum+more.sum, t.count+more.count
}

// tallies has one for each row.
type tallies []tally

func (ts tallies) addThreads(column *trial.Column, threads []*trial.Thread, s span) {
	for place := s.from; place < s.to; place++ {
		row := column.Row(threads[place])
		for i, id := range row.IDs {
			t, value := &ts[id], row.Values[i]
			if t.min <= value && value <= t.max && t.count > 0 { // nearly always, so it is kept short
				t.sum, t.count = t.sum+value, t.count+1
			} else {
				t.add(tally{value, value, value, 1, int32(place)})
			}
		}
	}
}

func blockSize(threads int) int {
	const maxBlocks, minSize = 64, 256
	return max(minSize, threads/maxBlocks+1)
}

func (sc *scope) tallies(view trial.View, column *trial.Column) tallies {
	all, size := sc.t.Threads(), blockSize(len(sc.t.Threads()))
	total := make(tallies, sc.t.Len(view))
	for _, s := range sc.spans {
		for from := s.from; from < s.to; {
			end := min(from-from%size+size, len(all))
			if from%size != 0 || end > s.to {
				total.addThreads(column, all, span{from, min(end, s.to)})
			} else {
				for id, t := range sc.blocksOf(view, column)[from/size] {
					total[id].add(t)
				}
			}
			from = end
		}
	}
	return total
}

func (p *profile) blocksOf(view trial.View, column *trial.Column) []tallies {
	blocks, _ := p.blocks.get(column, func() ([]tallies, error) {
		all, size := p.t.Threads(), blockSize(len(p.t.Threads()))
		blocks := make([]tallies, (len(all)+size-1)/size)
		inParallel(len(blocks), func(i int) {
			blocks[i] = make(tallies, p.t.Len(view))
			blocks[i].addThreads(column, all, span{i * size, min((i+1)*size, len(all))})
		})
		return blocks, nil
	})
	return blocks
}

// A figure is one kind of value of every row, over the chosen threads.
type figure struct {
	tallies
	column   *trial.Column
	combined []float64
}

func (sc *scope) figure(view trial.View, column *trial.Column) figure {
	f := figure{tallies: sc.tallies(view, column), column: column}
	var aggregates trial.Row // a ratio of sums is not the sum of the threads' ratios
	switch {
	case column.Aggregates == nil || !sc.isAll():
	case sc.combine == tabular.Sum:
		aggregates = column.Total()
	default:
		aggregates = column.Mean(len(sc.threads))
	}
	f.combined = make([]float64, len(f.tallies))
	for id := range f.tallies {
		t := &f.tallies[id]
		switch {
		case column.Zeros && int(t.count) < len(sc.threads):
			t.min, t.max = min(t.min, 0), max(t.max, 0)
		case t.count == 0:
			t.sum, t.min, t.max = absent, absent, absent
		}
		if value, ok := aggregates.At(trial.ID(id)); ok {
			f.combined[id] = value
		} else {
			f.combined[id] = sc.combined(*t, column)
		}
	}
	return f
}

func (sc *scope) combined(t tally, column *trial.Column) float64 {
	switch {
	case column.Aggregates != nil:
		return t.sum / float64(t.count)
	case sc.combine == tabular.Mean:
		return t.sum / float64(len(sc.threads))
	case column.Rule == trial.Maximum:
		return t.max
	case column.Rule == trial.Minimum:
		return t.min
	}
	return t.sum
}

// row returns the combined values that some thread has.
func (f figure) row() (row trial.Row) {
	for id, t := range f.tallies {
		if t.count > 0 {
			row.IDs, row.Values = append(row.IDs, trial.ID(id)), append(row.Values, f.combined[id])
		}
	}
	return row
}
