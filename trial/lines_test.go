package trial

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
)

func TestRandomLinesKeepTheirTime(t *testing.T) {
	type cell struct {
		thread ThreadID
		Line
	}
	for seed := range uint64(50) {
		random, p, lines, want := rand.New(rand.NewPCG(seed, 0)), New(), &Lines{}, map[cell]float64{}
		p.Shape = FullTree
		for id := range 5 {
			p.AddPath(ID(id-1), p.AddRegion("f"))
		}
		for range random.IntN(2000) {
			c := cell{ThreadID{Node: random.IntN(7)}, Line{Path: ID(random.IntN(6) - 1), File: fmt.Sprint(random.IntN(2)), Number: random.IntN(20)}}
			seconds := float64(random.IntN(100))
			lines.Seconds.Add(p.AddThread(c.thread), lines.Add(c.Line), seconds)
			want[c] += seconds
		}
		var loads atomic.Int32
		p.SetLines(func() (*Lines, error) {
			loads.Add(1)
			return lines, nil
		})
		if !p.HasLines() || loads.Load() != 0 {
			t.Fatal("the lines are loaded before they are needed")
		}
		var readers sync.WaitGroup
		for range 3 {
			readers.Go(func() {
				got := map[cell]float64{}
				loaded, err := p.Lines()
				for _, th := range p.Threads() {
					row := loaded.Seconds.Row(th)
					for i, id := range row.IDs {
						got[cell{th.ID, loaded.All()[id]}] = row.Values[i]
					}
				}
				if err != nil || !maps.Equal(got, want) || loads.Load() != 1 {
					t.Errorf("seed %d: %d cells for %d after %d loads, %v", seed, len(got), len(want), loads.Load(), err)
				}
			})
		}
		readers.Wait()
	}
}

func TestLinesAreCheckedWhenLoaded(t *testing.T) {
	for name, spoil := range map[string]func(*Lines, *Thread){
		"no such path": func(l *Lines, _ *Thread) { l.Add(Line{Path: 0}) },
		"no such line": func(l *Lines, th *Thread) { l.Seconds.Add(th, 0, 1) },
		"no number":    func(l *Lines, th *Thread) { l.Seconds.Add(th, l.Add(Line{Path: None}), math.NaN()) },
		"no such sum":  func(l *Lines, _ *Thread) { l.Summed = &Row{IDs: []ID{3}, Values: []float64{1}} },
	} {
		p, lines := New(), &Lines{}
		spoil(lines, p.AddThread(ThreadID{}))
		p.SetLines(func() (*Lines, error) { return lines, nil })
		if _, err := p.Lines(); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
	if lines, err := New().Lines(); err != nil || len(lines.All()) > 0 {
		t.Errorf("a trial without lines gives %v, %v", lines, err)
	}
}
