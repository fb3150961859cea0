package cubepl_test

import (
	"encoding/json"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

const spec = `<doc><mirrors></mirrors></doc>
<!-- <metric> in a comment -->
<metrics>
<metric><uniq_name>time</uniq_name><uom>sec</uom>
  <metric type=PREDERIVED_EXCLUSIVE><uniq_name>brief</uniq_name><uom>sec</uom>
    <cubepl rowwise=false>metric::time() * (metric::time() < ${limit})</cubepl>
    <cubeplinit>{ global(limit); ${limit} = 3; cube::metric::set::gpu("value", "VOID"); return 0; }</cubeplinit>
  </metric>
  <metric type="POSTDERIVED"><uniq_name>gpu</uniq_name><cubepl>1</cubepl></metric>
</metric>
</metrics>`

func TestRemap(t *testing.T) {
	run := twoRanks(t)
	must(t, cubepl.New(run, cubepl.Options{}).Remap(spec))
	formattest.CheckTable(t, run, `
		tree | | main | brief | inclusive | 5
		tree | | main | gpu   | inclusive | 0`)
	if brief := run.Metric("brief"); brief.Parent != run.TimeMetric() || brief.Unit != trial.Seconds || !run.Metric("gpu").Hidden {
		t.Errorf("brief is %+v, and gpu is %+v", brief, run.Metric("gpu"))
	}
	for text, want := range map[string]string{
		"":                                      "holds no remapping.spec",
		formattest.Before(spec, "</metrics>"):   "the specification",
		strings.Replace(spec, ">1<", ">1+<", 1): "metric gpu: formula:1:3",
	} {
		checkError(t, cubepl.New(twoRanks(t), cubepl.Options{}).Remap(text), want)
	}
}

func FuzzRemap(f *testing.F) {
	f.Add(spec)
	f.Fuzz(func(t *testing.T, text string) {
		if run := twoRanks(t); cubepl.New(run, cubepl.Options{}).Remap(text) == nil {
			must(t, run.Finish())
		}
	})
}

func near(a, b float64) bool { return a == b || math.Abs(a-b) <= 1e-6*math.Abs(b)+1e-12 }

func valuesOf(tb testing.TB, t *trial.Trial, kind trial.Kind, metric string) *trial.Column {
	tb.Helper()
	column, err := t.Values(trial.Tree, kind, t.Metric(metric))
	must(tb, err)
	return column
}

func TestRemapAsCubeDoes(t *testing.T) {
	got, want := openCase(t, "cube/btmz-hybrid-bad-checksum"), openCase(t, "cube/btmz-summary-derived")
	must(t, cubepl.New(got, cubepl.Options{}).Remap(""))
	for _, m := range got.Metrics() {
		theirs := want.Metric(m.Name)
		if m.Hidden != (theirs == nil || theirs.Hidden) {
			t.Errorf("%s: hidden is %v", m.Name, m.Hidden)
		}
	}
	for _, m := range want.Metrics() {
		ours := got.Metric(m.Name)
		if ours == nil || (ours.Parent == nil) != (m.Parent == nil) || m.Parent != nil && ours.Parent.Name != m.Parent.Name {
			t.Fatalf("%s is missing or misplaced", m.Name)
		}
		a, b := valuesOf(t, got, trial.Inclusive, m.Name), valuesOf(t, want, trial.Inclusive, m.Name)
		for i, th := range want.Threads() {
			for id := range trial.ID(want.Len(trial.Tree)) {
				x, _ := a.At(got.Threads()[i], id)
				if y, _ := b.At(th, id); !near(x, y) {
					t.Fatalf("%s of %s on %s = %v, want %v", m.Name, want.RowName(trial.Tree, id), th.ID, x, y)
				}
			}
		}
	}
}

func TestCorpus(t *testing.T) {
	content, err := os.ReadFile(formattest.Corpus(t, "cubepl", "cases.json"))
	must(t, err)
	var cases []struct {
		Name, Profile, Kind, Init, Expr, Event, Thread, Field string
		Value                                                 float64
	}
	must(t, json.Unmarshal(content, &cases))
	kinds := map[string]cubepl.Kind{"prederived_exclusive": cubepl.PrederivedExclusive, "prederived_inclusive": cubepl.PrederivedInclusive}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			run := openCase(t, c.Profile)
			must(t, cubepl.New(run, cubepl.Options{}).Define(cubepl.Definition{Name: "x", Kind: kinds[c.Kind], Formula: c.Expr, Init: c.Init}))
			column := valuesOf(t, run, map[string]trial.Kind{"exclusive": trial.Exclusive}[c.Field], "x")
			row := column.Total()
			if id, err := trial.ParseThreadID(c.Thread); err == nil {
				row = column.Row(run.Thread(id))
			}
			got, event := 0.0, regexp.MustCompile("^(?:"+c.Event+")$")
			for i, id := range row.IDs {
				if event.MatchString(run.RowName(trial.Tree, id)) {
					got += row.Values[i]
				}
			}
			if !near(got, c.Value) {
				t.Errorf("%s = %v, want %v", c.Expr, got, c.Value)
			}
		})
	}
}
