package analysis_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/trial"
)

func changes(all []analysis.Change) (lines []string) {
	for _, c := range all {
		if c.Exclusive.Delta != nil {
			lines = append(lines, fmt.Sprintf("%s %s %+g", c.Event, c.Status, *c.Exclusive.Delta))
		}
	}
	return lines
}

func TestCompareAcrossToolsAndSizes(t *testing.T) {
	a := ranks(2, func(r run, th *trial.Thread, _ float64) {
		r.spend(th, "void solve(Mat *) C [{s.c} {1,1}-{9,1}]", 8, 1)
		r.spend(th, "void solve(Mat *) C [{s.c} {1,1}-{9,1}]/MPI_Send()", 1, 1)
		r.spend(th, "old", 2, 1)
	})
	b := ranks(4, func(r run, th *trial.Thread, _ float64) {
		r.spend(th, "solve_", 4, 1)
		r.spend(th, "solve_/PMPI_Send", 1.5, 1)
		r.spend(th, "new", 3, 1)
	})
	a.Format, b.Format = "tau", "cube"
	a.Metadata, b.Metadata = map[string]string{"cc": "gcc", "os": "linux"}, map[string]string{"cc": "clang", "os": "linux"}
	d := must(analysis.Compare(a, b, analysis.CompareOptions{}))
	if got, want := changes(d.Regions), []string{"solve_ both -4", "new appeared +3", "old vanished -2", "PMPI_Send both +0.5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	says(t, changes(d.Paths), "app => solve_ => PMPI_Send both +0.5")
	if want := []analysis.MetadataChange{{Key: "cc", A: "gcc", B: "clang"}}; !slices.Equal(d.Metadata, want) || d.A.Total != 11 || d.B.Total != 8.5 {
		t.Errorf("got %+v", d)
	}
	if gone := d.Regions[2].Exclusive; gone.B != nil && d.Regions[2].Status == "vanished" {
		t.Errorf("a region that B lacks has the value %v there", *gone.B)
	}
	says(t, changes(must(analysis.Compare(a, b, analysis.CompareOptions{Sum: true})).Regions), "solve_ both +0")
}

func TestCompareKeepsOverloadsApartAndFollowsEdits(t *testing.T) {
	build := func(line string, slow float64) *trial.Trial {
		return ranks(1, func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "void f(int) [{f.c} {"+line+",1}]", 1, 1)
			r.spend(th, "void f(double) [{f.c} {"+line+",1}]", slow, 1)
		})
	}
	a, b := build("10", 1), build("12", 3)
	b.Format = "other"
	got := changes(must(analysis.Compare(a, b, analysis.CompareOptions{})).Regions)
	if want := []string{"void f(double) [{f.c} {12,1}] both +2", "void f(int) [{f.c} {12,1}] both +0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCompareRefusesUnlikeMetrics(t *testing.T) {
	counted := trial.New()
	if err := counted.PutExclusive(trial.ThreadID{}, "solve", "samples", 1); err != nil {
		t.Fatal(err)
	}
	timed := ranks(1, func(r run, th *trial.Thread, _ float64) { r.spend(th, "solve", 1, 1) })
	_, err := analysis.Compare(timed, counted, analysis.CompareOptions{})
	says(t, []string{fmt.Sprint(err)}, "cannot be compared")
}
