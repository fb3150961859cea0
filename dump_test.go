package stint_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

func TestDumpsCountRunningTimersAndLeaveThemRunning(t *testing.T) {
	run := measure(t, func() {
		stint.SetNode(3)
		within("main", func() {
			tick("step")
			if err := errors.Join(
				stint.Dump(stint.DumpOptions{}),
				stint.Dump(stint.DumpOptions{Prefix: "early"}),
				stint.Dump(stint.DumpOptions{Timers: []string{"step"}}),
				stint.Dump(stint.DumpOptions{Timestamp: true}),
				stint.Dump(stint.DumpOptions{Timestamp: true}),
				stint.DumpTimerNames(),
			); err != nil {
				t.Error(err)
			}
			tick("step")
		})
	}, "PROFILEDIR=out").warned(t)

	file := func(prefix string) string { return filepath.Join(run.dir, "out", prefix+".3.0.1") }
	formattest.Check(t, open(t, file("dump")), calls(1, "main"), calls(1, "main", "step"))
	formattest.Check(t, open(t, file("early")), calls(1, "main", "step"))
	formattest.Check(t, open(t, file("profile")), calls(1, "main"), calls(2, "main", "step"))
	formattest.Check(t, open(t, file("sel_dump")),
		formattest.Fact{Row: "step", Kind: trial.Calls, Value: 1}, formattest.Fact{Row: "main", Kind: trial.Calls, Value: formattest.Absent})
	if series, _ := filepath.Glob(file("dump__*__")); len(series) != 2 {
		t.Errorf("the series is %q", series)
	}
	if names, err := os.ReadFile(filepath.Join(run.dir, "out", "dump_functionnames_n,c,t.3.0.0")); string(names) != "number of functions 2\nmain\nstep\n" {
		t.Errorf("the names are %q (%v)", names, err)
	}
}

func TestQuery(t *testing.T) {
	measure(t, func() {
		stint.NewTimer("idle")
		defer stint.Start("main").Stop()
		tick("step")
		tick("step")
		if names := stint.TimerNames(); !slices.Equal(names, []string{"idle", "main", "step"}) {
			t.Errorf("the names are %q", names)
		}
		data := stint.Query()
		if idle, main := data[0], data[1]; idle.Calls != 0 || main.Calls != 1 || main.ChildCalls != 2 || main.Inclusive[0] <= data[2].Inclusive[0] {
			t.Errorf("got %+v", data)
		}
	}).warned(t)
}

// The package lands in other people's programs.
func TestDependsOnLittle(t *testing.T) {
	modules, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for module := range strings.FieldsSeq(string(modules)) {
		if module != "golang.org/x/sys" {
			t.Errorf("package stint depends on %s", module)
		}
	}
}
