package run

import (
	"reflect"
	"testing"

	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/trial"
)

func FuzzDecodeReadings(f *testing.F) {
	node := &trial.Readings{Times: []float64{10, 11.5}, Tracks: []trial.Track{
		{Rank: 3, Kind: timeseries.Counted, Name: "flops", Values: []float64{0, 5}},
		{Rank: 3, Kind: timeseries.InMark, Name: "evol", Colour: "#123456", Values: []float64{0, 1}},
		{Rank: 4, Kind: timeseries.InMark, Name: "default", Values: []float64{0, 0.5}},
	}}
	file := EncodeReadings(node)
	if back, err := decodeReadings(file); err != nil || !reflect.DeepEqual(back, node) {
		f.Fatalf("got %+v, %v; want %+v", back, err, node)
	}
	for cut := range file {
		if _, err := decodeReadings(file[:cut]); err == nil {
			f.Fatalf("a file cut at %d is accepted", cut)
		}
	}
	f.Add(file)
	f.Fuzz(func(t *testing.T, data []byte) {
		node, err := decodeReadings(data)
		if err != nil {
			return
		}
		series := &trial.TimeSeries{Nodes: []*trial.Readings{node}}
		for _, q := range timeseries.Quantities(series) {
			if p := timeseries.Draw(series, timeseries.Choice{Quantity: q, Window: 30}); len(p.Values) != len(p.Times)-1 {
				t.Errorf("%d values lie between %d times", len(p.Values), len(p.Times))
			}
		}
	})
}
