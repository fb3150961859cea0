package perf_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/perf"
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/trial"
)

// A workspace is a folder with the program "work", and a home for perf's cache.
type workspace struct {
	testing.TB
	dir string
}

func newWorkspace(tb testing.TB, flags ...string) workspace {
	w := workspace{tb, tb.TempDir()}
	tb.Setenv("HOME", tb.TempDir())
	tb.Setenv("PERF_BUILDID_DIR", "")
	tb.Setenv("DEBUGINFOD_URLS", "")
	w.build(flags...)
	return w
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) build(flags ...string) {
	formattest.Output(w, ".", slices.Concat([]string{"cc", "-g", "-pthread", "-o", w.path("work"), "testdata/work.c"}, flags)...)
}

func (w workspace) run(script string) string { return formattest.Output(w, w.dir, "sh", "-ec", script) }

// record skips a test on a machine that does not let perf record. Events with :u spare perf the slow loading of the kernel's names.
func (w workspace) record(options string) {
	if !strings.Contains(options, "-o") {
		options += " -o perf.data"
	}
	cmd := exec.CommandContext(w.Context(), "sh", "-c", "perf record -q --no-bpf-event "+options+" ./work")
	cmd.Dir = w.dir
	if output, err := cmd.CombinedOutput(); err != nil {
		testenv.Require(w, fmt.Errorf("perf record %s: %w\n%s", options, err, output))
	}
}

func (w workspace) open(name string) *trial.Trial {
	return formattest.Read(w, perf.Reader, formats.NewFile(w.path(name)))
}

func (w workspace) content() string {
	content, err := os.ReadFile(w.path("perf.data"))
	if err != nil {
		w.Fatal(err)
	}
	return string(content)
}

var (
	eventHeading = regexp.MustCompile(`^# Samples: .* of events? '([^':/]+)`)
	reportRow    = regexp.MustCompile(`^ +(\d+) +(\d+) +(\S+) +\[.\] (\S+)`)
)

// checkAgainstReport compares each event's total, and each function of the program.
func (w workspace) checkAgainstReport(ours *trial.Trial) {
	type key struct{ metric, module, function string }
	theirs, totals, metric := map[key]float64{}, map[string]float64{}, ""
	for line := range strings.Lines(w.run("perf report --stdio --no-children --no-group --no-inline -g none -F sample,period,dso,sym")) {
		if match := eventHeading.FindStringSubmatch(line); match != nil {
			metric = strings.Replace(match[1], "cpu-clock", "time", 1)
		} else if match := reportRow.FindStringSubmatch(line); match != nil {
			samples, _ := strconv.ParseFloat(match[1], 64)
			period, _ := strconv.ParseFloat(match[2], 64)
			if metric == "time" || metric == "task-clock" {
				period /= 1e9
			}
			totals[metric], totals["samples"] = totals[metric]+period, totals["samples"]+samples
			if !strings.HasPrefix(match[4], "0x") {
				theirs[key{metric, match[3], match[4]}] += period
			}
		}
	}
	if theirs[key{"time", "work", "spin"}] == 0 {
		w.Fatalf("perf report has no time in spin, but %v", theirs)
	}
	inKernel, named := 0, false
	for k, want := range theirs {
		if k.module == "work" && !strings.HasPrefix(k.function, "_") && !strings.Contains(k.function, "_tm_") && k.function != "frame_dummy" { // libc's start files give no sizes
			formattest.Check(w, ours, formattest.Fact{Row: k.function, Metric: k.metric, Kind: trial.Exclusive, Value: want})
		} else if _, known := ours.FindRegion(k.function); k.module == "[kernel.kallsyms]" {
			inKernel, named = inKernel+1, named || known // the kernel has several names for some functions
		}
	}
	if inKernel > 3 && !named {
		w.Errorf("none of the kernel's %d functions is named", inKernel)
	}
	for name, want := range totals {
		column, _ := ours.Values(trial.Flat, trial.Exclusive, ours.Metric(name))
		var got float64
		for _, value := range column.Total().Values {
			got += value
		}
		if math.Abs(got-want) > 1e-9*want {
			w.Errorf("%s adds up to %v, and in perf report to %v", name, got, want)
		}
	}
}

