package gyro

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// A table sums its columns, since the timers are reset after each row.
type table struct {
	names      []string
	total      int      // the column that the others are parts of
	cumulative bool     // the total is not reset
	notTimers  []string // names of columns to leave out
	sums       []float64
	rows       int
	intervals  float64 // rows that are not all zeros
	width      int     // of the last row
}

const noTotal = -1

func newTable(names []string, total int) *table {
	return &table{names: names, total: total, sums: make([]float64, len(names))}
}

type parser struct {
	t          *trial.Trial
	lines      *formats.Lines
	setup, run *table // CGYRO alone has the first
	current    *table
	above      [2]string // the last two lines that were no row
}

var (
	rule     = lazyregexp.New(`^ ?-{9}( -{9})+$`)
	cell     = lazyregexp.New(`-{9}`)
	rowStart = lazyregexp.New(`^\s*(-?\d*\.\d|\*\*\*|-?\d+\.?$)`)
)

func (p *parser) read(lines *formats.Lines) error {
	p.lines = lines
	for lines.Next() {
		text := strings.TrimRight(lines.Text(), " \t")
		switch {
		case text == "":
		case p.current != nil && rowStart.MatchString(text):
			if err := p.addRow(p.current, text); err != nil {
				return err
			}
		default:
			if err := p.headingLine(text); err != nil {
				return err
			}
			p.above = [2]string{p.above[1], text}
		}
	}
	if p.run == nil || p.run.rows == 0 {
		return lines.Errorf("the file ends before the first interval's row")
	}
	return nil
}

// headingLine starts a table if the line completes a heading.
func (p *parser) headingLine(text string) error {
	names := strings.Fields(text)
	var found *table
	switch above := strings.TrimSpace(p.above[1]); {
	case len(names) == 0:
		return nil
	case above == "Setup time":
		p.setup = newTable(names, noTotal)
		p.current = p.setup
		return nil
	case above == "Run time":
		found = newTable(names, len(names)-1)
	case rule.MatchString(text) && p.current != nil && p.current.cumulative: // under the early heading
		return nil
	case rule.MatchString(text):
		names = p.ruledNames(text)
		found = newTable(names, len(names)-1)
	case names[0] == "NL" && slices.Contains(names, "RUNTIME"):
		found = newTable(names, slices.Index(names, "RUNTIME"))
		found.cumulative, found.notTimers = true, []string{"STEP", "ELAPSED"}
	case p.run != nil && len(names) >= len(p.run.names) && strings.ContainsAny(names[len(names)-1], "0123456789"):
		_, err := p.lines.Float(names[0])
		return cmp.Or(err, p.lines.Errorf("%.40q is not a row of times", text))
	default:
		return nil
	}
	if p.run == nil {
		p.run = found
	} else if !slices.Equal(p.run.names, found.names) { // the same again is a restart's
		return p.lines.Errorf("the timers differ from those of the first heading")
	}
	p.current = p.run
	return nil
}

// ruledNames joins the two cells above each run of dashes. Cells hold spaces.
func (p *parser) ruledNames(dashes string) (names []string) {
	for _, span := range cell.FindAllStringIndex(dashes, -1) {
		var words []string
		for _, line := range p.above {
			words = append(words, strings.Fields(line[min(span[0], len(line)):min(span[1]+1, len(line))])...)
		}
		names = append(names, strings.Join(words, " "))
	}
	return names
}

func (p *parser) addRow(t *table, text string) error {
	fields := strings.Fields(text) // there may be one more than names: the parts over the total
	if len(fields) < len(t.names) || p.lines.Cut() && len(text) != t.width {
		return p.lines.Errorf("the row is cut short")
	}
	values := make([]float64, len(t.names))
	for i, name := range t.names {
		var err error
		if strings.HasPrefix(fields[i], "*") {
			p.t.Incomplete = true
			p.t.Warn("%v", p.lines.Errorf("the time of %q was too wide for its cell, and is left out", name))
		} else if values[i], err = p.lines.Float(fields[i]); err != nil {
			return err
		}
	}
	t.rows, t.width = t.rows+1, len(text)
	if slices.Max(values) > 0 {
		t.intervals++
	}
	if t.cumulative {
		t.sums[t.total] = 0
	}
	for i, value := range values {
		t.sums[i] += value
		// Parts can exceed their total by a little, as they are timed apart.
		if t.total != noTotal && !t.cumulative && values[t.total] > 0 && value > 2*values[t.total] {
			p.t.Warn("%v", p.lines.Errorf("%q has %g s in an interval of %g s, so that timer is faulty", t.names[i], value, values[t.total]))
		}
	}
	return nil
}
