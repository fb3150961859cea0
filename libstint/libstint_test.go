package libstint_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/cli"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/measure/toolchain"
	"github.com/stint/stint/internal/record/ledger"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

func TestMain(m *testing.M) {
	if cli.IsHelper() {
		cli.Main()
	}
	mpitest.ShareCache()
	os.Exit(m.Run())
}

const (
	warnings       = "-Wall -Wextra -Wshadow -Werror"
	memoryChecks   = "-fsanitize=address,undefined -fno-sanitize-recover=all"
	threadingCheck = "-fsanitize=thread"
)

// A program is built from testdata, with a libstint that has the same sanitizers.
type program string

func build(t *testing.T, source, sanitizers string, more ...string) program {
	t.Helper()
	compiler := map[string]string{".c": "cc", ".cc": "c++"}[filepath.Ext(source)]
	mpitest.Need(t, compiler)
	if os.Getenv("STINT_TEST_EMULATED") != "" {
		sanitizers = "" // under qemu they take minutes
	}
	flags := warnings + " " + sanitizers
	t.Setenv("STINT_CFLAGS", flags)
	core, err := toolchain.BuildCore(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	if err := core.PrepareForLinking(nil); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "app")
	args := slices.Concat([]string{"-g", "-pthread", "-o", path, filepath.Join("testdata", source)}, strings.Fields(flags), more, core.CompileFlags(), core.LinkFlags())
	if output, err := exec.CommandContext(t.Context(), compiler, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program(path)
}

type outcome struct {
	dir, stdout string
	warnings    []string
}

// run runs the program in a folder of its own, which it must leave with status 0.
func (p program) run(t *testing.T, argument string, env ...string) outcome {
	t.Helper()
	cmd := mpitest.Command(t, string(p), argument)
	cmd.Dir = t.TempDir()
	cmd.Env = append(append(os.Environ(), "PROFILEDIR=", "LD_LIBRARY_PATH=", "TSAN_OPTIONS=atexit_sleep_ms=0"), env...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return outcome{cmd.Dir, stdout.String(), strings.FieldsFunc(stderr.String(), func(r rune) bool { return r == '\n' })}
}

func (o outcome) warned(t *testing.T, texts ...string) outcome {
	t.Helper()
	if !slices.EqualFunc(o.warnings, texts, strings.Contains) {
		t.Errorf("want warnings with %q, got %q", texts, o.warnings)
	}
	return o
}

func (o outcome) open(t *testing.T, file string) *trial.Trial {
	t.Helper()
	profile, err := format.Open(filepath.Join(o.dir, file))
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

const keepLedger = ledger.DirVariable + "=."

// ledger decodes the one ledger that a run with keepLedger left.
func (o outcome) ledger(t *testing.T) *trial.Trial {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(o.dir, "*"+ledger.Extension))
	if len(files) != 1 {
		t.Fatalf("the ledgers are %q", files)
	}
	data, err := os.ReadFile(files[0])
	if err != nil {
		t.Fatal(err)
	}
	image, err := ledger.ParseImage(data)
	if err != nil {
		t.Fatal(err)
	}
	return decode(t, image)
}

func decode(t *testing.T, image ledger.Image) *trial.Trial {
	t.Helper()
	profile := trial.New()
	image.AddTo(profile, ledger.Placement{})
	if err := profile.Finish(); err != nil {
		t.Fatal(err)
	}
	return profile
}

// calls is the fact that a path below the root of a TAU profile was taken so often.
func calls(count float64, path string) formattest.Fact {
	return formattest.Fact{View: trial.Tree, Row: ".TAU application => " + path, Kind: trial.Calls, Value: count}
}

func flatCalls(thread string, count float64, name string) formattest.Fact {
	return formattest.Fact{Thread: thread, Row: name, Kind: trial.Calls, Value: count}
}

func TestAPI(t *testing.T) {
	app := build(t, "api.c", memoryChecks)
	t.Run("timers", func(t *testing.T) {
		profile := app.run(t, "timers").warned(t).open(t, ".")
		formattest.Check(t, profile, calls(3, "solve"), calls(6, "solve => dot"), calls(2, "step void ()"), calls(1, "setup"),
			flatCalls("5", 1, `a = > "b" c`), formattest.Fact{View: trial.User, Row: "size", Kind: trial.SumSqr, Value: 20})
		if id, _ := profile.FindRegion("setup"); !profile.Region(id).Phase || profile.Metadata["mesh"] != "<64 & up>" {
			t.Errorf("setup is %+v, and mesh %q", profile.Region(id), profile.Metadata["mesh"])
		}
	})
	t.Run("control", func(t *testing.T) {
		formattest.Check(t, app.run(t, "control").warned(t).open(t, "."),
			calls(2, "format"), calls(1, "write => format"), calls(2, "write"), calls(1, "running"), calls(1, "after"))
	})
	t.Run("query", func(t *testing.T) {
		if got := app.run(t, "query").warned(t).stdout; got != "TIME\nidle 0 0\nmain 1 2\nsleep 2 0\n" {
			t.Errorf("got %q", got)
		}
	})
	t.Run("dumps", func(t *testing.T) {
		run := app.run(t, "dumps", "PROFILEDIR=out/deep").warned(t)
		formattest.Check(t, run.open(t, "out/deep/dump.0.0.0"), calls(1, "main => step"))
		formattest.Check(t, run.open(t, "out/deep/early.0.0.0"), calls(1, "main => step"))
		formattest.Check(t, run.open(t, "out/deep/profile.0.0.0"), calls(2, "main => step"))
		formattest.Check(t, run.open(t, "out/deep/sel_dump.0.0.0"), flatCalls("", 1, "step"), flatCalls("", formattest.Absent, "main"))
		series, _ := filepath.Glob(filepath.Join(run.dir, "out/deep/dump__*__.0.0.0"))
		names, _ := os.ReadFile(filepath.Join(run.dir, "out/deep/dump_functionnames_n,c,t.0.0.0"))
		if len(series) != 2 || string(names) != "number of functions 2\nmain\nstep\n" {
			t.Errorf("the series is %q, and the names %q", series, names)
		}
	})
}

func TestCounters(t *testing.T) {
	exclusive := func(thread, row, metric string, value float64) formattest.Fact {
		return formattest.Fact{Thread: thread, Row: row, Metric: metric, Kind: trial.Exclusive, Value: value}
	}
	facts := []formattest.Fact{
		exclusive("0", "outer", "page-faults", 300), exclusive("0", "inner", "page-faults", 400), exclusive("0.0.1", "inner", "page-faults", 200),
		exclusive("0", "outer", "cells", 1), exclusive("0", "inner", "cells", 20), exclusive("0.1.0", "inner", "page-faults", 200),
		{Thread: "0", Row: "outer", Metric: "page-faults", Kind: trial.Inclusive, Value: 700},
	}
	// A sanitizer's shadow memory would fault too, so its run has only to end well.
	const wanted = "TAU_METRICS=TIME:Page-Faults:CPU_TIME:nonsense"
	build(t, "counters.c", memoryChecks).run(t, "", wanted)

	app := build(t, "counters.c", "")
	run := app.run(t, "", wanted).warned(t, "counter nonsense is left out", "forked")
	profile := run.open(t, ".")
	formattest.Check(t, profile, facts...)
	if want := "TIME page-faults CPU_TIME cells\n600 30\n"; run.stdout != want {
		t.Errorf("the query gave %q, want %q", run.stdout, want)
	}
	cpu, _ := profile.Inclusive(trial.ThreadID{}, "outer", "CPU_TIME")
	if wall, _ := profile.Inclusive(trial.ThreadID{}, ".TAU application", "TIME"); cpu <= 0 || cpu > wall {
		t.Errorf("%g s of CPU time in %g s", cpu, wall)
	}
}

func TestScopeStopsWhenAnExceptionPasses(t *testing.T) {
	formattest.Check(t, build(t, "scope.cc", memoryChecks).run(t, "").warned(t).open(t, "."), calls(3, "main => risky"), calls(3, "main => recover"))
}

func TestThreads(t *testing.T) {
	for _, sanitizers := range []string{memoryChecks, threadingCheck} {
		app := build(t, "threads.c", sanitizers)
		profile := app.run(t, "together").warned(t).open(t, ".")
		for thread := 1; thread <= 4; thread++ {
			formattest.Check(t, profile, flatCalls(fmt.Sprint("0.0.", thread), 2000, "work"))
		}
		formattest.Check(t, app.run(t, "lane").warned(t).open(t, "."), calls(3, "task => stage"))

		profile = app.run(t, "short-lived", keepLedger).warned(t).ledger(t)
		formattest.Check(t, profile, flatCalls("", 1500, "request"))
		if threads := len(profile.Threads()); threads > 1025 {
			t.Errorf("%d threads", threads)
		}
	}
}

func TestFaults(t *testing.T) {
	app := build(t, "faults.c", memoryChecks)
	for _, test := range []struct {
		fault, warning string
		facts          []formattest.Fact
	}{
		{"overlap", `"b" was still open`, []formattest.Fact{calls(2, "a => b"), calls(2, "next")}},
		{"stray", `"stray" was stopped without being started`, []formattest.Fact{calls(1, "a => b")}},
		{"thread", `"leaked" was still open when its thread ended`, []formattest.Fact{calls(2, "leaked")}},
		{"deep", "nested more than 1024 deep", []formattest.Fact{flatCalls("", 100_000, "recurse"), calls(1, "after")}},
		{"fork", "the program forked", []formattest.Fact{
			flatCalls("0.0.0", 1, "parent"), flatCalls("0.0.0", formattest.Absent, "child"), flatCalls("0.1.0", 1, "child"), flatCalls("0.2.0", 1, "child"),
		}},
		{"exec", "the program called exec", []formattest.Fact{flatCalls("0.0.0", 2, "before"), flatCalls("0.1.0", 1, "plain")}},
	} {
		t.Run(test.fault, func(t *testing.T) {
			formattest.Check(t, app.run(t, test.fault).warned(t, test.warning).open(t, "."), test.facts...)
		})
	}
	t.Run("unwritable folder", func(t *testing.T) {
		app.run(t, "plain", "PROFILEDIR="+os.DevNull+"/profiles").warned(t, "cannot write the profile")
	})
	t.Run("no folder for the ledger", func(t *testing.T) {
		formattest.Check(t, app.run(t, "plain", ledger.DirVariable+"=missing/dir").warned(t, "cannot keep a ledger").open(t, "."), calls(1, "plain"))
	})
	t.Run("no room", func(t *testing.T) {
		profile := app.run(t, "full", keepLedger).warned(t).ledger(t)
		formattest.Check(t, profile, flatCalls("", 2, "known"))
		if !slices.Equal(profile.Warnings, []string{ledger.FullWarning}) {
			t.Errorf("the warnings are %q", profile.Warnings)
		}
	})
	t.Run("closed descriptors", func(t *testing.T) {
		formattest.Check(t, app.run(t, "close", keepLedger).warned(t).ledger(t), flatCalls("", 1, "timer 4999"))
	})
}

func TestTimersNeverCallMalloc(t *testing.T) {
	self, _ := os.Executable() // which names the functions, as stint does
	instrumented := build(t, "allocator.c", "", "-finstrument-functions", "-fno-builtin").run(t, "", keepLedger, "STINT_BUILDER="+self).warned(t).ledger(t)
	if names := instrumented.RowName(trial.Tree, 1); !strings.HasPrefix(names, "app => cut ") {
		t.Errorf("the first path is %s", names)
	}
	app := build(t, "reentry.c", "") // a sanitizer has a malloc of its own
	for scenario, want := range map[string]string{"malloc": "heap 799", "handler": "handler 499"} {
		formattest.Check(t, app.run(t, scenario, keepLedger).warned(t).ledger(t), flatCalls("", 2, want))
	}
}

// The option makes GNU ld do as lld does. It is a source's hook that writes the profile.
func TestTheLinkerDropsNoSource(t *testing.T) {
	app := build(t, "api.c", "-O0 -Wl,--gc-sections,-z,start-stop-gc")
	formattest.Check(t, app.run(t, "timers").warned(t).open(t, "."), calls(3, "solve"))
}

// Then libstint has no C library behind it. A script that resets LD_PRELOAD leaves a run's other variables.
func TestALibraryMayLoadTheRuntimeAfterTheCLibrary(t *testing.T) {
	library := build(t, "api.c", "", "-shared", "-fPIC") // which has main
	app := filepath.Join(t.TempDir(), "app")
	compilerOutput(t, "cc", "-o", app, string(library))
	formattest.Check(t, program(app).run(t, "timers", keepLedger, "STINT_SAMPLE=1").warned(t).ledger(t), flatCalls("", 3, "solve"))
}
