package taupprof

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/tau"
	"github.com/stint/stint/internal/formats/taudump"
)

func printed(t *testing.T, files []*formats.File, prefix string, options Options) string {
	t.Helper()
	report, err := FromFiles(files, options)
	if err != nil {
		t.Fatal(err)
	}
	return text(t, report, prefix)
}

func text(t *testing.T, report *Report, prefix string) string {
	t.Helper()
	var out strings.Builder
	if err := report.Print(&out, prefix); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func checkSame(t *testing.T, got, want string) {
	t.Helper()
	formattest.CheckSame(t, strings.Split(got, "\n"), strings.Split(want, "\n"))
}

func TestTablesOfTheOriginal(t *testing.T) {
	tables, _ := filepath.Glob(formattest.Corpus(t, "tau", "*", "pprof*.txt"))
	if len(tables) == 0 {
		t.Fatal("the corpus has no tables")
	}
	for _, table := range tables {
		t.Run(filepath.Base(filepath.Dir(table))+"/"+filepath.Base(table), func(t *testing.T) {
			want, err := os.ReadFile(table)
			if err != nil {
				t.Fatal(err)
			}
			prefix := formattest.Before(strings.TrimPrefix(string(want), "Reading Profile files in "), ".*")
			files, _ := Find(filepath.Join(filepath.Dir(table), "data", prefix))
			checkSame(t, printed(t, files, prefix, Options{Limit: NoLimit, SummaryOnly: strings.HasSuffix(table, "-s.txt")}), string(want))
		})
	}
}

const rank0 = `4 templated_functions_MULTI_TIME
"main" 1 12 1000 9000 0 GROUP="TAU_DEFAULT"
"often" 10 0 3000 3000 0 GROUP="TAU_USER"
"long [{a.c} {1,1}]" 2 30 2000 5000 0 GROUP="TAU_USER"
"tiny" 30 0 3000 3000 0 GROUP="TAU_USER"
0 aggregates
1 userevents
"size" 2 16 8 12 320
`

const rank5 = `1 templated_functions_MULTI_TIME
"main" 1 0 7000 7000 0 GROUP="TAU_DEFAULT"
0 aggregates
`

func run() []*formats.File {
	return []*formats.File{formattest.Text("profile.0.0.0", rank0), formattest.Text("profile.5.0.0", rank5)}
}

// rowNames returns the last column of the first table.
func rowNames(report string) string {
	var names []string
	for line := range strings.Lines(strings.Split(report, rule)[2]) {
		if fields := strings.Fields(line); len(fields) > 6 {
			names = append(names, strings.Join(fields[6:], " "))
		}
	}
	return strings.Join(names, ", ")
}

func TestOrder(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Limit: NoLimit}, "main, long, often, tiny"},
		{Options{Limit: NoLimit, Ascending: true}, "often, tiny, long, main"},
		{Options{Limit: NoLimit, Sort: Exclusive}, "often, tiny, long, main"},
		{Options{Limit: NoLimit, Sort: Calls}, "tiny, often, long, main"},
		{Options{Limit: NoLimit, Sort: Subroutines}, "long, main, often, tiny"},
		{Options{Limit: NoLimit, Sort: ExclusivePerCall}, "long, main, often, tiny"},
		{Options{Limit: NoLimit, Sort: InclusivePerCall, Ascending: true}, "tiny, often, long, main"},
		{Options{Limit: 2, Locations: true}, "main, long [{a.c} {1,1}], -others-"},
		{Options{Limit: NoLimit, Nodes: []int{5, 0}}, "main"},
	} {
		if got := rowNames(printed(t, run(), "profile", c.options)); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.options, got, c.want)
		}
	}
}

func TestSummariesSpanAGap(t *testing.T) {
	tables := strings.Split(printed(t, run(), "profile", Options{Limit: NoLimit, SummaryOnly: true, Extremes: true}), "FUNCTION SUMMARY ")
	for i, want := range []string{
		"(total) 100.0 8 16 2 12 8000 main",
		"(min) 100.0 1 7 1 0 7000 main",
		"(max) 100.0 7 9 1 12 9000 main",
		"(mean) 100.0 4 8 1 6 8000 main",
	} {
		title, rows, _ := strings.Cut(tables[i+1], ":")
		first := formattest.Before(strings.Split(rows, rule)[2], "\n")
		if got := title + " " + strings.Join(strings.Fields(first), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTimesAreCutNotRounded(t *testing.T) {
	for usec, want := range map[float64][2]string{
		0:           {"0", "0.000"},
		10.5:        {"0.0105", "0.011"},
		22_999:      {"22", "23.0"},
		5_341_999:   {"5,341", "5342"},
		335_849_900: {"5:35.849", "335850"},
		3723_004e3:  {"1:02:03.004", "3723004"},
	} {
		for i, got := range []string{clock(usec), milliseconds(usec)} {
			if len(got) != 12 || strings.TrimSpace(got) != want[i] {
				t.Errorf("%v µs is %q, want %q", usec, got, want[i])
			}
		}
	}
}

func TestADumpReadsBack(t *testing.T) {
	dump := printed(t, run(), "profile", Options{Limit: NoLimit, Dump: true, Extremes: true})
	formattest.CheckTable(t, formattest.Read(t, taudump.Reader, formattest.Text("pprof.dat", dump)), `
		flat | 0 | long | | inclusive   | 0.005
		flat | 0 | long | | subroutines | 30
		flat | 5 | main | | exclusive   | 0.007
		user | 0 | size | | sumsqr      | 320`)
}

func TestATrialGivesTheTablesOfItsFiles(t *testing.T) {
	tr := formattest.Read(t, tau.Reader, run()...)
	report, err := FromTrial(tr, tr.TimeMetric(), Options{Limit: NoLimit})
	if err != nil {
		t.Fatal(err)
	}
	checkSame(t, text(t, report, "profile"), printed(t, run(), "profile", Options{Limit: NoLimit}))
}

func TestProgressCountsFiles(t *testing.T) {
	var shares []float64
	printed(t, run(), "profile", Options{Progress: func(done, total int64) { shares = append(shares, float64(done)/float64(total)) }})
	if !slices.Equal(shares, []float64{0.5, 1}) {
		t.Errorf("got %v", shares)
	}
}

func TestRefusals(t *testing.T) {
	if _, err := FromFiles(run(), Options{Nodes: []int{3}}); err == nil || !strings.Contains(err.Error(), "no node 3") {
		t.Errorf("a missing node gives %v", err)
	}
	counter := formattest.Text("profile.6.0.0", strings.Replace(rank5, "TIME", "PAPI_L1_DCM", 1))
	if _, err := FromFiles(append(run(), counter), Options{}); err == nil || !strings.Contains(err.Error(), "profile.6.0.0: the metric is PAPI_L1_DCM") {
		t.Errorf("two metrics give %v", err)
	}
}

func FuzzPrint(f *testing.F) {
	f.Add(rank0, uint8(2), false)
	f.Add(rank5, uint8(0), true)
	f.Fuzz(func(t *testing.T, content string, limit uint8, dump bool) {
		files := append(run(), formattest.Text("profile.1.0.0", content))
		report, err := FromFiles(files, Options{Limit: int(limit), Dump: dump, Extremes: true, Sort: Key(limit) % (Deviation + 1)})
		if err == nil && text(t, report, "profile") == "" {
			t.Error("the report is empty")
		}
	})
}
