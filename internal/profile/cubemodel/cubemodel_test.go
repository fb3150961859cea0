package cubemodel

import (
	"maps"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestAnOwnNameComesBeforeAnIdentifier(t *testing.T) {
	wall, spaced, plain := &trial.Metric{Name: "WALL"}, &trial.Metric{Name: "bytes sent"}, &trial.Metric{Name: "bytes_sent"}
	misses := &trial.Metric{Name: "L1 misses", Attributes: map[string]string{UniqueName: "l1"}}
	want := map[string]*trial.Metric{"time": wall, "WALL": wall, "bytes sent": spaced, "bytes_sent": plain, "L1 misses": misses, "l1": misses, "L1_misses": misses}
	if got := Names([]*trial.Metric{wall, spaced, plain, misses}, wall); !maps.Equal(got, want) {
		t.Errorf("the names are %v", got)
	}
}

func TestQuote(t *testing.T) {
	const name, quoted = `a "b" \c`, `"a \"b\" \\c"`
	if Quote(name) != quoted || Unquote(quoted) != name || Unquote("time") != "time" {
		t.Errorf("%s became %s, and %s became %s", name, Quote(name), quoted, Unquote(quoted))
	}
}

func TestParseUnit(t *testing.T) {
	for uom, want := range map[string]struct {
		unit  trial.Unit
		scale float64
	}{"USEC": {trial.Seconds, 1e-6}, "occ": {trial.Count, 1}, "bytes": {trial.Bytes, 1}, "joules": {"", 1}} {
		if unit, scale := ParseUnit(uom); unit != want.unit || scale != want.scale {
			t.Errorf("%s is %g %q", uom, scale, unit)
		}
	}
}

func TestTheSystemOfAnotherFormatHasANodeForEachHost(t *testing.T) {
	run := trialtest.Tree(t, map[string]trialtest.Seconds{"0": nil, "0.0.1": nil, "1": nil, "2": nil, "3": nil})
	for thread, host := range map[string]string{"0": "a", "1": "b", "2": "a"} {
		trialtest.Thread(t, run, thread).Host = host
	}
	var names []string
	for _, e := range NewSystem(run).All {
		names = append(names, e.Name)
	}
	const want = "machine,a,Process 0,Thread 0,Thread 1,Process 2,Thread 0,b,Process 1,Thread 0,node,Process 3,Thread 0"
	if got := strings.Join(names, ","); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
