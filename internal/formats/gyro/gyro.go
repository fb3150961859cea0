// Package gyro reads the timing tables of the fusion codes GYRO and CGYRO, which
// append a row for each output interval. Only rank 0 writes them.
package gyro

import (
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads one table.
var Reader = formats.Reader{
	Name:  "gyro",
	Title: "timing tables of GYRO and CGYRO",
	Sniff: sniff,
	Read:  read,
}

var (
	// Many tables are ruled, so the first row, which is all zeros, must follow.
	ruledHeading = lazyregexp.New(`(--------- ){8,}(---------)?\s+(0\.000E\+00 ){8}`)
	cgyroHeading = lazyregexp.New(`Setup time\s+input +str_init`)
	earlyHeading = lazyregexp.New(`NL +NL_tr .* RUNTIME`)
)

func sniff(file *formats.File) bool {
	head := file.Head()
	return formats.HasHeading(head, ruledHeading) || formats.HasHeading(head, cgyroHeading) || formats.HasHeading(head, earlyHeading)
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	file, err := formats.Only(files)
	if err != nil {
		return nil, err
	}
	p := parser{t: trial.New()}
	p.t.Shape = trial.FullTree
	damage := file.ReadReport(p.read)
	p.addTable(p.setup)
	p.addTable(p.run)
	return formats.Salvage(p.t, damage)
}

// addTable makes the total a root and the other timers its children; if the table
// has no total, each is a root.
func (p *parser) addTable(table *table) {
	if table == nil || table.rows == 0 {
		return
	}
	t := p.t
	th, time := t.AddThread(trial.ThreadID{}), t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	add := func(path trial.ID, inclusive, exclusive float64) {
		t.Store(trial.Tree, trial.Inclusive, time).Add(th, path, inclusive)
		t.Store(trial.Tree, trial.Exclusive, time).Add(th, path, exclusive)
		t.Store(trial.Tree, trial.Calls, nil).Add(th, path, table.intervals)
	}
	root, parts := trial.None, 0.0
	if table.total != noTotal {
		root = t.AddPath(trial.None, t.AddRegion(table.names[table.total]))
	}
	for i, name := range table.names {
		if i != table.total && !slices.Contains(table.notTimers, name) {
			add(t.AddPath(root, t.AddRegion(name)), table.sums[i], table.sums[i])
			parts += table.sums[i]
		}
	}
	if root != trial.None {
		add(root, table.sums[table.total], max(0, table.sums[table.total]-parts))
	}
}
