package callgrind_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/callgrind"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

const profile = `version: 1
creator: callgrind-3.19.0
pid: 7
cmd:  ./app -n 2
part: 1
positions: instr line
events: Ir Dr
summary: 112 9

ob=(1) /bin/app
fl=(1) main.c
fn=(1) main
0x10 3 10 1
cfi=(2) tree.c
cfn=(2) walk
calls=2 0x80 20
+4 +1 85 8
fi=(3) inline.h
+2 40 2
jcnd=1/2 +8 *
* *
cfn=(3) helper
calls=1 0x90 9
* * 3

fl=(2)
fn=(2)
0x80 20 30 8
cfn=(4) walk'2
calls=2 * *
* +1 50
cfn=(3)
calls=1 * *
* * 5
fn=(4)
0x80 20 50
cfn=(4)
calls=3 * *
* +1 70
fn=(3)
0xa0 30 5
fl=(3)
fn=(3)
0x90 9 3

totals: 100 9
`

func read(t *testing.T, contents ...string) *trial.Trial {
	t.Helper()
	var files []*formats.File
	for _, content := range contents {
		files = append(files, formattest.Text("callgrind.out", content))
	}
	tr := formattest.Read(t, callgrind.Reader, files...)
	if len(tr.Warnings) > 0 {
		t.Errorf("the warnings are %q", tr.Warnings)
	}
	return tr
}

func TestCostsAndCalls(t *testing.T) {
	tr := read(t, profile)
	formattest.CheckTable(t, tr, `
		flat | 0 | main              | Ir | exclusive | 12
		flat | 0 | main              | Ir | inclusive | 100
		flat | 0 | main              | Dr | inclusive | 9
		flat | 0 | main              |    | calls     | absent
		flat | 0 | walk              | Ir | exclusive | 80
		flat | 0 | walk              | Ir | inclusive | 85
		flat | 0 | walk              |    | calls     | 7
		flat | 0 | helper (tree.c)   | Ir | exclusive | 5
		flat | 0 | helper (inline.h) | Ir | exclusive | 3
		tree | 0 | main => walk      | Ir | inclusive | 85
		tree | 0 | walk => walk      | Ir | inclusive | 50
		tree | 0 | walk => walk      |    | calls     | 5`)
	lines, err := tr.Lines()
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[trial.Line]float64{
		{Path: trial.None, Function: "main", File: "inline.h", Number: 40}: 2,
		{Path: trial.None, Function: "walk", File: "tree.c", Number: 20}:   80,
	} {
		if got, _ := lines.Seconds.Total().At(lines.Add(line)); got != want {
			t.Errorf("%+v has %v, want %v", line, got, want)
		}
	}
}

func TestPartsThreadsAndProcesses(t *testing.T) {
	with := func(text string) string { return strings.Replace(profile, "part: 1", text, 1) }
	formattest.CheckTable(t, read(t, profile+with("part: 2"), with("part: 3"), with("part: 1\nthread: 2"), with("pid: 8"), with("pid: 8")), `
		flat | 0.0.0 | main | Ir | inclusive | 300
		flat | 0.0.1 | main | Ir | inclusive | 100
		flat | 1.0.0 | main | Ir | inclusive | 100
		flat | 2.0.0 | main | Ir | inclusive | 100`)
}

func TestOtherToolsUnitsAndCallees(t *testing.T) {
	formattest.CheckTable(t, read(t, "events: Time_(10ns) Memory_(bytes)\nfl=b.php\nfn=f\n2 100 64\nfl=a.php\nfn={main}\n1 50 -8\ncfn=f\ncalls=1 0 0\n1 100 64\nsummary: 170 4096\n"), `
		flat | 0 | f      | Time   | exclusive | 1e-6
		flat | 0 | f      |        | calls     | 1
		flat | 0 | {main} | Memory | inclusive | 56`)
}

func TestACycleWithoutLevelsCountsOnce(t *testing.T) {
	const text = "events: Ir\nfn=main\n1 1000\ncfn=even\ncalls=1 0\n1 45\n" +
		"fn=even\n2 20\ncfn=odd\ncalls=2 0\n2 50\n" +
		"fn=odd\n3 20\ncfn=even\ncalls=1 0\n3 25\ncfn=leaf\ncalls=1 0\n3 5\nfn=leaf\n4 5\n"
	formattest.CheckComplaint(t, callgrind.Reader, "in a cycle", formattest.Text("callgrind.out", text))
	formattest.CheckTable(t, formattest.Read(t, callgrind.Reader, formattest.Text("callgrind.out", text)), `
		flat | 0 | main        | Ir | inclusive | 1045
		flat | 0 | even        | Ir | inclusive | 45
		flat | 0 | odd         | Ir | inclusive | 45
		tree | 0 | even => odd | Ir | inclusive | 45
		flat | 0 | leaf        | Ir | inclusive | 5`)
}

func TestAsUsersSaveIt(t *testing.T) {
	formattest.CheckText(t, callgrind.Reader, "callgrind.out", profile)
}

func TestDamage(t *testing.T) {
	changed := func(old, with string) string { return strings.Replace(profile, old, with, 1) }
	for content, want := range map[string]string{
		formattest.Before(profile, "fn=(4)\n0x80"): `its last line should start with "totals:"`,
		changed("totals: 100", "totals: 120"):      "the total of Ir is 120, but the costs add up to 100",
		changed("fn=(2)\n", "fn=(9)\n"):            "callgrind.out:27: no function has been given the number 9",
		changed("3 10 1", "3 10 1 1"):              "more costs than there are events",
		changed("3 10 1", "3 1,5"):                 "decimal comma",
		changed("+4 +1 85 8\n", ""):                "the call above has no costs",
		changed("version: 1", "version: 2"):        "version 2",
	} {
		formattest.CheckComplaint(t, callgrind.Reader, want, formattest.Text("callgrind.out", content))
	}
}

func Fuzz(f *testing.F) { formattest.Fuzz(f, callgrind.Reader, "callgrind.out", profile) }
