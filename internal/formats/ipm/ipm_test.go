package ipm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/ipm"
)

const log = `<?xml version="1.0" encoding="iso-8859-1"?>
<ipm_job_profile>
<task ipm_version="2.0.0" mpi_rank="1" mpi_size="1" >
<perf wtime="10" utime="8" stime="1" mtime="4" ></perf>
<cmdline realpath="/bin/a&b" >a.out <in >out && echo "done</cmdline>
<env>TOKEN=hush</env>
<env>f=() { test 1 < 2
}</env>
<regions n="2" >
<region label="a<b & c->d" nexits="2" wtime="6" utime="5" stime="0" mtime="3" >
<hpm ><counter name="PAPI_FP_OPS" > 700 </counter><counter name="(null)" > 0 </counter></hpm>
<func name="MPI_Send" count="4" bytes="40" > 1 </func>
<func name="MPI_Send" count="2" bytes="20" > 0.5 </func>
<func name="MPI_Wait" count="2" bytes="0" > 1.5 </func>
<regions n="1" >
<region label="inner" nexits="2" wtime="2.5" utime="2" stime="0" mtime="2" >
<func name="MPI_Send" count="2" bytes="20" > 0.5 </func>
<func name="MPI_Wait" count="2" bytes="0" > 1.5 </func>
</region>
</regions>
</region>
<region label="ipm_noregion" nexits="0" wtime="-6" utime="-5" stime="0" mtime="-3" >
<hpm ><counter name="PAPI_FP_OPS" > 1000 </counter></hpm>
</region>
</regions>
<hash >
<hent call="MPI_Send" bytes="4" count="3" >1 0 1</hent>
<hent call="MPI_Send" bytes="16" count="1" >1 0 1</hent>
<hent call="MPI_Wait" bytes="0" count="2" >1 0 1</hent>
</hash>
</task>
</ipm_job_profile>
`

const banner = `##IPMv2.0.6########
# command   : ./a.out host : x
# stop      : Fri Jan  2 03:04:05 2026   wallclock : 5.00
# mpi_tasks : 2 on 1 nodes               %comm     : 30.00
#           :  [total]  <avg>  min  max
# wallclock :    10.00   5.00 5.00 5.00
###################
###################
# region    :'ipm_noregion'
#           :  [total]  <avg>  min  max
# wallclock :     4.00   2.00 2.00 2.00
###################
# region    :'inner'
# nesting   :'ipm_main' -> 'outer' -> 'inner'
#           :  [total]  <avg>  min  max
# wallclock :     2.00   1.00 1.00 1.00
#                [time] [count] <%wall>
# MPI_Send         1.00       2   50.00
###################
# region    :'outer'
# nesting   :'ipm_main' -> 'outer'
#           :  [total]  <avg>  min  max
# wallclock :     6.00   3.00 3.00 3.00
the program's last word
# MPI       :     3.00   1.50 1.00 2.00
# #calls    :
#   MPI     :        8      4    4    4
#                [time] [count] <%wall>
# MPI_Send         3.00       8   50.00
###################
# a comment of the job script
`

const terseBanner = `##IPMv0.982########
# command : a.out  (completed)
# host    : n1/x86_64_Linux    mpi_tasks : 4 on 1 nodes
# start   : 04/30/10/13:09:19  wallclock : 2.5 sec
###################
`

const oldBanner = terseBanner + `# region  : *       [ntasks] =      4
#              [total]  <avg>  min  max
# entries            4      1    1    1
# wallclock        9.6    2.4  2.3  2.5
# user               8      2    2    2
# %comm                    10   10   10
# PAPI_FP_OPS  2.0e+09  5e+08 5e+08 5e+08
#               [time] [calls] <%mpi> <%wall>
# MPI_Bcast        0.6      12    100       6
###################
`

func TestLog(t *testing.T) {
	trial := formattest.Read(t, ipm.Reader, formattest.Text("log", strings.Replace(log, "a.out", "caf\xe9", 1)))
	formattest.CheckTable(t, trial, `
		tree | 1 | a<b & c->d              |             | exclusive | 2.5
		tree | 1 | a<b & c->d              | utime       | exclusive | 3
		tree | 1 | a<b & c->d => MPI_Send  |             | calls     | 4
		tree | 1 | a<b & c->d => MPI_Wait  |             | calls     | absent
		flat | 1 | MPI_Send                | bytes       | exclusive | 60
		flat | 1 | ipm_noregion            |             | inclusive | 4
		flat | 1 | ipm_noregion            | stime       | inclusive | 1
		flat | 1 | ipm_noregion            | PAPI_FP_OPS | inclusive | 300
		user | 1 | Message size : MPI_Send |             | mean      | 7
		user | 1 | Message size : MPI_Send |             | sumsqr    | 304
		user | 1 | Message size : MPI_Wait |             | numevents | absent`)
	if got := trial.Metadata["cmdline"]; got != `café <in >out && echo "done` {
		t.Errorf("got command line %q", got)
	}
	if strings.Contains(fmt.Sprint(trial.Metadata, trial.Threads()[0].Metadata), "hush") || trial.Metric("(null)") != nil {
		t.Error("the environment, or a counter that was not set, is kept")
	}
}

func TestBanners(t *testing.T) {
	for _, c := range []struct{ content, facts string }{
		{strings.Repeat("time step\n", 50_000) + banner, `
			tree | 0 | outer                      |       | exclusive | 2
			tree | 0 | outer                      | mtime | inclusive | 3
			tree | 0 | outer => MPI_Send          |       | calls     | 6
			tree | 0 | outer => inner => MPI_Send |       | inclusive | 1
			tree | 0 | ipm_noregion               |       | inclusive | 4`},
		{oldBanner, `
			flat | 0 | ipm_noregion |             | exclusive | 9
			flat | 0 | ipm_noregion |             | calls     | 4
			flat | 0 | ipm_noregion | PAPI_FP_OPS | inclusive | 2e9
			flat | 0 | MPI_Bcast    |             | calls     | 12`},
		{terseBanner, `flat | 0 | ipm_noregion | | inclusive | 10`},
	} {
		formattest.CheckTable(t, formattest.Read(t, ipm.Reader, formattest.Text("job.out", c.content)), c.facts)
	}
}

func TestDamage(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{strings.Replace(log, "> 0.5 <", "> 0x5 <", 1), `log:13: in <func>: "0x5" is not a number`},
		{strings.Replace(log, "</region>\n", "", 1), "log:19: <region> is closed by </regions>"},
		{strings.Replace(log, `mpi_size="1"`, `mpi_size="8"`, 1), "1 of the run's 8 ranks"},
		{strings.Replace(log, "</ipm_job_profile>", `<task mpi_rank="1"></task>`, 1), "rank 1 comes twice"},
		{"<ipm_job_profile>" + strings.Repeat("<a>", 1000), "nested over the limit"},
		{log + log, "another run's log"},
		{banner + banner, "another run's banner"},
		{formattest.Before(banner, "# region    :'inner'"), "cover only 4 of the run's 10 seconds"},
		{terseBanner, "no totals"},
	} {
		formattest.CheckComplaint(t, ipm.Reader, c.want, formattest.Text("log", c.content))
	}
}

func TestSavedAndCut(t *testing.T) {
	for _, content := range []string{log, banner, oldBanner} {
		formattest.CheckText(t, ipm.Reader, "log", content)
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, ipm.Reader, "log", log, banner, oldBanner) }
