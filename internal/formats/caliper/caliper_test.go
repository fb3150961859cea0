package caliper_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/caliper"
	"github.com/stint/stint/internal/formats/formattest"
)

// regions defines the paths main (30), main/a,b=c (31) and main/a,b=c/main (32).
const regions = `__rec=node,id=12,attr=10,data=256,parent=3
__rec=node,id=13,attr=8,data=region,parent=12
__rec=node,id=14,attr=8,data=mpi.rank,parent=1
__rec=node,id=15,attr=8,data=cali.caliper.version,parent=3
__rec=node,id=16,attr=8,data=attribute.alias,parent=3
__rec=node,id=17,attr=8,data=attribute.unit,parent=3
__rec=node,id=30,attr=13,data=main
__rec=node,id=31,attr=13,data=a\,b\=c,parent=30
__rec=node,id=32,attr=13,data=main,parent=31
`

const globals = "__rec=globals,attr=15,data=2.12\n"

const events = regions + `__rec=node,id=20,attr=8,data=time.duration.ns,parent=2
__rec=node,id=21,attr=8,data=event.end#region,parent=3
__rec=node,id=22,attr=8,data=time.offset.ns,parent=2
__rec=node,id=40,attr=14,data=3
__rec=ctx,ref=40,attr=20,data=7000
__rec=ctx,ref=30=40,attr=20=22,data=1000000000=5
__rec=ctx,ref=32=40,attr=20=21,data=500000000=main
__rec=ctx,ref=31=40,attr=20=21,data=2000000000=a\,b\=c
__rec=ctx,ref=30=40,attr=20=21,data=250000000=main
` + globals

const spot = regions + `__rec=node,id=20,attr=17,data=sec,parent=5
__rec=node,id=21,attr=16,data=Total time,parent=20
__rec=node,id=22,attr=8,data=sum#inclusive#sum#time.duration,parent=21
__rec=node,id=23,attr=8,data=max#inclusive#sum#time.duration,parent=20
__rec=node,id=24,attr=8,data=avg#inclusive#sum#time.duration,parent=20
__rec=ctx,ref=30,attr=22=23=24,data=8=5=4
__rec=ctx,ref=31,attr=22=23=24,data=6=4=3
__rec=ctx,ref=32,attr=22=23=24,data=2=1.5=1
` + globals

const table = `{
"data": [[0, 1.5, 0], [0, 2, 1], [1, 4, 1], [1, 0.5, 1], [1, 9, null], [0, null, 0]],
"columns": ["mpi.rank", "time", "path"],
"column_metadata": [{"is_value": true}, {"is_value": true, "attribute.unit": "sec"}, {"is_value": false}],
"nodes": [{"label": "main", "column": "path"}, {"label": "a/b", "column": "path", "parent": 0}],
"cluster": "blue"
}
`

// gpu has a kernel, a copy, and a kernel that was launched outside every region.
const gpu = regions + `__rec=node,id=20,attr=8,data=sum#rocm.activity.duration,parent=2
__rec=node,id=21,attr=8,data=rocm.activity,parent=3
__rec=node,id=22,attr=8,data=rocm.kernel.name,parent=3
__rec=node,id=23,attr=8,data=inclusive#rocm.activity.bytes,parent=2
__rec=node,id=40,attr=22,data=_Z5saxpyi
__rec=node,id=41,attr=21,data=KernelExecution,parent=40
__rec=ctx,ref=41=30,attr=20=23,data=3000000000=8
__rec=ctx,ref=30,attr=21=20,data=CopyHostToDevice=500000000
__rec=ctx,ref=41,attr=20,data=1000000000
` + globals