// checkPaths compares the call paths with those that perf script prints. It leaves out main, as
// perf's unwinder loses its way in a process that has called exec.
func (w workspace) checkPaths(ours *trial.Trial) {
	theirs := formattest.Read(w, perf.Reader, formattest.Text("script", w.run("perf script --no-inline -F +pid")))
	if got, want := len(ours.Threads()), len(theirs.Threads()); got != want || got != 3 {
		w.Errorf("there are %d threads, and %d in perf script; want 3", got, want)
	}
	for _, function := range []string{"worker", "child", "descend", "spin"} {
		fact := formattest.Fact{Row: function}
		if fact.Value = fact.Measure(w, theirs); !(fact.Value > 0) {
			w.Errorf("perf script has no time below %s", function)
		}
		formattest.Check(w, ours, fact)
	}
}

func TestAgreesWithPerf(t *testing.T) {
	for name, options := range map[string]string{
		"by frequency":         "-e cpu-clock -g",
		"by period, flat":      "-e cpu-clock -c 300000",
		"several events":       "-e page-faults/period=3/,cpu-clock,task-clock -g -d",
		"compressed":           "-e cpu-clock -g -z",
		"compressed, in bits":  "-e cpu-clock -g -z -m 16 --mmap-flush 1",
		"in a pipe":            "-e cpu-clock,page-faults -g -o - >perf.data",
		"ids in the mappings":  "-e cpu-clock -g --buildid-mmap",
		"with copies of stack": "-e cpu-clock -F 2000 --call-graph dwarf",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.record(options)
			ours := w.open("perf.data")
			if w.checkAgainstReport(ours); strings.Contains(options, " -g") || strings.Contains(options, "dwarf") {
				w.checkPaths(ours)
			} else if ours.Shape != trial.FlatList {
				t.Error("a recording without chains has call paths")
			}
			if ours.Incomplete || slices.ContainsFunc(ours.Warnings, func(text string) bool { return strings.Contains(text, "work:") }) {
				t.Errorf("the warnings are %q", ours.Warnings)
			}
		})
	}
}

func TestCountersReadWithALeadersSamples(t *testing.T) {
	w := newWorkspace(t)
	w.record("-e '{cpu-clock,page-faults}:S'")
	w.checkAgainstReport(w.open("perf.data"))
}

func TestUnwindingWithoutFramePointers(t *testing.T) {
	w := newWorkspace(t, "-O1", "-fno-inline", "-fomit-frame-pointer")
	w.record("-e cpu-clock -F 2000 --call-graph dwarf")
	w.checkPaths(w.open("perf.data"))
	w.record("-e cpu-clock -F 2000 --call-graph dwarf,16")
	formattest.CheckComplaint(t, perf.Reader, "could not be followed to their start", formats.NewFile(w.path("perf.data")))
}

func TestGeneratedCodeIsNamedFromItsMap(t *testing.T) {
	w := newWorkspace(t)
	formattest.Output(t, ".", "cc", "-O1", "-o", w.path("work"), "testdata/generated.c")
	w.record("-e cpu-clock:u")
	if samples := (formattest.Fact{Row: "compiled at run time", Metric: "samples", Kind: trial.Exclusive}).Measure(t, w.open("perf.data")); !(samples > 0) {
		t.Errorf("the generated code has %v samples", samples)
	}
}

func TestRecordingInAFolder(t *testing.T) {
	w := newWorkspace(t)
	w.record("-e cpu-clock -g --threads")
	w.checkAgainstReport(w.open("perf.data/data"))
}

