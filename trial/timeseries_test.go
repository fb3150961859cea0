package trial

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRandomReadingsAreValidUntilSpoilt(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		node := &Readings{Times: []float64{1.8e9}, Tracks: make([]Track, 1+random.IntN(4))}
		for i := range 1 + random.IntN(20) {
			node.Times = append(node.Times, node.Times[i]+0.01+random.Float64())
		}
		for i := range node.Tracks {
			for range node.Times {
				node.Tracks[i].Values = append(node.Tracks[i].Values, random.NormFloat64())
			}
		}
		load := func() error {
			p := New()
			p.SetTimeSeries(func() (*TimeSeries, error) { return &TimeSeries{Nodes: []*Readings{node}}, nil })
			_, err := p.TimeSeries()
			return err
		}
		if err := load(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		at, track := 1+random.IntN(len(node.Times)-1), &node.Tracks[random.IntN(len(node.Tracks))]
		[]func(){
			func() { node.Times[at] = node.Times[at-1] },
			func() { node.Times[at] = math.NaN() },
			func() { node.Times, node.Tracks = node.Times[:1], nil },
			func() { track.Values[at] = math.Inf(-1) },
			func() { track.Values = track.Values[:at] },
		}[seed%5]()
		if load() == nil {
			t.Errorf("seed %d: %+v is accepted", seed, node)
		}
	}
}
