// Package paraver reduces Paraver traces to profiles as it streams them, and
// reads the tables that Paraver exports.
package paraver

import (
	"bytes"
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads one trace, with the .pcf and .row beside it, or any number of tables of one trace.
var Reader = formats.Reader{
	Name:  "paraver",
	Title: "Paraver traces and exported tables",
	Sniff: func(file *formats.File) bool { return kindOf(file.Head()) != unknown },
	Runs:  runs,
	Read:  read,
}

// rootName is that of the region that spans a thread, as TAU's users know it.
const rootName = ".TAU application"

var timeMetric = trial.Metric{Name: "TIME", Unit: trial.Seconds, Main: true}

var perSecond = map[string]float64{"ns": 1e9, "us": 1e6, "ms": 1e3, "s": 1, "min": 1.0 / 60, "h": 1.0 / 3600}

type kind int

const (
	unknown kind = iota
	trace
	names  // .pcf
	layout // .row
	plainTable
	headedTable
)

var starts = []struct {
	kind    kind
	keyword string // rules most files out, faster than the pattern
	pattern *lazyregexp.Regexp
}{
	{trace, "#Paraver", lazyregexp.New(`(?m)^[ \t]*#Paraver ?\(`)},
	{headedTable, "Objects/Intervals", lazyregexp.New(`(?m)^\s*Objects/Intervals\s`)},
	{plainTable, "THREAD ", lazyregexp.New(`(?m)^"?THREAD \d+\.\d+\.\d+"?[\t,;]"?-?\d|^[\t,;]"?THREAD \d+\.\d+\.\d+"?(?:[\t,;]|\r?$)`)},
	{names, "", lazyregexp.New(`^\s*(DEFAULT_OPTIONS|STATES|EVENT_TYPE)[ \t]*\r?\n`)},
	{layout, "LEVEL ", lazyregexp.New(`^\s*LEVEL +[A-Z]+ +SIZE +\d`)},
}

func kindOf(head []byte) kind {
	for _, start := range starts {
		if bytes.Contains(head, []byte(start.keyword)) && start.pattern.Match(head) {
			return start.kind
		}
	}
	return unknown
}

func byKind(files []*formats.File) map[kind][]*formats.File {
	sorted := map[kind][]*formats.File{}
	for _, file := range files {
		k := kindOf(file.Head())
		sorted[k] = append(sorted[k], file)
	}
	return sorted
}

// runs joins the tables that say what they hold. The plain ones do not, so each stands alone.
func runs(files []*formats.File) (runs [][]*formats.File) {
	sorted := byKind(files)
	if len(sorted[trace]) == 1 && len(sorted[names]) == 1 { // they belong together, whatever their names
		runs = append(runs, slices.Concat(sorted[trace], sorted[names]))
	} else {
		runs = slices.Collect(slices.Chunk(sorted[trace], 1))
	}
	runs = slices.AppendSeq(runs, slices.Chunk(sorted[plainTable], 1))
	if len(sorted[headedTable]) > 0 {
		runs = append(runs, sorted[headedTable])
	}
	return runs
}

func read(files []*formats.File, options formats.Options) (*trial.Trial, error) {
	sorted := byKind(files)
	tables := slices.Concat(sorted[headedTable], sorted[plainTable])
	switch {
	case len(sorted[unknown]) > 0:
		return nil, sorted[unknown][0].Errorf("neither a Paraver trace nor an exported table")
	case len(sorted[trace]) == 1 && len(tables) == 0:
		return readTrace(sorted, options.EventTypes, maxGroup)
	case len(sorted[trace]) > 0:
		return nil, sorted[trace][0].Errorf("a trace is a whole run; open it alone")
	case len(tables) == 0:
		return nil, files[0].Errorf("this holds only the names for a trace; open the .prv file")
	}
	return readTables(tables, options.TableUnit)
}

// An object is a thread as Paraver numbers it, each part from 1.
type object struct{ application, task, thread int }

func addRoot(t *trial.Trial) trial.ID {
	root := t.AddRegion(rootName)
	t.Region(root).Program = true
	return root
}