func TestScriptWithAnyFields(t *testing.T) {
	for _, options := range []string{"-g", ""} {
		w := newWorkspace(t)
		w.record("-e cpu-clock:u --sample-cpu " + options)
		fact := formattest.Fact{Row: "spin", Metric: "samples", Kind: trial.Exclusive}
		fact.Value = fact.Measure(t, w.open("perf.data"))
		for _, fields := range []string{
			"--header --ns --show-task-events --show-mmap-events", "-F +pid,+misc", "-F -dso,-symoff", "-F -period", "-F -time", "-F -event",
			"-F ip,sym", "-F comm,ip,sym,dso", "-F comm,pid,tid,cpu,period,ip,sym", "-F tid,time,period,ip,sym",
		} {
			ours := formattest.Read(t, perf.Reader, formattest.Text(fields, w.run("perf script "+fields)))
			if formattest.Check(t, ours, fact); len(ours.Warnings) > 0 {
				t.Errorf("%s: the warnings are %q", fields, ours.Warnings)
			}
		}
	}
}

func TestTimeAtEachLine(t *testing.T) {
	w := newWorkspace(t, "-no-pie")
	w.record("-e cpu-clock -g")
	ours := w.open("perf.data")
	lines, err := ours.Lines()
	if err != nil {
		t.Fatal(err)
	}
	var hot float64
	total := lines.Seconds.Total()
	for i, id := range total.IDs {
		if line := lines.All()[id]; line.Function == "spin" && strings.HasSuffix(line.File, "work.c") && line.Number == 15 {
			hot += total.Values[i]
		}
	}
	if all := (formattest.Fact{Row: "spin", Kind: trial.Exclusive}).Measure(t, ours); hot < 0.9*all || hot > 1.001*all {
		t.Errorf("the loop's line has %v s of the function's %v s", hot, all)
	}
}

func TestOnlyTheBuildThatRanGivesNames(t *testing.T) {
	for name, c := range map[string]struct {
		options, then string
		named         bool
		warning       string
	}{
		"rebuilt, but in perf's cache": {"", "rebuild", true, ""},
		"rebuilt":                      {"-N", "rebuild", false, "work: another build"},
		"rebuilt, with no build id":    {"-B", "rebuild", false, "work: another build"},
		"removed":                      {"-N", "rm work", false, "work: not found"},
		"moved with the profile":       {"-N", "mkdir moved; mv work perf.data moved", true, ""},
		"copied, with no build id":     {"-B", "mkdir moved; cp work perf.data moved; rm work", true, "work: used for names, but may be another build"},
	} {
		t.Run(name, func(t *testing.T) {
			w, profile := newWorkspace(t), "perf.data"
			w.record("-e cpu-clock:u " + c.options)
			if c.then == "rebuild" {
				w.build("-DSTEPS=1")
			} else if w.run(c.then); strings.Contains(c.then, "moved") {
				profile = "moved/perf.data"
			}
			ours := w.open(profile)
			_, named := ours.FindRegion("spin")
			warnings := strings.Join(ours.Warnings, "\n")
			if named != c.named || !strings.Contains(warnings, c.warning) || c.warning == "" && strings.Contains(warnings, "work:") {
				t.Errorf("spin is named: %v; the warnings are %q", named, warnings)
			}
		})
	}
}

func TestDamagedData(t *testing.T) {
	w := newWorkspace(t)
	w.record("-e cpu-clock -g")
	content := w.content()
	const dataSizeAt = 48
	for _, c := range []struct{ content, want string }{
		{content[:50], "the file is cut short"},
		{content[:len(content)/2], "the file is cut short; only what comes before is read"},
		{content[:len(content)-1], "after the samples"},
		{content[:dataSizeAt] + "\x00\x00\x00\x00" + content[dataSizeAt+4:len(content)/2], "perf did not finish the file"},
		{"2ELIFREP" + content[8:], "big-endian"},
	} {
		formattest.CheckComplaint(t, perf.Reader, c.want, formattest.Text("perf.data", c.content))
	}
}

func FuzzData(f *testing.F) {
	w := newWorkspace(f, "-DSTEPS=200000", "-static") // so that no case reads the debug information of libc
	var seeds []string
	for _, options := range []string{"-g", "-z --call-graph dwarf,256", "-o - >perf.data"} {
		w.record("-e cpu-clock:u,page-faults:u " + options)
		seeds = append(seeds, w.content())
	}
	formattest.Fuzz(f, perf.Reader, "perf.data", seeds...)
}
