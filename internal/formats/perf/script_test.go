package perf_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/perf"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

const chains = `# hostname : east
pool 2 worker    70/71    [001]    10.000100:    2000000 cpu-clock:u: 
	            11a0 std::function<void (int)>::operator()(int) const+0x10 (/opt/my app (v2)/bin)
  call.h:590
	            1200 _Z5solvev+0x20 (/opt/my app (v2)/bin)
  a.cc:7

app    70/70    [000]    10.000200:    1000000 cpu-clock:u: 
	ffffffff81000010 clear_page+0x7 ([kernel.kallsyms])
	           27000 [unknown] (/lib/libc.so.6)
	           28000 [unknown] (/lib/libc.so.6)
	            1200 step+0x20 (inlined)
	            1200 _Z5solvev+0x20 (/opt/my app (v2)/bin)

app    70/70    [000]    10.000300:          7 page-faults:u: 
	            1200 _Z5solvev+0x20 (/opt/my app (v2)/bin)

app    70/70    [000]    10.000400: sched:sched_switch: prev_comm=app prev_pid=70 ==> next_comm=cc next_pid=9
	            1200 _Z5solvev+0x20 (/opt/my app (v2)/bin)

`

const flat = `             app    70    10.000100:       5000 cycles:P:            401136 solve+0x10 (/bin/app)
             app    70    10.000200:       3000 cycles:P:      55f4a2f64038 table+0x0 (/bin/app)           401136 solve+0x10 (/bin/app)
              cc    80    10.000300:       1000 cycles:P:      7f2a1721b389 [unknown] ([unknown])
`

func TestChains(t *testing.T) {
	for _, text := range []string{chains, strings.ReplaceAll(chains, "\t", "        ")} {
		tr := formattest.Read(t, perf.Reader, formattest.Text("perf.txt", text))
		formattest.CheckTable(t, tr, `
			flat | 0.0.1 | std::function<void (int)>::operator()(int) const | time | exclusive | 0.002
			flat |       | solve()                                          | time | inclusive | 0.003
			tree | 0.0.0 | solve() => step => [libc.so.6] => clear_page     | time | exclusive | 0.001
			flat |       | solve() | page-faults          | exclusive | 7
			flat |       | solve() | sched:sched_switch   | exclusive | 1
			flat |       | solve() | samples              | inclusive | 4
			flat |       | solve() | samples of cpu-clock | inclusive | 2
			flat |       | solve() |                      | calls     | absent`)
		lines, err := tr.Lines()
		if err != nil || len(lines.All()) != 1 || lines.All()[0].File != "call.h" || lines.All()[0].Number != 590 {
			t.Errorf("the lines are %+v, %v", lines.All(), err)
		}
		if tr.Metadata["Hostname"] != "east" || tr.Metadata["Program"] != "app" || len(tr.Warnings) > 0 {
			t.Errorf("the metadata is %q, with the warnings %q", tr.Metadata, tr.Warnings)
		}
	}
}

func TestSamplesWithoutChains(t *testing.T) {
	tr := formattest.Read(t, perf.Reader, formattest.Text("perf.txt", flat))
	formattest.CheckTable(t, tr, `
		flat | 0.0.0 | solve     | cycles | exclusive | 8000
		flat | 0.1.0 | [unknown] | cycles | exclusive | 1000
		flat | 0.0.0 | solve     | cycles | inclusive | absent`)
	if tr.Shape != trial.FlatList || tr.TimeMetric() != nil || tr.DefaultMetric().Name != "cycles" {
		t.Errorf("the shape is %v, and the first metric %s", tr.Shape, tr.DefaultMetric().Name)
	}
}

func TestThreadsShareWorkOnlyIfOneProgramRan(t *testing.T) {
	sample := func(task string) string { return task + " 10.000100: 5000 cpu-clock: 401136 solve (/bin/app)\n" }
	app := strings.Repeat(sample("app 70/70")+sample("app 70/71"), 10)
	for others, want := range map[string]string{
		sample("sh 60/60"):                       "",
		strings.Repeat(sample("cc 80/80"), 9):    wellknown.UnrelatedThreads,
		strings.Repeat(sample("swapper 0/0"), 9): wellknown.UnrelatedThreads,
	} {
		if got := formattest.Read(t, perf.Reader, formattest.Text("perf.txt", app+others)).Metadata[wellknown.UnrelatedKey]; got != want {
			t.Errorf("beside %.10s, what is unrelated is %q", others, got)
		}
	}
}

func TestScriptAsUsersSaveIt(t *testing.T) {
	formattest.CheckText(t, perf.Reader, "perf.txt", strings.SplitAfter(flat, "\n")[0])
	whole := formattest.Describe(formattest.Read(t, perf.Reader, formattest.Text("perf.txt", chains)))
	for _, saved := range []string{"job 17: done\n" + chains, strings.ReplaceAll(chains, "\n", "\r\n\r\n")} {
		formattest.CheckSame(t, formattest.Describe(formattest.Read(t, perf.Reader, formattest.Text("perf.txt", saved))), whole)
	}
}

func TestCodeIsNoPartOfASample(t *testing.T) {
	bare := strings.ReplaceAll(flat, " (/bin/app)", "")
	for with, without := range map[string]string{
		strings.ReplaceAll(bare, "\n", " ilen: 2 insn: 89 d0\n"):       bare,
		strings.ReplaceAll(chains, "\n\n", "\n insn: 89 d0\n"):         chains,
		strings.ReplaceAll(chains, "\n\n", "\n\n|7        x += 1;\n"):  chains,
		strings.Replace(chains, "(inlined)\n", "(inlined)\n  :0\n", 1): chains,
	} {
		describe := func(text string) []string {
			return formattest.Describe(formattest.Read(t, perf.Reader, formattest.Text("perf.txt", text)))
		}
		formattest.CheckSame(t, describe(with), describe(without))
	}
}

func TestDamagedScript(t *testing.T) {
	for text, want := range map[string]string{
		formattest.Before(chains, "page+0x7"):                   "perf.txt:9: the file is cut short",
		formattest.Before(chains, "\n\t           27000"):       "may be cut short",
		chains + "Segmentation fault\n":                         "lines left out: 1",
		chains + "app 70 10.5: PERF_RECORD_LOST lost 12\n":      "perf lost some samples",
		"             app    70    10.000100:   5000 cycles:\n": "perf script -F +ip,+sym,+dso",
	} {
		formattest.CheckComplaint(t, perf.Reader, want, formattest.Text("perf.txt", text))
	}
}

func TestOtherListsOfAddressesAreNotClaimed(t *testing.T) {
	for _, text := range []string{
		"0000000000001139 T main\n0000000000001150 T solve\n",
		"ffffffff81000000 T _text\nffffffff81000010 T start\n",
		"INFO request 1a2b3c4d5e6f7a8b done (ok)\nINFO request 2a2b3c4d5e6f7a8b done (ok)\n",
		"Waitall                 6        337   32.16\nBcast                   7       1.33    0.13\n",
		"  1   0 heat.c                 18 norm\n  2   0 heat.c                 14 halo\n",
		"0.5: step                    12 done\n1.5: step                    13 done\n",
		"\tadd one\n\tbad two\n",
		"[    1.000000] usb: ready\n12.5: step: done\n",
	} {
		if perf.Reader.Sniff(formattest.Text("text", text)) {
			t.Errorf("%q is taken for perf's", text)
		}
	}
}

func FuzzScript(f *testing.F) { formattest.Fuzz(f, perf.Reader, "perf.txt", chains, flat) }
