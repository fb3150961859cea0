package folded_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/folded"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

const lines = `# recorded on node 3
main;solve;Grid<int, 3>::at(int) 6
main;walk;walk;walk 2.5
main;solve	1
idle;level 2;schedule_[k] 4
main;solve;Grid<int, 3>::at(int) 3
`

func TestStacks(t *testing.T) {
	read := formattest.Read(t, folded.Reader, formattest.Text("a", lines), formattest.Text("b", "main;solve 20"))
	formattest.CheckTable(t, read, `
		tree | 0 | main => solve => Grid<int, 3>::at(int) | samples | exclusive | 9
		flat | 0 | solve   | samples | inclusive | 10
		flat | 0 | walk    | samples | inclusive | 2.5
		flat | 0 | level 2 | samples | exclusive | 0
		flat | 1 | solve   | samples | exclusive | 20
		flat |   | main    | samples | inclusive | 32.5
		flat | 0 | main    | samples | calls     | absent`)
	if id, _ := read.FindRegion("schedule_[k]"); len(read.Region(id).Groups) != 1 || len(read.Warnings) > 0 {
		t.Errorf("got the groups %q and the warnings %q", read.Region(id).Groups, read.Warnings)
	}
}

func TestTwoWeightsOnlyIfEveryLineHasThem(t *testing.T) {
	const both = "main;a 1 2\nmain;b 3 4\n"
	formattest.CheckTable(t, formattest.Read(t, folded.Reader, formattest.Text("diff", both)), `
		flat | 0 | main | samples before | inclusive | 4
		flat | 0 | main | samples        | inclusive | 6`)
	formattest.CheckTable(t, formattest.Read(t, folded.Reader, formattest.Text("plain", both+"main 1\n")), `
		flat | 0 | b 3 | samples | exclusive | 4`)
}

func TestWeightsWithNoStackHideNothing(t *testing.T) {
	for _, content := range []string{" 7\ntop;a 3\n5\ntop;b 2\n", " 1 7\ntop;a 1 3\ntop;b 1 2\n"} {
		file := formattest.Text("a.txt", content)
		if !folded.Reader.Sniff(file) {
			t.Errorf("%q is not taken for stacks", content)
		}
		formattest.CheckTable(t, formattest.Read(t, folded.Reader, file), `flat | 0 | a | samples | exclusive | 3`)
	}
}

func TestDamage(t *testing.T) {
	for content, want := range map[string]string{
		lines + " 12\nmain -3\nmain NaN\nmain;sol": "a:7: not a stack and a weight of 0 or more; lines left out: 4",
		"main;a 2\nmain;b 1,5\n":                   `a:2: "1,5" has a decimal comma`,
		"":                                         "a: no line is a stack and a weight",
	} {
		formattest.CheckComplaint(t, folded.Reader, want, formattest.Text("a", content))
	}
}

func TestOtherTextIsNotClaimed(t *testing.T) {
	for _, content := range []string{"", "step 1\nstep 2\n", "int i = 0;\nfor (;;) i += 1\nreturn i;\n"} {
		if folded.Reader.Sniff(formattest.Text("a.txt", content)) {
			t.Errorf("%q is taken for stacks", content)
		}
	}
}

func TestWrite(t *testing.T) {
	source := trial.New()
	source.Shape = trial.FullTree
	times := source.Store(trial.Tree, trial.Exclusive, source.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds}))
	root := source.AddPath(trial.None, source.AddRegion("# main"))
	for rank := range 2 {
		th := source.AddThread(trial.ThreadID{Node: rank})
		times.Add(th, root, 0.5)
		times.Add(th, source.AddPath(root, source.AddRegion("a;b\nc")), 2e-6)
		times.Add(th, source.AddPath(root, source.AddRegion("faster")), -1)
	}
	if err := source.Finish(); err != nil {
		t.Fatal(err)
	}
	var written bytes.Buffer
	dropped, err := folded.Writer.File(&written, source, source.Metrics())
	if want := "_# main 1000000000\n_# main;a:b c 4000\n"; err != nil || written.String() != want {
		t.Errorf("got %q, %v; want %q", &written, err, want)
	}
	for _, want := range []string{"nanoseconds", "2 threads are added up", "2 names are respelled", "no negative"} {
		if !strings.Contains(strings.Join(dropped, "\n"), want) {
			t.Errorf("%q does not mention %q", dropped, want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	source := formattest.Read(t, folded.Reader, formattest.Text("a", lines))
	var written bytes.Buffer
	if dropped, err := folded.Writer.File(&written, source, source.Metrics()); err != nil || len(dropped) > 0 {
		t.Fatal(dropped, err)
	}
	formattest.CheckSame(t, formattest.Describe(formattest.Read(t, folded.Reader, formattest.Text("a", written.String()))), formattest.Describe(source))
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, folded.Reader, "a.folded", lines, "a;b 1 2\na 3 4\n") }