const sampledTable = `{
"data": [[3, 0, 1, null], [2, 0, null, null], [4, 0, 1, 2]],
"columns": ["count", "path", "Function", "source.function#callpath.address"],
"column_metadata": [{"is_value": true}, {"is_value": false}, {"is_value": false}, {"is_value": false}],
"nodes": [{"label": "solve"}, {"label": "dot"}, {"label": "start"}],
"cluster": "blue"
}
`

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		content, facts string
		metrics        int
	}{
		{events, `
			tree | 3 | main          | | exclusive | 1.25
			tree | 3 | main => a,b=c | | inclusive | 2.5
			flat | 3 | main          | | inclusive | 3.75
			flat | 3 | main          | | calls     | 2`, 1},
		{spot, `
			tree | 0 | main => a,b=c | Total time                      | exclusive | 4
			flat | 0 | main          | sum#inclusive#sum#time.duration | inclusive | 8
			tree | 0 | main => a,b=c | max#inclusive#sum#time.duration | inclusive | 4
			tree | 0 | main => a,b=c | max#inclusive#sum#time.duration | exclusive | absent
			flat | 0 | a,b=c         | avg#inclusive#sum#time.duration | inclusive | 3
			flat | 0 | main          | avg#inclusive#sum#time.duration | inclusive | absent
			flat | 0 | main          |                                 | calls     | absent`, 4},
		{gpu, `
			tree | 0 | main => saxpy(int)       | | exclusive | 3
			tree | 0 | main => CopyHostToDevice | | exclusive | 0.5
			flat | 0 | saxpy(int)               | | exclusive | 4
			tree | 0 | main | inclusive#rocm.activity.bytes | inclusive | 8`, 2},
		{sampledTable, `
			tree | 0 | solve => dot | count | exclusive | 3
			tree | 0 | solve        | count | inclusive | 5
			tree | 0 | start        | count | exclusive | 4`, 1},
		{table, `
			tree | 0 | main        | | inclusive | 3.5
			tree | 1 | main => a/b | | exclusive | 4.5
			flat |   | main        | | inclusive | 8`, 1},
	} {
		read := formattest.Read(t, caliper.Reader, formattest.Text("a", c.content))
		formattest.CheckTable(t, read, c.facts)
		if len(read.Metrics()) != c.metrics || len(read.Metadata) != 1 {
			t.Errorf("got %d metrics, want %d, and the metadata %q", len(read.Metrics()), c.metrics, read.Metadata)
		}
	}
}

func TestFolderIsOneRunOnlyIfRanksDiffer(t *testing.T) {
	other := strings.Replace(events, "attr=14,data=3", "attr=14,data=4", 1)
	for second, want := range map[string]int{other: 1, events: 2, spot: 2} {
		if runs := caliper.Reader.Runs([]*formats.File{formattest.Text("a", events), formattest.Text("b", second)}); len(runs) != want {
			t.Errorf("got %d runs, want %d", len(runs), want)
		}
	}
}

func TestDamage(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{"", "no record has both"},
		{formattest.Before(events, globals), "a:18: the file is cut short"},
		{strings.Replace(events, "ref=32", "ref=99", 1), `a:16: there is no node "99"`},
		{strings.Replace(events, "data=7000", "data=7000=1", 1), "a:14: the record has 1 attributes but 2 values"},
		{strings.Replace(events, "500000000", "5oo", 1), `a:16: time.duration.ns: "5oo" is not a number`},
		{regions + strings.Repeat("__rec=node,id=32,attr=13,data=f,parent=32\n", 10_001), "nested over the limit"},
		{strings.Replace(events, "data=7000", "data=70,5", 1), "decimal comma"},
		{strings.Replace(table, "1.5", "1,5", 1), "decimal comma"},
		{formattest.Before(table, `"nodes"`), "cut short"},
		{strings.Replace(table, `"parent": 0`, `"parent": 1`, 1), "node 1 has the parent 1"},
		{strings.Replace(table, "[1, 4, 1]", "[1, 4, 2]", 1), "row 3: there is no node 2"},
	} {
		formattest.CheckComplaint(t, caliper.Reader, c.want, formattest.Text("a", c.content))
	}
}

func TestSavedAndCut(t *testing.T) {
	for _, content := range []string{events, spot, table} {
		formattest.CheckText(t, caliper.Reader, "a", content)
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, caliper.Reader, "a.cali", events, spot, table, gpu, sampledTable)
}
