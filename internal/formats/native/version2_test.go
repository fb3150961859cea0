package native

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

// released returns a file that the first release wrote. None of them may be written again.
func released(name string) *formats.File {
	return formats.NewFile(filepath.Join("testdata", "version2", name+".stint"))
}

// openReleased also checks that the file is the same trial once it is written in the present version.
func openReleased(t *testing.T, name string) *trial.Trial {
	old := formattest.Read(t, Reader, released(name))
	formattest.CheckSame(t, formattest.Describe(formattest.Read(t, Reader, inMemory(encode(t, old)))), formattest.Describe(old))
	return old
}

// The expected values are those that the release printed.
func TestVersion2KeepsItsLinesAndInventsNoThread(t *testing.T) {
	got := openReleased(t, "run")
	if seconds, _ := got.Exclusive(trial.ThreadID{Node: 1}, "heat => main => refine", "TIME"); math.Abs(seconds-6.82) > 0.005 {
		t.Errorf("refine has %v s", seconds)
	}
	lines, err := got.Lines()
	if err != nil || lines.Summed == nil || !lines.Seconds.Empty() || len(got.Attachments) > 0 || got.HasTimeSeries() {
		t.Fatalf("the lines are %+v, %v; the attachments %q", lines, err, got.Attachments)
	}
	var shown []string
	for i, id := range lines.Summed.IDs {
		shown = append(shown, fmt.Sprintf("%v %.2f", lines.All()[id], lines.Summed.Values[i]))
	}
	if want := []string{"{-1 smooth heat.c 8} 7.00", "{-1 refine heat.c 12} 6.82"}; !slices.Equal(shown, want) {
		t.Errorf("got %q, want %q", shown, want)
	}
}

func TestVersion2SaysWhyARunStopped(t *testing.T) {
	killed := openReleased(t, "killed")
	for rank, signal := range []int{15, 9} {
		if h := killed.Threads()[rank].Halt; h.Cause != (trial.Cause{Kind: trial.Signaled, Code: signal}) {
			t.Errorf("rank %d halted with %#v", rank, h)
		}
	}
	lost := openReleased(t, "lost")
	want := []trial.Absence{
		{Ranks: []trial.RankRange{{First: 0, Last: 0}, {First: 2, Last: 4}}, Reason: lost.Warnings[1]},
		{Ranks: []trial.RankRange{{First: 1, Last: 1}}, Host: "node1", Seconds: 0.9, Reason: lost.Warnings[2]},
	}
	if !reflect.DeepEqual(lost.Absences, want) || lost.Threads()[0].Halt.Cause.Kind != trial.Checkpointed {
		t.Errorf("the absences are %+v, and the halt %#v", lost.Absences, lost.Threads()[0].Halt)
	}
}

func TestEveryReasonOfVersion2HasItsCause(t *testing.T) {
	for reason, want := range map[string]trial.Cause{
		"still running":                          {Kind: trial.Running},
		"still running when the command ended":   {Kind: trial.Outlived},
		"running at the last checkpoint":         {Kind: trial.Checkpointed},
		"killed by SIGSYS":                       {Kind: trial.Signaled, Code: 31},
		"killed by signal 40":                    {Kind: trial.Signaled, Code: 40},
		"exited with status 3":                   {Kind: trial.Exited, Code: 3},
		"exited without MPI_Finalize":            {Kind: trial.Exited},
		"called MPI_Abort with code -1":          {Kind: trial.Aborted, Code: -1},
		"called shmem_global_exit with status 0": {Kind: trial.GlobalExit},
		"died":                                   {Kind: trial.Died},
		"its stint run was killed":               {Kind: trial.CollectorKilled},
		"out of coffee after 3":                  {},
	} {
		if got := parseCause(reason); got != want {
			t.Errorf("%q gives %#v", reason, got)
		}
	}
}

func TestVersion2GetsThePresentNamesOfFormats(t *testing.T) {
	for _, name := range []string{"pprof", "taudump"} {
		if got := openReleased(t, name).Origin; got != name {
			t.Errorf("a trial of the format %s is taken for %s", name, got)
		}
	}
}
