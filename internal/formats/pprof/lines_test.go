package pprof_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/pprof"
)

// atLine is the profile of a process that spent two seconds at one line of a function that starts at line 3.
func atLine(t *testing.T, name string, line int64) *formats.File {
	function := &profile.Function{ID: 1, Name: name, Filename: "a.c", StartLine: 3}
	location := &profile.Location{ID: 1, Line: []profile.Line{{Function: function, Line: line}}}
	p := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		Function:   []*profile.Function{function}, Location: []*profile.Location{location},
		Sample: []*profile.Sample{{Location: []*profile.Location{location}, Value: []int64{200, 2e9}}},
	}
	var content bytes.Buffer
	if err := p.WriteUncompressed(&content); err != nil {
		t.Fatal(err)
	}
	return formats.NewMemoryFile(name+".pb", content.Bytes())
}

func TestEachProcessKeepsItsLines(t *testing.T) {
	p := formattest.Read(t, pprof.Reader, atLine(t, "smooth", 5), atLine(t, "refine", 8))
	lines, err := p.Lines()
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(lines.All(), lines.Seconds.Row(p.Threads()[0]), lines.Seconds.Row(p.Threads()[1]))
	if want := "[{0 smooth a.c 5} {1 refine a.c 8}] {[0] [2]} {[1] [2]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if formattest.Read(t, pprof.Reader, atLine(t, "smooth", 3)).HasLines() {
		t.Error("the first lines of functions are taken for those of the samples")
	}
}
