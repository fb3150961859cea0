package tau_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/tau"
	"github.com/stint/stint/trial"
)

const profile = `5 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls # <metadata><attribute><name>Command Line</name><value>app &lt;in&#xa;</value></attribute></metadata>
".TAU application" 1 2 4E+06 1.0E7 0 GROUP="TAU_DEFAULT" 
"solve  [{grid.c} {10,1}-{20,1}] " 2 8 4500000.5 6000000 0 GROUP="TAU_USER | numerics" 
".TAU application => solve [{grid.c} {10,1}-{20,1}]" 2 8 4500000.5 6000000 0 GROUP="TAU_CALLPATH|TAU_USER" 
"MPI_Send()  " 8 0 1499999.5 1499999.5 0 GROUP="MPI" 
".TAU application  => solve [{grid.c} {10,1}-{20,1}]  => MPI_Send()  " 8 0 1499999.5 1499999.5 0 GROUP="TAU_CALLPATH|MPI" 
0 aggregates
3 userevents
# eventname numevents max min mean sumsqr
"Message size" 2 16 8 12 320
"Message size " 2 4 4 4 32
"never" 0 -1.797693134862316E+307 1.797693134862316E+307 0 0
`

func read(t *testing.T, files ...*formats.File) *trial.Trial {
	t.Helper()
	return formattest.Read(t, tau.Reader, files...)
}

// oneTimer is a file in which main has this value.
func oneTimer(path, metric string, value int) *formats.File {
	return formattest.Text(path, fmt.Sprintf(`1 templated_functions_MULTI_%s
# Name Calls Subrs Excl Incl ProfileCalls #
"main" 3 0 %d %[2]d 0 GROUP="TAU_DEFAULT"
0 aggregates
1 userevents
# eventname numevents max min mean sumsqr
"size" 1 2 2 2 4
`, metric, value))
}

func TestProfile(t *testing.T) {
	tr := read(t, formattest.Text("profile.3.0.1", profile))
	formattest.CheckTable(t, tr, `
		flat | 3.0.1 | .TAU application               | TIME | inclusive   | 10
		flat | 3.0.1 | solve [{grid.c} {10,1}-{20,1}] | TIME | exclusive   | 4.5000005
		flat | 3.0.1 | solve [{grid.c} {10,1}-{20,1}] |      | subroutines | 8
		tree | 3.0.1 | .TAU application               | TIME | exclusive   | 4
		tree | 3.0.1 | .TAU application => solve [{grid.c} {10,1}-{20,1}] => MPI_Send() | | calls | 8
		user | 3.0.1 | Message size | | numevents | 4
		user | 3.0.1 | Message size | | max       | 16
		user | 3.0.1 | Message size | | min       | 4
		user | 3.0.1 | Message size | | mean      | 8
		user | 3.0.1 | Message size | | sumsqr    | 352
		user | 3.0.1 | never        | | max       | absent`)
	if solve := tr.Region(1); solve.File != "grid.c" || solve.Line != 10 || solve.EndLine != 20 || !slices.Equal(solve.Groups, []string{"TAU_USER", "numerics"}) {
		t.Errorf("solve is %+v", solve)
	}
	if tr.Shape != trial.FullTree || tr.Incomplete || len(tr.Warnings) > 0 || tr.Metadata["Command Line"] != "app <in\n" {
		t.Errorf("shape %d, warnings %q, metadata %q", tr.Shape, tr.Warnings, tr.Metadata)
	}
}

func TestDecimalCommas(t *testing.T) {
	const commas = "1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls\n\"f(a,1)\" 1 0 1,5E+06 2500000,5 0 GROUP=\"A\"\n0 aggregates\n"
	formattest.CheckTable(t, formattest.Read(t, tau.Reader, formattest.Text("profile.0.0.0", commas)), `
		flat | 0 | f(a,1) | | exclusive | 1.5
		flat | 0 | f(a,1) | | inclusive | 2.5000005`)
}

func TestOldLayouts(t *testing.T) {
	for name, text := range map[string]string{
		"no header or groups": "1 templated_functions\n\"main\" 2 0 3000000 5000000 0\n0 aggregates\n",
		"sums of squares":     "1 templated_functions\n# Name Calls Subrs Excl Incl SumExclSqr ProfileCalls\n\"main\" 2 0 3000000 5000000 9 0\n0 aggregates\n",
		"a line a call":       "1 templated_functions\n\"main\" 2 0 3000000 5000000 2\n1 2\n2 3\n1 aggregates\nskipped\n",
	} {
		t.Run(name, func(t *testing.T) {
			tr := read(t, formattest.Text("profile.0.0.0", text))
			formattest.CheckTable(t, tr, "flat | 0 | main | Time | inclusive | 5")
			if len(tr.Warnings) > 0 {
				t.Error(tr.Warnings)
			}
		})
	}
}

