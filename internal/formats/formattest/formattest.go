// Package formattest holds what the tests of every reader need.
package formattest

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/trial"
)

// Corpus returns a path within the corpus of real profiles, which lies beside
// the checkout. Without the corpus the test is skipped, or in CI fails.
func Corpus(tb testing.TB, elem ...string) string {
	tb.Helper()
	_, source, _, _ := runtime.Caller(0)
	root := filepath.Join(source, "../../../../../shared/corpus")
	_, err := os.Stat(root)
	testenv.Require(tb, err)
	return filepath.Join(append([]string{root}, elem...)...)
}

// Text returns a file with this name and content.
func Text(name, content string) *formats.File { return formats.NewMemoryFile(name, []byte(content)) }

// TryRead reads and finishes a trial.
func TryRead(reader formats.Reader, files ...*formats.File) (*trial.Trial, error) {
	t, err := reader.Read(files, formats.Options{})
	if err != nil {
		return nil, err
	}
	return t, t.Finish()
}

// Read is TryRead for files that must be readable, and the first of which the reader must recognise.
func Read(tb testing.TB, reader formats.Reader, files ...*formats.File) *trial.Trial {
	tb.Helper()
	if !reader.Sniff(files[0]) {
		tb.Errorf("%s is not recognised as %s", files[0].Path, reader.Name)
	}
	t, err := TryRead(reader, files...)
	if err != nil {
		tb.Fatal(err)
	}
	CheckTraces(tb, t)
	return t
}

// Absent is the Value of a Fact that the trial must lack.
var Absent = math.NaN()

// A Fact is one value that a trial must hold.
type Fact struct {
	View   trial.View
	Thread string // "node.context.thread" or a rank; empty for the total
	Row    string
	Metric string // empty for the main time metric
	Kind   trial.Kind
	Value  float64
}

// Check compares facts with the trial, within 1e-9 relative.
func Check(tb testing.TB, t *trial.Trial, facts ...Fact) {
	tb.Helper()
	for _, fact := range facts {
		got := fact.Measure(tb, t)
		if math.IsNaN(got) != math.IsNaN(fact.Value) || math.Abs(got-fact.Value) > 1e-9*math.Abs(fact.Value) {
			tb.Errorf("%s %q on thread %q: %s %s = %v, want %v", fact.View, fact.Row, fact.Thread, fact.Metric, fact.Kind, got, fact.Value)
		}
	}
}

// Measure returns what the trial holds in place of the Value.
func (f Fact) Measure(tb testing.TB, t *trial.Trial) float64 {
	tb.Helper()
	metric := t.TimeMetric()
	if f.Metric != "" {
		metric = t.Metric(f.Metric)
	}
	column, err := t.Values(f.View, f.Kind, metric)
	if err != nil {
		tb.Fatal(err)
	}
	row := column.Total()
	if f.Thread != "" {
		id, err := trial.ParseThreadID(f.Thread)
		if err != nil || t.Thread(id) == nil {
			tb.Fatalf("no thread %s", f.Thread)
		}
		row = column.Row(t.Thread(id))
	}
	for id := range trial.ID(t.Len(f.View)) {
		if t.RowName(f.View, id) == f.Row {
			if value, ok := row.At(id); ok || column.Zeros {
				return value
			}
		}
	}
	return Absent
}
