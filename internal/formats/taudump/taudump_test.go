package taudump_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/taudump"
)

const header = `default.dep
2 templated_functions_MULTI_TIME
%time         msec   total msec       #call      #subrs  usec/call name
`

const threads = `0,0,0 1 "say "hi" " excl 5341226.5 74.02 GROUP="TAU_USER"
 74.0        5,341        5,341 4.20241E+06           0          1 say "hi"
0,0,0 0 "main" excl 1000000 15.77 GROUP="TAU_DEFAULT"
100.0        1,000        6,341           1 4.20241E+06    6341226 main
0,0,0 0 "main" incl 6341226.5 100.00 GROUP="TAU_DEFAULT"
100.0        1,000        6,341           1 4.20241E+06    6341226 main
0,0,0 1 "say "hi" " incl 5341226.5 74.02 GROUP="TAU_USER"
 74.0        5,341        5,341 4.20241E+06           0          1 say "hi"
2 userevents
NumSamples   MaxValue   MinValue  MeanValue  Std. Dev.  Event Name
userevent 0,0,0 0 "size" 2.000000000000000 16.00000000000000 8.000000000000000 12.00000000000000 4.000000000000000
         2         16          8         12          4  size
3,0,1 0 "main" excl 2000000 100.00
100.0        2,000        2,000           1           0    2000000 main
3,0,1 0 "main" incl 2000000 100.00
100.0        2,000        2,000           1           0    2000000 main
`

const summaries = `t 0 "main" excl 3000000 35.97 GROUP="TAU_DEFAULT"
100.0        3,000        8,341           2 4.20241E+06    4170613 main
`

const dump = header + threads + summaries

func TestRead(t *testing.T) {
	tr := formattest.Read(t, taudump.Reader, formattest.Text("pprof.dat", dump))
	formattest.CheckTable(t, tr, `
		flat | 0     | say "hi" | TIME | exclusive   | 5.3412265
		flat | 0     | say "hi" |      | calls       | 4202410
		flat | 0     | main     | TIME | inclusive   | 6.3412265
		flat | 0     | main     |      | subroutines | 4202410
		flat | 3.0.1 | say "hi" |      | calls       | absent
		flat |       | main     | TIME | exclusive   | 3
		user | 0     | size     |      | min         | 8
		user | 0     | size     |      | sumsqr      | 320`)
	if len(tr.Threads()) != 2 || len(tr.Warnings) > 0 {
		t.Errorf("%d threads, warnings %q", len(tr.Threads()), tr.Warnings)
	}
}

func TestSavedAndCut(t *testing.T) { formattest.CheckText(t, taudump.Reader, "pprof.dat", dump) }

func TestComplaints(t *testing.T) {
	const others = "3,0,1  -1 -others- excl 5 0.01\n  0.0 0.005 0.005 2 0 2 -other-\n"
	for want, text := range map[string]string{
		"make it without -s":                        header + summaries,
		"was made with -n":                          header + threads + others + summaries,
		"d:19: the file is cut short":               header + threads,
		`d:6: "1e" is not a number`:                 strings.Replace(dump, "1000000", "1e", 1),
		"d:16: a record begins with node":           strings.Replace(dump, "3,0,1", "3,0", 1),
		"d:20: thread 0.0.0 is listed a second":     header + threads + threads,
		`d:1: there is no line "N templated_functi`: "hello\n",
	} {
		formattest.CheckComplaint(t, taudump.Reader, want, formattest.Text("d", text))
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, taudump.Reader, "pprof.dat", dump) }
