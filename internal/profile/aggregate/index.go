package aggregate

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/base/memo"
	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/trial"
)

// An Index serves many sets of one trial's threads. It keeps each column's Stats by blocks of
// threads. A set is then whole blocks and a few loose ends, so that a click in the page never
// passes over all 50 million cells of a large run. Any number of goroutines may use it.
type Index struct {
	t      *trial.Trial
	blocks memo.Map[*trial.Column, [][]Stats]
}

// NewIndex does no work yet. The trial's values must not change afterwards.
func NewIndex(t *trial.Trial) *Index { return &Index{t: t} }

// A Span is the threads from one place in a trial's Threads up to, but not including, another.
type Span struct{ From, To int }

// All returns the set of all threads.
func (x *Index) All() *Set { return x.Select([]Span{{0, len(x.t.Threads())}}) }

// Select returns the set of the threads that are in any of the spans.
func (x *Index) Select(spans []Span) *Set {
	s := &Set{t: x.t, index: x}
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.From, b.From) }) {
		if last := len(s.spans) - 1; last >= 0 && span.From <= s.spans[last].To {
			s.spans[last].To = max(s.spans[last].To, span.To)
		} else {
			s.spans = append(s.spans, span)
		}
	}
	for _, span := range s.spans {
		s.threads = append(s.threads, x.t.Threads()[span.From:span.To]...)
	}
	return s
}

func (x *Index) blockSize() int {
	const maxBlocks, minSize = 64, 256
	return max(minSize, len(x.t.Threads())/maxBlocks+1)
}

func (x *Index) addSpans(all []Stats, column *trial.Column, spans []Span) {
	threads, size := x.t.Threads(), x.blockSize()
	for _, span := range spans {
		for from := span.From; from < span.To; {
			end := min(from-from%size+size, len(threads))
			if from%size != 0 || end > span.To {
				addThreads(all, column, threads[from:min(end, span.To)])
			} else {
				block := x.blocksOf(column, len(all))[from/size]
				for id := range block {
					all[id].merge(&block[id])
				}
			}
			from = end
		}
	}
}

func (x *Index) blocksOf(column *trial.Column, rows int) [][]Stats {
	blocks, _ := x.blocks.Get(column, func() ([][]Stats, error) {
		parts := slices.Collect(slices.Chunk(x.t.Threads(), x.blockSize()))
		blocks := make([][]Stats, len(parts))
		parallel.Do(len(parts), func(i int) {
			blocks[i] = make([]Stats, rows)
			addThreads(blocks[i], column, parts[i])
		})
		return blocks, nil
	})
	return blocks
}
