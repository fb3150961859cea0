package ompp_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/ompp"
)

const plain = `--------------------
----     ompP General Information     ----
--------------------
Start Date      : Fri Jan  2 03:04:05 2026
Duration        : 10.00 sec
MPI my rank     : 2

----     ompP Flat Region Profile (inclusive data)     ----
R00003 my-app.c (30-32) TASK
 TID execT execC
   0  0.10     1
 SUM  0.10     1

R00004 LOCK (0x601040)
 TID execT execC bodyT enterT exitT
   1  0.75     3  0.25   0.50  0.00
 SUM  0.75     3  0.25   0.50  0.00

----     ompP Callgraph Region Profiles (incl./excl. data)     ----

[*00] app
[+01] R00001 my-app.c (10-40) ('solve, twice') USER REGION
 TID execT/I execT/E execC
   0    9.00    1.00     1
   1    0.00    0.00     0
 SUM    9.00    1.00     1

[*00] app
[+01] R00001 my-app.c (10-40) ('solve, twice') USER REGION
[+02] R00002 my-app.c (20-35) PARALLEL LOOP
 TID execT execC bodyT/I bodyT/E exitBarT OPS/I OPS/E OMPP_EVAL1 mpiT inV outV recvC sendC collC
   0  8.00     2    7.50    7.00     0.50  0.25    64    0     1     0     0 1.234.567  1.000  nan
   1  8.00     2    6.00    6.00     2.00  0.00     0    0     0     0     0       999    999  1.5
 SUM 16.00     4   13.50   13.00     2.50  0.25    64    0     1     0     0 1.235.566  1.999  nan

[*00] app
[+01] R00001 my-app.c (10-40) ('solve, twice') USER REGION
[+02] R00002 my-app.c (20-35) PARALLEL LOOP
[=03] R00003 my-app.c (30-32) TASKEXEC
 TID execT/I execT/E execC
   0    0.50    0.50     1
 SUM    0.50    0.50     1

`

const csv = `##BEG header separator=;
Start Date;Fri Jan  2 03:04:05 2026
Duration;10.000000;sec
MPI my rank;2
##END header
##BEG flat region profiles
##BEG R00003 flat profile
R00003;TASK;my-app.c;30;32;
TID;execT;execC
0;0.1;1
SUM;0.1;1
##END R00003 flat profile
R00004;LOCK;(null)
TID;execT;execC;bodyT;enterT;exitT
1;0.75;3;0.25;0.5;0
SUM;0.75;3;0.25;0.5;0
##END flat region profiles
##BEG callgraph region profiles
##BEG R00001 callgraph profile
[*00];app
[+01];R00001;USER REGION;my-app.c;10;40;solve, twice
TID;execT/I;execT/E;execC
0;9;1;1
1;0;0;0
SUM;9;1;1
##END R00001 callgraph profile
[*00];app
[+01];R00001;USER REGION;my-app.c;10;40;solve, twice
[+02];R00002;my-app.c (20-35);PARALLEL LOOP
TID;execT;execC;bodyT/I;bodyT/E;exitBarT;OPS/I;OPS/E;mpiT;inV;outV;recvC;sendC;collC
0;8;2;7.5;7;0.5;0.25;64;0;1;0;0;1234567;1000
1;8;2;6;6;2;0;0;0;0;0;0;999;999
SUM;16;4;13.5;13;2.5;0.25;64;0;1;0;0;1235566;1999
[*00];app
[+01];R00001;USER REGION;my-app.c;10;40;solve, twice
[+02];R00002;PARALLEL LOOP;my-app.c;20;35;
[=03];R00003;TASKEXEC;
TID;execT/I;execT/E;execC
0;0.5;0.5;1
SUM;0.5;0.5;1
##END callgraph region profiles
`

func TestBothFormsGiveTheSame(t *testing.T) {
	resaved := regexp.MustCompile(`(?m)^[^#].*`).ReplaceAllStringFunc(csv, func(line string) string {
		return `"` + strings.ReplaceAll(line, ";", "\"\t\"") + `"`
	})
	for _, content := range []string{plain, csv, resaved} {
		formattest.CheckTable(t, formattest.Read(t, ompp.Reader, formattest.Text("report", content)), `
			flat | 2.0.0 | my-app.c (20-35) PARALLEL LOOP                |      | exclusive | 7
			flat | 2.0.0 | my-app.c (20-35) PARALLEL LOOP                | OPS  | inclusive | 1234567
			flat | 2.0.0 | my-app.c (20-35) PARALLEL LOOP                | OPS  | exclusive | 1000
			flat | 2.0.0 | my-app.c (20-35) PARALLEL LOOP                | mpiT | inclusive | 0.25
			flat | 2.0.0 | my-app.c (30-32) TASKEXEC                     |      | inclusive | 0.5
			flat | 2.0.1 | my-app.c (10-40) ('solve, twice') USER REGION |      | calls     | absent
			flat | 2.0.1 | OMP Barrier                                   |      | exclusive | 2
			flat | 2.0.0 | app                                           |      | exclusive | 1
			flat | 2.0.1 | app                                           |      | exclusive | 2
			flat | 2.0.1 | R00004 LOCK                                   |      | inclusive | 0.75
			flat | 2.0.1 | R00004 LOCK                                   |      | exclusive | absent`)
	}
}

func TestRuns(t *testing.T) {
	change := func(name, old, replacement string) *formats.File {
		return formattest.Text(name, strings.Replace(csv, old, replacement, 1))
	}
	first, rank3 := formattest.Text("a:2.2-0.ompp.csv", csv), change("a:3.2-0.ompp.csv", "rank;2", "rank;3")
	again, serial := change("a:2.2-1.ompp.csv", "2026", "2027"), change("a.2-0.ompp.csv", "MPI my rank;2\n", "")
	got := ompp.Reader.Runs([]*formats.File{first, formattest.Text("a:2.2-0.ompp.txt", plain), again, rank3, serial})
	if want := [][]*formats.File{{serial}, {first, rank3}, {again}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
	formattest.CheckTable(t, formattest.Read(t, ompp.Reader, first, rank3), `flat | | app | | inclusive | 40`)
	formattest.CheckComplaint(t, ompp.Reader, "separate runs", first, again)
}

func TestDamage(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"0;9;1;1", "0;9,5;1;1", `r:23: "9,5" has a decimal comma`},
		{"0;9;1;1", "0;9;1", "r:23: the row has 2 values, but its heading has 3"},
		{"TASKEXEC;", "TEAMS;", "names no kind of region"},
		{"##END callgraph region profiles\n", "", "cut short"},
	} {
		formattest.CheckComplaint(t, ompp.Reader, c.want, formattest.Text("r", strings.Replace(csv, c.old, c.new, 1)))
	}
}

func TestSavedAndCut(t *testing.T) {
	formattest.CheckText(t, ompp.Reader, "report", plain)
	formattest.CheckText(t, ompp.Reader, "report", csv)
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, ompp.Reader, "report", plain, csv) }
