package format_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

// A corpusCase is a real profile with facts about it, worked out by other means.
type corpusCase struct {
	format string
	folder string
	Open   []string // relative to folder
	facts  []fact
}

type fact struct{ view, thread, event, metric, field, value string }

// eachCase runs a test on every case of the corpus.
func eachCase(t *testing.T, test func(*testing.T, corpusCase)) {
	var tables []string
	for _, root := range []string{formattest.Corpus(t), formattest.Corpus(t, "..", "corpus-next")} {
		found, err := filepath.Glob(filepath.Join(root, "*", "*", "expected.tsv"))
		if err != nil || len(found) == 0 {
			t.Fatalf("%s has no cases: %v", root, err)
		}
		tables = append(tables, found...)
	}
	for _, table := range tables {
		c := corpusCase{folder: filepath.Dir(table), format: filepath.Base(filepath.Dir(filepath.Dir(table)))}
		info, err := format.Lookup(strings.ToUpper(c.format)) // the folders have PerfExplorer's names
		must(t, err)
		c.format = info.Name
		t.Run(c.format+"/"+filepath.Base(c.folder), func(t *testing.T) {
			t.Parallel()
			must(t, json.Unmarshal(readFile(t, filepath.Join(c.folder, "case.json")), &c))
			for _, line := range strings.Split(strings.TrimRight(string(readFile(t, table)), "\r\n"), "\n")[1:] {
				f := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
				c.facts = append(c.facts, fact{f[0], f[1], f[2], f[3], f[4], f[5]})
			}
			test(t, c)
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func (c corpusCase) paths() []string {
	var paths []string
	for _, path := range c.Open {
		paths = append(paths, filepath.Join(c.folder, path))
	}
	return paths
}

// check opens the case, and compares its format and every fact.
func (c corpusCase) check(t *testing.T, options format.Options, paths ...string) *trial.Trial {
	t.Helper()
	tr, err := options.Open(paths...)
	must(t, err)
	if tr.Format != c.format {
		t.Errorf("it is read as %s", tr.Format)
	}
	if faults := c.faults(tr); len(faults) > 0 {
		t.Errorf("%d of %d facts do not hold, such as %v", len(faults), len(c.facts), faults[0])
	}
	return tr
}

func (c corpusCase) faults(t *trial.Trial) (faults []error) {
	names := map[trial.View][]string{}
	for _, f := range c.facts {
		got, present, err := f.measure(t, names)
		want, _ := strconv.ParseFloat(f.value, 64)
		switch {
		case err != nil:
			faults = append(faults, fmt.Errorf("%v: %w", f, err))
		case f.value == "absent" && present, math.Abs(got-want) > 1e-6*math.Abs(want)+1e-12:
			faults = append(faults, fmt.Errorf("%v: got %v", f, got))
		}
	}
	return faults
}

func named[T interface {
	~uint8
	String() string
}](name string, last T) T {
	for value := range last {
		if value.String() == name {
			return value
		}
	}
	return last
}

// measure sums the rows and threads that the fact selects.
func (f fact) measure(t *trial.Trial, names map[trial.View][]string) (sum float64, present bool, err error) {
	if f.view == "trial" {
		return float64(len(t.Threads())), true, nil
	}
	view, kind, metric := named(f.view, trial.User), named(f.field, trial.SumSqr), t.Metric(f.metric)
	if f.metric == "time" {
		metric = t.TimeMetric()
	}
	if metric == nil && kind <= trial.Exclusive {
		return 0, false, fmt.Errorf("there is no metric %s", f.metric)
	}
	column, err := t.Values(view, kind, metric)
	if err != nil {
		return 0, false, err
	}
	for id := len(names[view]); id < t.Len(view); id++ {
		names[view] = append(names[view], t.RowName(view, trial.ID(id)))
	}
	pattern, err := regexp.Compile(`^(?s:` + f.event + `)$`)
	if err != nil {
		return 0, false, err
	}
	for id, name := range names[view] {
		if !pattern.MatchString(name) {
			continue
		}
		for _, th := range t.Threads() {
			if value, ok := column.At(th, trial.ID(id)); ok && (f.thread == "*" || f.thread == th.ID.String()) {
				sum, present = sum+value, true
			}
		}
	}
	return sum, present, nil
}

func TestCorpus(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		c.check(t, format.Options{}, c.paths()...)
		c.check(t, format.Options{From: c.format}, c.paths()...)
		if name, err := format.Detect(c.paths()...); name != c.format {
			t.Errorf("Detect = %q, %v", name, err)
		}
	})
}
