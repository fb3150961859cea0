package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// An excess is a call with input past one limit.
type excess struct {
	row     string // of docs/limits.md
	call    string // for the shell; the input is the file "in"
	input   input
	message string
}

const reportInput = "stint report in"

var excesses = []excess{
	{"a file that is held whole", reportInput, inflating(tauProfile, "\n", 2<<30), "in: the content is over the limit of 2048 MiB"},
	{"a file that is held whole", reportInput, inflating("gmon\x01\x00\x00\x00", "\x00", 2<<30), "over the limit of 2048 MiB"},
	{"a file that is held whole", "stint report --from pprof in", inflating("\n", "\x00", 2<<30), "over the limit of 2048 MiB"},
	{"a file that is held whole", "stint report --from caliper in", inflating(`{"data": [[0]], "columns": ["time"], "column_metadata": [`, " ", 2<<30), "over the limit of 2048 MiB"},
	{"a file that is held whole", reportInput, cubeWithAnchorOf(2<<30 + 1), "anchor.xml is over the limit of 2048 MiB"},
	{pipeRow, "stint report - </dev/zero", text(""), "2048 MiB for a pipe"},
	{"a line of text", "stint report --from folded in", inflating("", "x", 1<<30), "the line is over the limit of 64 MiB"},
	{"one tag or text of XML", reportInput, inflating(cubeStart+"<doc>", "x", 1<<30), "over the limit of 64 MiB"},
	{"one tag or text of XML", reportInput, inflating("<ipm_job_profile><task ", "x", 1<<30), "over the limit of 64 MiB"},
	{"nesting of XML", reportInput, repeated(cubeStart+"<doc>", "<a>", 10_001, ""), "limit of 10000 deep"},

	{"Caliper: metrics", reportInput, repeated(caliperRegions, "__rec=node,id=10#,attr=8,data=sum_#,parent=20\n", 4097, ""), "limit of 4096"},
	{"Caliper: nesting", reportInput, repeated(caliperRegions, "__rec=node,id=30,attr=13,data=f,parent=30\n", 10_001, ""), "limit of 10000 deep"},
	{"Caliper: values of one record", reportInput, repeated(caliperRegions+"__rec=ctx,ref=30", "=30", 20_001, "\n"), "limit of 20000"},
	{"callgrind: events", reportInput, repeated("# callgrind format\nevents:", " E#", 257, "\n"), "limit of 256"},
	{"Chrome: one string", reportInput, inflating(`[{"ph":"B","ts":1},{"ph":"B","ts":1,"name":"`, "x", 1<<30), "limit of 64 MiB"},
	{"CUBE: metrics", reportInput, repeated(cubeStart+"<metrics>", `<metric id="#"/>`, 10_001, ""), "limit of 10000 metrics"},
	{"CUBE: levels of the system tree", reportInput, repeated(cubeStart+"<system>", `<node Id="#">`, 33, ""), "limit of 32 levels"},
	{"Darshan: counters", reportInput, repeated("# darshan log version: 3.21\n# nprocs: 4\n#<module>\t<rank>\t<record id>\t<counter>\t<value>\t<file name>\n", "POSIX\t-1\t307\tPOSIX_X#\t5\t/f\t/\text4\n", 4097, ""), "limit of 4096"},
	{"GPTL: columns of a table", "stint report --from gptl in", repeated("Stats for thread 0:\n Called", " C#", 256, "\n"), "limit of 256 columns"},
	{"HPCToolkit: metrics", reportInput, repeated(`<HPCToolkitExperiment version="2.2">`, `<Metric i="#0" n="m# (I)"/><Metric i="#1" n="m# (E)"/>`, 8193, ""), "limit of 8192"},
	{"IPM: nesting", reportInput, repeated("<ipm_job_profile>", "<a>", 257, ""), "limit of 256 deep"},
	{"IPM: nesting", "stint report --from ipm in", repeated("##IPMv2.0.6####\n# region :'a'\n# nesting :", "'#' -> ", 256, "'a'\n######\n"), "limit of 256 deep"},
	{"mpiP: levels of a call site", "stint report --from mpip in", repeated("@ mpiP\n@--- Callsites: 1 ---\n ID Lev File/Address Line Parent_Funct MPI_Call\n", " 1 # a.c 1 f Send\n", 1001, ""), "limit is 1000"},
	{"OTF2: counters", "cc -x c in -o write -lotf2 && ./write run 1 0 counters && stint report run", copyOf("../formats/otf2/testdata/write.c"), "limit of 1024"},
	{"OTF2, Chrome, Nsight Systems and rocprof: nesting", reportInput, repeated("[", `{"ph":"B","ts":1},`, 10_001, ""), "limit of 10000 deep"},
	{"Paraver: threads", reportInput, text(paraverOf(1<<20 + 1)), "limit of 1048576"},
	{"Paraver: counters", reportInput, repeated(paraverOf(1), "2:1:1:1:1:0:4200#:1\n", 2100, ""), "limit of 1024"},
	{"Paraver: nesting", reportInput, repeated(paraverOf(1), "2:1:1:1:1:0:60000019:1\n", 10_001, ""), "limit of 10000 deep"},
	{"perf: events", "stint report --from perf in", repeated("", "app 1 1.5: 1 e#: 10 f (/app)\n", 4097, ""), "limit of 4096"},
	{"perf: one section of the header", reportInput, padded("PERFILE2h\x00\x00\x00\x00\x00\x00\x00"+strings.Repeat("\x00", 19)+"\x05", 1<<27), "limit of 64 MiB"},
	{"pprof: sample types", "stint report --from pprof in", pprofWithTypes(4097), "limit of 4096"},
	{"speedscope: one stack", reportInput, inflating(`{"shared": {"frames": [{"name": "`, "x", 1<<30), "limit of 64 MiB"},
	{"TAU's snapshots and packed profiles: metrics", reportInput, repeated(snapshotStart, `<metric id="#"><name>m#</name></metric>`, 1025, snapshotEnd(1025)), "limit of 1024"},
	{"TAU's snapshots and packed profiles: metrics", reportInput, packedProfile(1025, 1), "limit of 1024"},
	{"TAU's packed profiles: groups of a timer", reportInput, packedProfile(1, 257), "limit of 256"},

	{"run folder: the header of a node's file", reportInput, inflating(runStart, " ", 1<<30), "limit of 16 MiB"},
	{"run folder: the ledger of one process", reportInput, nodeWithLedgerOf(1<<30 + 1), "limit of 1024 MiB"},
	{"trial file: the index or one block", reportInput, trialFile(nil, 1<<30+1), "limit of 1024 MiB"},
	{"trial file: threads, regions, paths or any other list", reportInput, trialWithList(1<<25 + 1), "limit of 33554432"},
	{"trial file: metrics", reportInput, trialWithMetrics(1<<14 + 1), "limit of 16384"},

	{"a formula, a file of definitions", "stint report --derive-file in ring", padded("x = 1", 4<<20), "limit of 4 MiB"},
	{"nesting of a formula", `stint eval "$(cat in)"`, repeated("", "(", 5001, ""), "limit of 5000 deep"},
	{"steps of one evaluation", `stint eval "$(cat in)"`, text("{ while (1) { ${a} = 1; }; return 0; }"), "limit of 200 million steps"},
	{"cells in a program's arrays", `stint eval "$(cat in)"`, text("{ ${a}[2^25] = 1; return 0; }"), "limit of 33554432 cells"},
	{"a regular expression", `stint eval "$(cat in)"`, repeated(`"a" =~ /`, "a", 64<<10+1, "/"), "limit of 65536"},
	{"one match of it", `stint eval "$(cat in)"`, repeated(`"`, "a", 60, `b" =~ /^(a|aa)+$/`), "takes over 1s"},

	{"ranks in `--rank`", "stint export --to csv --rank 0-16777216 ring", text(""), "limit of 16777216 ranks"},
	{"groups of `stint cluster`", "stint cluster --groups 65 ring", text(""), "from 1 to 64"},
	{"a wiring script or a selection file: lines", "stint cca in", repeated("", "\n", 1_000_001, ""), "limit of 1000000 lines"},
	{"a wiring script or a selection file: lines", "stint proxy -c io.Reader -f in", repeated("", "\n", 1_000_001, ""), "limit of 1000000 lines"},
	{"a wiring script or a selection file: one line", "stint cca in", repeated("", "x", 64<<10+1, ""), "limit of 64 KiB"},
	{"a wiring script or a selection file: one line", "stint proxy -c io.Reader -f in", repeated("", "x", 64<<10+1, ""), "limit of 64 KiB"},
	{"the store: terms of a filter", `stint db add ring && stint report "db:$(cat in)"`, repeated("1", ",1#", 500, ""), "at most 500 terms"},
	{"the store: a name", `stint db add --name "$(cat in)" ring`, repeated("", "x", 1025, ""), "limit of 1024 bytes"},
}

