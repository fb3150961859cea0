package counters

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stint/stint/libstint"
)

func TestTheWholeTableIsRead(t *testing.T) {
	rows := table()
	if want := strings.Count(libstint.CounterTable, "\nCOUNTER("); len(rows) != want {
		t.Errorf("%d rows of %d", len(rows), want)
	}
	terms := regexp.MustCompile(`^([0134]:0x[0-9a-f]+\*[1-9][0-9]* ?){0,5}$`)
	for _, r := range rows {
		if _, err := regexp.CompilePOSIX(r.processors); err != nil || !terms.MatchString(r.terms) {
			t.Errorf("%+v is malformed (%v)", r, err)
		}
	}
}

func TestFloatingPointGoesByTheProcessor(t *testing.T) {
	x86 := func(vendor, family, model string) string {
		return "processor\t: 0\nvendor_id\t: " + vendor + "\ncpu family\t: " + family + "\nmodel\t\t: " + model + "\nmodel name\t: Fast\n\nprocessor\t: 1\nmodel\t\t: 1\n"
	}
	for cpuinfo, want := range map[string][]term{
		x86("GenuineIntel", "6", "143"):                                     {{4, 0x3c7, 1}, {4, 0x4c7, 2}, {4, 0x18c7, 4}, {4, 0x60c7, 8}, {4, 0x80c7, 16}},
		x86("GenuineIntel", "6", "63"):                                      nil, // Haswell
		x86("AuthenticAMD", "23", "49"):                                     {{4, 0xf03, 1}},
		x86("AuthenticAMD", "25", "1"):                                      {{4, 0xf03, 1}},
		x86("AuthenticAMD", "25", "17"):                                     {{4, 0x1f03, 1}},
		"CPU implementer\t: 0x46\nCPU architecture: 8\nCPU part\t: 0x001\n": {{4, 0x80c0, 4}, {4, 0x80c1, 1}},
	} {
		got, err := define("papi_fp_ops", processorOf(cpuinfo))
		if !slices.Equal(got.terms, want) || (err != nil) != (want == nil) || errors.Is(err, errUnknown) {
			t.Errorf("%s: got %+v, %v", processorOf(cpuinfo), got, err)
		}
	}
}

func TestRawAndUnknownNames(t *testing.T) {
	if got, err := define("r01c7", ""); err != nil || !slices.Equal(got.terms, []term{{4, 0x1c7, 1}}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := define("rounds", ""); !errors.Is(err, errUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestTurnsAreScaledUp(t *testing.T) {
	var g group
	sum := tally{weight: 2, copies: []member{g.join()}}
	for _, step := range []struct {
		enabled, running, events uint64
		want                     float64
	}{
		{10, 0, 0, math.NaN()}, // no turn yet
		{20, 10, 50, 100},      // seen throughout
		{40, 20, 100, 200},     // seen for half the time
		{50, 20, 100, 100},     // unseen, at 5 events a nanosecond
	} {
		copy(g.last, g.now)
		copy(g.now, []uint64{1, step.enabled, step.running, step.events})
		if got := sum.estimate(); got != step.want && !(math.IsNaN(got) && math.IsNaN(step.want)) {
			t.Errorf("%+v: got %g", step, got)
		}
	}
}

// The layout and the numbers are those of the kernel's intel-hybrid.txt.
func TestEachKindOfCoreGetsACopy(t *testing.T) {
	types := coreTypesIn(fstest.MapFS{
		"cpu_atom/cpus": {}, "cpu_atom/type": {Data: []byte("8\n")},
		"cpu_core/cpus": {}, "cpu_core/type": {Data: []byte("4\n")},
		"power/cpumask": {}, "power/type": {Data: []byte("9\n")},
	})
	for one, want := range map[term][]event{
		{0, 1, 1}:        {{term{0, 0x800000001, 1}, 1}, {term{0, 0x400000001, 1}, 2}},
		{raw, 0x1a, 1}:   {{term{8, 0x1a, 1}, 1}, {term{4, 0x1a, 1}, 2}},
		{software, 2, 1}: {{term{software, 2, 1}, 0}},
	} {
		if got := one.copies(types); !slices.Equal(got, want) {
			t.Errorf("%v: got %v", one, got)
		}
	}
}