func TestNothingInANameIsEscaped(t *testing.T) {
	for _, name := range []string{`say "hi"`, `a\`, `x" 1 2 3 4 0 GROUP="y`, "two\nlines", "\xff\xfe", "operator<=>(a, b)"} {
		tr := read(t, formattest.Text("profile.0.0.0", "1 templated_functions\n\""+name+"\" 7 0 1 1 0 GROUP=\"g\" \n0 aggregates\n"))
		if calls, _ := tr.Calls(trial.ThreadID{}, name); calls != 7 || len(tr.Warnings) > 0 {
			t.Errorf("%q is read as %q, with warnings %q", name, tr.Events(), tr.Warnings)
		}
	}
}

func TestMetricFoldersRepeatTheCounts(t *testing.T) {
	tr := read(t, oneTimer("MULTI__PAPI_TOT_CYC/profile.0.0.0", "PAPI_TOT_CYC", 900), oneTimer("MULTI__TIME/profile.0.0.0", "TIME", 2e6))
	formattest.CheckTable(t, tr, `
		flat | 0 | main | PAPI_TOT_CYC | exclusive | 900
		flat | 0 | main |              | exclusive | 2
		flat | 0 | main |              | calls     | 3
		user | 0 | size |              | numevents | 1`)
}

func TestThreadsComeFromFileNames(t *testing.T) {
	for names, want := range map[string]string{
		"profile.10.0.0 profile.2.0.1 profile.2.0.0": "2.0.0 2.0.1 10.0.0",
		"dump__Fri-Dec-25-17:20:01-2026__.4.0.0":     "4.0.0",
		"profile.-1.0.0":                             "0.0.0",
		"profile.-1.0.0 profile.0.0.0":               "-1.0.0 0.0.0",
		"profile.1.0.0.txt":                          "1.0.0",
		"first second":                               "0.0.0 1.0.0",
	} {
		var files []*formats.File
		for name := range strings.FieldsSeq(names) {
			files = append(files, oneTimer(name, "TIME", 1))
		}
		var got []string
		for _, th := range read(t, files...).Threads() {
			got = append(got, th.ID.String())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s are the threads %s, want %s", names, got, want)
		}
	}
}

func TestRuns(t *testing.T) {
	for names, want := range map[string]string{
		"dump.0.0.0 profile.0.0.0 profile.0.0.0.gz":                "[[profile.0.0.0]]",
		"MULTI__A/profile.0.0.0 MULTI__B/profile.0.0.0 dump.0.0.0": "[[MULTI__A/profile.0.0.0 MULTI__B/profile.0.0.0]]",
		"dump.0.0.0 sel_dump.0.0.0":                                "[[dump.0.0.0]]",
		"early.0.0.0 early.1.0.0 late.0.0.0":                       "[[early.0.0.0 early.1.0.0] [late.0.0.0]]",
	} {
		var files []*formats.File
		for name := range strings.FieldsSeq(names) {
			files = append(files, formats.NewFile(name))
		}
		var got [][]string
		for i, run := range tau.Reader.Runs(files) {
			got = append(got, nil)
			for _, file := range run {
				got[i] = append(got[i], file.Path)
			}
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s make the runs %s, want %s", names, got, want)
		}
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	for want, text := range map[string]string{
		"p:1: the file is empty":                       "",
		"p:1: a TAU profile begins with a count":       "hello\n",
		"p:4: expected timer 2 of 5":                   strings.Replace(profile, "4500000.5", "45x", 1),
		"p:6: expected timer 4 of 5":                   strings.Replace(profile, "1499999.5", "NaN", 1),
		"p:6: the file is cut short":                   formattest.Before(profile, "999.5"),
		"p:7: expected \"0 aggregates\" after the 4":   "4" + profile[1:],
		"p:8: expected timer 6 of 5000000000":          "5000000000" + profile[1:],
		"p:12: the file is cut short":                  formattest.Before(profile, "2\n\"never"),
		"p:13: the last line has no newline":           strings.TrimSuffix(profile, "\n"),
		"p:14: expected the end of the file":           profile + profile,
		"metric TIME has negative values, which are k": strings.Replace(profile, "4E+06", "-1", 1),
	} {
		formattest.CheckComplaint(t, tau.Reader, want, formattest.Text("p", text))
	}
	formattest.CheckComplaint(t, tau.Reader, "a/profile.0.0.0 and b/profile.0.0.0 both hold TIME",
		oneTimer("a/profile.0.0.0", "TIME", 1), oneTimer("b/profile.0.0.0", "TIME", 1))
}

func TestOneBadRankDoesNotLoseTheOthers(t *testing.T) {
	tr := read(t, oneTimer("profile.0.0.0", "TIME", 1e6), formattest.Text("profile.1.0.0", "\x00\x00"), oneTimer("profile.2.0.0", "TIME", 2e6))
	formattest.CheckTable(t, tr, "flat | | main | | exclusive | 3")
	if !tr.Incomplete || len(tr.Warnings) != 1 || !strings.HasPrefix(tr.Warnings[0], "profile.1.0.0:1: ") {
		t.Errorf("incomplete %v, warnings %q", tr.Incomplete, tr.Warnings)
	}
}

// The user events are optional, so a file that ends just before them is whole.
func TestEveryCutIsNoticed(t *testing.T) {
	for size := range len(profile) {
		cut := profile[:size]
		tr, err := formattest.TryRead(tau.Reader, formattest.Text("p", cut))
		if err == nil && len(tr.Warnings) == 0 && !strings.HasSuffix(strings.TrimSpace(cut), "0 aggregates") {
			t.Fatalf("a cut after %q goes unnoticed", cut[max(0, size-40):])
		}
	}
}

func TestWhiteSpaceChangesNothing(t *testing.T) {
	want := formattest.Describe(read(t, formattest.Text("p", profile)))
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(profile, "\n", "\r\n"),
		"\n" + strings.ReplaceAll(profile, "\n", "\n\n"),
		strings.ReplaceAll(profile, " \n", "\n"),
		strings.ReplaceAll(profile, " 8 ", "\t8\t"),
	} {
		formattest.CheckSame(t, formattest.Describe(read(t, formattest.Text("p", saved))), want)
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, tau.Reader, "profile.0.0.0", profile,
		"1 templated_functions\n# SumExclSqr\n\"a => a\" 2 0 3 5 9 1\n1 2\n0 aggregates\n")
}
