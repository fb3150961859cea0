package format_test

import (
	"errors"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/trial"
)

func TestCorpusRoundTrip(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		original, err := format.Open(c.paths()...)
		must(t, err)
		for _, info := range format.List() {
			switch {
			case !info.Write, info.Name == "csv", info.Name == "json": // the last two are for other programs
			case holdsEvents(info) && !original.HasTraces():
				if _, err := format.Write(original, info.Name, filepath.Join(t.TempDir(), "copy")); !errors.Is(err, timeline.ErrNone) {
					t.Errorf("%s: totals give the error %v", info.Name, err)
				}
			case info.Name == "trial":
				copied, _ := roundTrip(t, original, info)
				formattest.CheckSame(t, formattest.Describe(copied), formattest.Describe(original))
			default:
				t.Run(info.Name, func(t *testing.T) { checkTotalSurvives(t, original, info) })
			}
		}
	})
}

func holdsEvents(info format.Info) bool { return info.Name == "chrome" || info.Name == "otf2" }

func roundTrip(t *testing.T, original *trial.Trial, info format.Info, metrics ...*trial.Metric) (copied *trial.Trial, dropped []string) {
	path := filepath.Join(t.TempDir(), "copy"+info.Extension)
	dropped, err := format.Write(original, info.Name, path, metrics...)
	must(t, err)
	copied, err = format.Open(path)
	must(t, err)
	return copied, dropped
}

// checkTotalSurvives compares what even the poorest format holds: the sum of one
// metric's exclusive values. It may change only if the writer says why.
func checkTotalSurvives(t *testing.T, original *trial.Trial, info format.Info) {
	copied, dropped := roundTrip(t, original, info, mainMetric(original))
	got, want := exclusiveTotal(t, copied), exclusiveTotal(t, original)
	if info.Name == "folded" && mainMetric(original).Unit == trial.Seconds {
		want *= 1e9 // it has no units, and whole nanoseconds suit its viewers
	}
	explained := slices.ContainsFunc(dropped, regexp.MustCompile(`rounded|negative`).MatchString)
	if math.Abs(got-want) > 1e-4*math.Abs(want) && !explained {
		t.Errorf("the exclusive total is %v, want %v", got, want)
	}
}

func mainMetric(t *trial.Trial) *trial.Metric {
	if time := t.TimeMetric(); time != nil {
		return time
	}
	return t.Metrics()[0]
}

func exclusiveTotal(t *testing.T, tr *trial.Trial) (sum float64) {
	column, err := tr.Values(trial.Flat, trial.Exclusive, mainMetric(tr))
	must(t, err)
	total := column.Total()
	for i, id := range total.IDs {
		if !tr.Region(id).Repeats {
			sum += total.Values[i]
		}
	}
	return sum
}

func TestMainTimeStaysMain(t *testing.T) {
	original, err := format.Open(formattest.Corpus(t, "ipm", "v200-regions", "data")) // wtime, beside mtime, stime and utime
	must(t, err)
	for _, name := range []string{"tau", "ppk", "cube", "pprof"} {
		copied, _ := roundTrip(t, original, format.Info{Name: name})
		if got, want := exclusiveTotal(t, copied), exclusiveTotal(t, original); math.Abs(got-want) > 1e-4*want {
			t.Errorf("%s: the main time is %s, with %v s; want %v s", name, copied.TimeMetric().Name, got, want)
		}
	}
}