// pipeRow is the one input that cannot be measured before it is held.
const pipeRow = "a pipe"

func TestInputPastALimitIsRefusedCheaply(t *testing.T) {
	for _, e := range excesses {
		t.Run(e.row, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			file, err := os.Create(filepath.Join(dir, "in"))
			if err != nil {
				t.Fatal(err)
			}
			if err := cmp.Or(e.input(file), file.Close(), os.CopyFS(filepath.Join(dir, "ring"), os.DirFS(ring))); err != nil {
				t.Fatal(err)
			}
			// The kernel ends a call that takes more. CPU time, unlike the clock's, does not depend on the machine's load.
			mebibytes, cpuSeconds := 512, 30
			if e.row == pipeRow {
				mebibytes += 2048
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("ulimit -d %d && ulimit -t %d && %s", mebibytes<<10, cpuSeconds, e.call))
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "STINT_DB=store.db", "GOMAXPROCS=2") // threads' stacks count as data
			output, err := cmd.CombinedOutput()
			if err == nil || !strings.Contains(string(output), e.message) || strings.Contains(string(output), "goroutine ") {
				t.Errorf("%s: want a refusal with %q, got %v:\n%.600s", e.call, e.message, err, output)
			}
		})
	}
}

func TestEachListedLimitIsTested(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "limits.md"))
	if err != nil {
		t.Fatal(err)
	}
	table := regexp.MustCompile(`(?s)## Refused.*?--- \|\n(.*?)\n\n`).FindSubmatch(page)[1]
	unlisted := map[string]bool{}
	for _, e := range excesses {
		unlisted[e.row] = true
	}
	for line := range strings.Lines(string(table)) {
		accountedFor := strings.HasPrefix(line, "| **")
		for row := range unlisted {
			if strings.HasPrefix(line, "| "+row) {
				accountedFor = true
				delete(unlisted, row)
			}
		}
		if !accountedFor {
			t.Errorf("no test goes past %s", line)
		}
	}
	if len(unlisted) > 0 {
		t.Errorf("docs/limits.md lacks %v", unlisted)
	}
}
