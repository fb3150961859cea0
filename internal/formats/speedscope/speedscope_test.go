package speedscope_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/speedscope"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

const sampled = `{"profiles": [
{"weights": [2, 3, 5, 7], "samples": [[0, 1], [0, 2], [0, 1, 3], []], "type": "sampled", "name": "first", "unit": "milliseconds"},
{"type": "sampled", "unit": "bytes", "samples": [[0]], "weights": [64]}],
"shared": {"frames": [{"name": "main", "file": "a.py", "line": 3, "col": null},
{"name": "run", "file": "a.py", "line": 10}, {"name": "run", "file": "a.py", "line": 11}, {"name": "run", "file": "b.py", "line": 1}]},
"exporter": "py-spy@0.4.0"}
`

const evented = `{"shared": {"frames": [{"name": "main"}, {"name": "walk"}]}, "profiles": [{"type": "evented", "unit": "nanoseconds", "events": [
{"type": "O", "frame": 0, "at": 1700000000000000001}, {"type": "O", "frame": 1, "at": 1700000000000000003},
{"type": "O", "frame": 1, "at": 1700000000000000004}, {"type": "C", "frame": 1, "at": 1700000000000000008},
{"type": "C", "frame": 1, "at": 1700000000000000010}, {"type": "C", "frame": 0, "at": 1700000000000000011}]}]}
`

func read(t *testing.T, content string) *trial.Trial {
	t.Helper()
	return formattest.Read(t, speedscope.Reader, formattest.Text("a.json", content))
}

func TestSampled(t *testing.T) {
	tr := read(t, sampled)
	formattest.CheckTable(t, tr, `
		flat | 0 | run (a.py)                       |       | exclusive | 0.005
		tree | 0 | main => run (a.py) => run (b.py) |       | exclusive | 0.005
		flat | 0 | <no stack>                       |       | exclusive | 0.007
		flat | 1 | main                             | bytes | exclusive | 64
		flat | 0 | main                             |       | calls     | absent`)
	lines, err := tr.Lines()
	if err != nil {
		t.Fatal(err)
	}
	at := slices.IndexFunc(lines.All(), func(line trial.Line) bool { return line.File == "a.py" && line.Number == 11 })
	if seconds, _ := lines.Seconds.Total().At(trial.ID(at)); seconds != 0.003 {
		t.Errorf("a.py:11 has %v s", seconds)
	}
}

func TestProfilesAreNotTakenToShareWork(t *testing.T) {
	if got := read(t, sampled).Metadata[wellknown.UnrelatedKey]; got != wellknown.UnrelatedRanks {
		t.Errorf("what is unrelated is %q", got)
	}
}

func TestOtherToolsLinesAreWhereFunctionsStart(t *testing.T) {
	tr := read(t, strings.Replace(sampled, "py-spy", "other", 1))
	if formattest.CheckTable(t, tr, "flat | 0 | run (a.py:11) | | exclusive | 0.003"); tr.HasLines() {
		t.Error("the trial has time by line")
	}
}

func TestEvented(t *testing.T) {
	formattest.CheckTable(t, read(t, evented), `
		flat | 0 | main | | exclusive | 3e-9
		flat | 0 | walk | | inclusive | 7e-9
		flat | 0 | walk | | calls     | 2`)
}

func TestDamage(t *testing.T) {
	for _, whole := range []string{sampled, evented} {
		for size := range len(whole) - 1 {
			formattest.CheckComplaint(t, speedscope.Reader, "the file is cut short", formattest.Text("a.json", whole[:size]))
		}
	}
	changed := func(content, old, with string) string { return strings.Replace(content, old, with, 1) }
	for content, want := range map[string]string{
		changed(sampled, "[0, 2]", "[0, 9]"):                   "the frame 9, but there are only 4",
		changed(sampled, "[0, 2]", `["0"]`):                    "no string in this place",
		changed(sampled, "2, 3, ", ""):                         "4 samples but 2 weights",
		changed(sampled, "[2,", "[-2,"):                        "negative",
		changed(sampled, "milliseconds", "fortnights"):         `the unit "fortnights"`,
		changed(evented, `"C", "frame": 1`, `"C", "frame": 0`): "not the innermost",
		changed(evented, `"C", "frame": 0`, `"O", "frame": 0`): "2 frames open",
		changed(evented, "1700000000000000008", "8"):           "follows one at",
		evented + evented:                                      "more follows",
	} {
		formattest.CheckComplaint(t, speedscope.Reader, want, formattest.Text("a.json", content))
	}
}

func TestWrittenFileHasWhatTheSchemaRequires(t *testing.T) {
	source := read(t, sampled)
	var out strings.Builder
	dropped, err := speedscope.Writer.File(&out, source, source.Metrics())
	if err != nil || !slices.Equal(dropped, []string{"every metric but time is left out"}) {
		t.Fatalf("%q is dropped, with the error %v", dropped, err)
	}
	var file struct {
		Schema   string `json:"$schema"`
		Profiles []map[string]any
	}
	if err := json.Unmarshal([]byte(out.String()), &file); err != nil || file.Schema == "" || len(file.Profiles) != 2 {
		t.Fatalf("%v in %s", err, &out)
	}
	for _, key := range []string{"type", "name", "unit", "startValue", "endValue", "samples", "weights"} {
		if file.Profiles[1][key] == nil {
			t.Errorf("a profile without samples lacks %s", key)
		}
	}
	formattest.CheckTable(t, read(t, out.String()), `
		flat | 0 | main                             | | inclusive | 0.01
		tree | 0 | main => run (a.py) => run (b.py) | | exclusive | 0.005`)
}

func Fuzz(f *testing.F) { formattest.Fuzz(f, speedscope.Reader, "a.json", sampled, evented) }
