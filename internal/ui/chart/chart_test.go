package chart

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestAScalingPlotInBothForms(t *testing.T) {
	var runs []*trial.Trial
	for ranks := 4; ranks <= 64; ranks *= 2 {
		runs = append(runs, trialtest.Ring(t, ranks, 4/float64(ranks)))
	}
	scaling, err := analysis.Scale(runs, analysis.ScaleOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var svg, picture bytes.Buffer
	if err := Scaling(&svg, ".svg", scaling, nil); err != nil {
		t.Fatal(err)
	}
	var drawn struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(svg.Bytes(), &drawn); err != nil {
		t.Fatalf("a region's name has broken the SVG: %v", err)
	}
	for _, want := range []string{"Speed-up under strong scaling", "load balance", "solve:", "</script>", "64"} {
		if !slices.ContainsFunc(drawn.Texts, func(text string) bool { return strings.HasPrefix(text, want) }) {
			t.Errorf("no text starts with %q: %q", want, drawn.Texts)
		}
	}
	if err := Scaling(&picture, ".png", scaling, nil); err != nil {
		t.Fatal(err)
	}
	if size, err := png.DecodeConfig(&picture); err != nil || size.Width != 2400 {
		t.Errorf("three panels give %+v, %v", size, err)
	}
}

func TestLabelsOfALogAxisDoNotCrowd(t *testing.T) {
	var axis plot.Axis
	logAxis(&axis, []float64{1024, 1, 1000, 32, 32}, plainNumber)
	var labels []string
	for _, tick := range axis.Tick.Marker.Ticks(axis.Min, axis.Max) {
		labels = append(labels, tick.Label)
	}
	if !slices.Equal(labels, []string{"1024", "32", "1"}) {
		t.Errorf("got %q", labels)
	}
}

func TestPowersSpanARange(t *testing.T) {
	if got := powers(10, 0.5, 1000); !slices.Equal(got, []float64{0.1, 1, 10, 100, 1000}) {
		t.Errorf("got %v", got)
	}
}

func TestALegendHasAWholeFormulaOrNone(t *testing.T) {
	for formula, want := range map[string]string{
		"2 + 0.5 p": "main:  2 + 0.5 p",
		"89.3 - 7.53 p^(1/4) log2(p) + 9.88e-05 p^(1/4) log2(p) size^3 log2(size)": "main",
	} {
		if got := legend("main", formula); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
