package gptl

import (
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A report is what one file holds.
type report struct {
	file     *formats.File
	tables   []*table
	summary  *table
	metadata map[string]string
	warnings []string
	damage   error // why reading stopped early
}

// unknownRank is the rank of a table that follows no PROCESS line.
const unknownRank = -1

// A table is one thread's timers, or the summary's.
type table struct {
	id      trial.ThreadID
	layout  *layout
	timers  []timer
	callers map[string][]caller // of the timers that have several
}

// A timer is a row of a table.
type timer struct {
	name                 string
	parent               int     // a row, or -1
	repeat               bool    // listed before, under another parent
	share                float64 // of the timer's totals, which each of its rows has in full
	withheld             bool    // still running, so that GPTL 5 and a summary print no values
	calls                float64
	inclusive, exclusive []float64 // beside the layout's metrics
}

var (
	processLine = lazyregexp.New(`^\*+ PROCESS +(\d{1,9}) |^Procid = (\d{1,9})$`)
	threadLine  = lazyregexp.New(`^Stats for thread (\d{1,9}):$`)
	callersLine = lazyregexp.New(`^Multiple parent info.* for thread (\d{1,9}):$`)
	tasksLine   = lazyregexp.New(`^\*+ GLOBAL STATISTICS \( *(\d+) MPI TASKS`)
)

// preamble maps how a line starts to the metadata that the rest of it gives.
var preamble = []struct{ start, key string }{
	{"GPTL version info: ", "GPTL version"},
	{"Underlying timing routine was ", "timing routine"},
	{"Print method was ", "print method"},
	{"Process size=", "process size"},
	{"Total ranks in communicator=", wellknown.SummedRanksKey},
}

type parser struct {
	*report
	lines *formats.Lines
	rank  int
}

func parse(file *formats.File) (*report, error) {
	r := &report{file: file, metadata: map[string]string{}}
	r.damage = file.ReadReport(func(lines *formats.Lines) error {
		p := parser{report: r, lines: lines, rank: unknownRank}
		for lines.Next() {
			if err := p.line(strings.TrimSpace(lines.Text())); err != nil {
				return err
			}
		}
		if r.empty() {
			return lines.Errorf("the file ends without a table of timers")
		}
		return nil
	})
	if r.empty() {
		return nil, r.damage
	}
	for _, table := range r.tables {
		table.subtractChildren()
	}
	return r, nil
}

func (r *report) empty() bool {
	return (r.summary == nil || len(r.summary.timers) == 0) && (len(r.tables) == 0 || len(r.tables) == 1 && len(r.tables[0].timers) == 0)
}

// line reads a line that is outside any table, and the table that it may start.
func (p *parser) line(text string) error {
	if number, ok := numberIn(processLine, text); ok {
		p.rank = number
	} else if number, ok := numberIn(threadLine, text); ok {
		return p.threadTable(number)
	} else if number, ok := numberIn(callersLine, text); ok {
		p.readCallers(number)
	} else if number, ok := numberIn(tasksLine, text); ok {
		p.metadata[wellknown.SummedRanksKey] = strconv.Itoa(number)
	}
	switch {
	case strings.HasPrefix(text, "name ") && summaryHeading.MatchString(text):
		return p.summaryTable(text)
	case strings.Contains(text, "IMPERFECT NESTING"):
		p.warnings = append(p.warnings, "GPTL found timers imperfectly nested and printed no tree, so exclusive values include those of inner timers")
	}
	for _, known := range preamble {
		if value, ok := strings.CutPrefix(text, known.start); ok {
			p.metadata[known.key] = strings.TrimSuffix(value, ".")
		}
	}
	return nil
}

// numberIn returns the number that one of the pattern's groups matches.
func numberIn(pattern *lazyregexp.Regexp, text string) (int, bool) {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	number, err := strconv.Atoi(strings.Join(match[1:], ""))
	return number, err == nil
}

// nextText moves to the next line that is not blank, and reports whether it passed one that is.
func (p *parser) nextText() (text string, afterBlank, ok bool) {
	for p.lines.Next() {
		if text = p.lines.Text(); strings.TrimSpace(text) != "" {
			return text, afterBlank, true
		}
		afterBlank = true
	}
	return "", afterBlank, false
}

var tableEnds = []string{"Overhead sum", "Total calls", "TIMER OVERHEAD", "Stats for thread", "Same stats sorted", "************ PROCESS"}

func endsTable(text string) bool {
	for _, end := range tableEnds {
		if strings.HasPrefix(text, end) {
			return true
		}
	}
	return false
}

// rows calls add with each row of a table. A blank line alone does not end the
// table, as an editor may have put it there.
func (p *parser) rows(add func(text string) error) (closed bool, err error) {
	for {
		text, afterBlank, ok := p.nextText()
		if !ok {
			return afterBlank, nil
		}
		if endsTable(text) {
			p.lines.Unread()
			return true, nil
		}
		if err := add(text); err != nil && afterBlank {
			p.lines.Unread()
			return true, nil
		} else if err != nil {
			return false, p.lines.Errorf("%w", err)
		}
	}
}

func (p *parser) threadTable(thread int) error {
	heading, _, _ := p.nextText()
	layout, err := threadLayout(heading)
	if err != nil {
		return p.lines.Errorf("%w", err)
	}
	t := &table{id: trial.ThreadID{Node: p.rank, Thread: thread}, layout: layout}
	p.tables = append(p.tables, t)
	var outline outline
	closed, err := p.rows(func(text string) error {
		if p.lines.Cut() {
			return errCut
		}
		timer, indent, err := layout.parseRow(text)
		if err != nil {
			return err
		}
		if timer.parent = -1; layout.nested {
			timer.parent = outline.add(len(t.timers), indent)
		}
		t.timers = append(t.timers, timer)
		return nil
	})
	if err == nil && !closed {
		return p.lines.Errorf("%w", errCut)
	}
	return err
}

// An outline is the open rows of an indented list, outermost first.
type outline []struct{ row, indent int }

// add returns the new row's parent: the nearest with less indentation, or -1.
func (o *outline) add(row, indent int) (parent int) {
	open := *o
	for len(open) > 0 && open[len(open)-1].indent >= indent {
		open = open[:len(open)-1]
	}
	parent = -1
	if len(open) > 0 {
		parent = open[len(open)-1].row
	}
	open = append(open, struct{ row, indent int }{row, indent})
	*o = open
	return parent
}

func (p *parser) summaryTable(heading string) error {
	layout, err := summaryLayout(heading)
	if err != nil {
		return p.lines.Errorf("%w", err)
	}
	if p.summary != nil {
		p.warnings = append(p.warnings, p.lines.Errorf("the file has several summaries; the last is read").Error())
	}
	p.summary = &table{layout: layout}
	_, err = p.rows(func(text string) error {
		if p.lines.Cut() && !strings.HasSuffix(strings.TrimSpace(text), ")") {
			return errCut
		}
		timer, _, err := layout.parseRow(text)
		if err == nil {
			p.summary.timers = append(p.summary.timers, timer)
		}
		return err
	})
	return err
}
