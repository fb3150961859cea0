// Package mpip reads the reports of mpiP: the verbose one, with a row for each
// rank and call site, and the concise one, with statistics over ranks.
package mpip

import (
	"bytes"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads one report.
var Reader = formats.Reader{
	Name:  "mpip",
	Title: "mpiP reports",
	Sniff: func(file *formats.File) bool { return formats.HasHeading(file.Head(), firstLines) },
	Runs:  runs,
	Read:  read,
}

var (
	firstLines = lazyregexp.New(`@ mpiP\s+@ `)
	identity   = lazyregexp.New(`@ Start time.*|@ Collector PID.*`)
)

// runs leaves out the concise report that the option -v writes beside the verbose one.
func runs(files []*formats.File) (runs [][]*formats.File) {
	type first struct {
		run     int
		concise bool
	}
	seen := map[string]first{}
	for _, file := range files {
		head := file.Head()
		key := string(bytes.Join(identity.FindAll(head, 2), nil))
		concise := bytes.Contains(head, []byte("@--- "+conciseTasksTitle))
		switch twin, ok := seen[key]; {
		case !ok || key == "" || twin.concise == concise:
			seen[key] = first{len(runs), concise}
			runs = append(runs, []*formats.File{file})
		case !concise:
			seen[key] = first{twin.run, false}
			runs[twin.run][0] = file
		}
	}
	return runs
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	if len(files) > 1 {
		if distinct := runs(files); len(distinct) == 1 {
			files = distinct[0]
		}
	}
	file, err := formats.Only(files)
	if err != nil {
		return nil, err
	}
	r := newReport()
	damage := file.ReadReport(r.read)
	t := build(r)
	if damage == nil && len(t.Threads()) == 0 {
		damage = file.Errorf("the report has no times")
	}
	return formats.Salvage(t, damage)
}
