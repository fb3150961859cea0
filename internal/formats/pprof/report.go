package pprof

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// The text reports of gperftools and of today's pprof have the same six columns
// under different headers.
var (
	totalLine   = lazyregexp.New(`^\s*Total: (-?[\d.,]+) (samples|objects|seconds|[KMG]?B)\s*$`)
	columnsLine = lazyregexp.New(`^\s*flat\s+flat%\s+sum%\s+cum\s+cum%\s*$`)
	shownLine   = lazyregexp.New(`^Showing nodes accounting for \S+, ([\d.,e+-]+)%(?: of (\S+) total)?`)
	legendLine  = lazyregexp.New(`^(File|Build ID|Type|Time|Duration): (.*)`)
	rowLine     = lazyregexp.New(`^\s*(\S+)\s+\S+%\s+(\S+)%\s+(\S+)\s+\S+%\s+(\S.*?)\s*$`)
	inlineMark  = lazyregexp.New(` \((partial-)?inline\)$`)
	sourceLine  = lazyregexp.New(` (\S+?):([1-9]\d*)(:\d+)?( \(inline\))?$`)
)

// isReport asks for a row after "Total:", which any program might print.
func isReport(head []byte) bool {
	if !bytes.Contains(head, []byte("Total: ")) && !bytes.Contains(head, []byte("flat%")) {
		return false
	}
	afterTotal := false
	for line := range bytes.Lines(head) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if columnsLine.Match(line) || afterTotal && rowLine.Match(line) {
			return true
		}
		afterTotal = totalLine.Match(line)
	}
	return false
}

// unlisted is the region for what a report's total has beyond its rows.
const unlisted = "<not listed>"

type reportParser struct {
	trial *trial.Trial
	lines *formats.Lines

	gperftools bool
	scale      scale   // of the numbers that carry no unit
	total      float64 // as the header states it, or 0
	shown      float64 // the percentage of the total that the header promises
	reached    float64 // and that the rows come to

	rows []row // by region
}

// A row adds up the lines of one name. With -files, pprof prints one for each function of the file.
type row struct{ exclusive, inclusive, largest float64 }

func readReport(t *trial.Trial, file *formats.File) error {
	p := &reportParser{trial: t, scale: scaleOf("")}
	err := file.ReadReport(func(lines *formats.Lines) error {
		p.lines = lines
		if err := p.readHeader(); err != nil {
			return err
		}
		return p.readRows()
	})
	if err != nil {
		return err
	}
	if p.reached < p.shown-0.11 { // both are rounded
		t.Incomplete = true
		t.Warn("%s: the rows come to %g%% of the total, not %g%%: the report is cut short", file.Path, p.reached, p.shown)
	}
	names := map[trial.Unit]string{trial.Seconds: "time", trial.Bytes: "space"}
	p.store(t.AddMetric(trial.Metric{Name: cmp.Or(t.Metadata["Type"], names[p.scale.unit], "samples"), Unit: p.scale.unit}))
	return nil
}

func (p *reportParser) store(metric *trial.Metric) {
	t, rest := p.trial, p.total
	th := t.AddThread(trial.ThreadID{})
	for id, r := range p.rows {
		rest -= r.exclusive
		t.Store(trial.Flat, trial.Exclusive, metric).Add(th, trial.ID(id), r.exclusive)
		if inclusive, known := p.inclusive(r); known {
			t.Store(trial.Flat, trial.Inclusive, metric).Add(th, trial.ID(id), inclusive)
		}
	}
	if p.total > 0 && p.reached < 99.95 && rest > 0 { // pprof prints 100% from there on
		t.Store(trial.Flat, trial.Exclusive, metric).Add(th, t.AddRegion(unlisted), rest)
	}
}

// inclusive fails where lines of one name may overlap: the report does not say whether one calls the other.
func (p *reportParser) inclusive(r row) (value float64, known bool) {
	if r.inclusive == r.largest {
		return r.inclusive, true
	}
	low, high := max(r.largest, r.exclusive), r.inclusive
	if p.total > 0 {
		high = min(high, p.total)
	}
	if p.gperftools { // it cuts the names of overloads and instances down to one
		return high, true
	}
	const rounding = 0.005
	return low, math.Abs(high-low) <= rounding*math.Abs(high)
}

func (p *reportParser) readHeader() (err error) {
	for err == nil && p.lines.Next() && !columnsLine.Match(p.lines.Bytes()) {
		line := strings.TrimSpace(p.lines.Text())
		if match := legendLine.FindStringSubmatch(line); match != nil {
			p.trial.Metadata[match[1]] = match[2]
		} else if match := shownLine.FindStringSubmatch(line); match != nil {
			p.shown, _ = strconv.ParseFloat(match[1], 64) // it only serves to notice a cut
			p.total, err = p.value(cmp.Or(match[2], "0"))
		} else if match := totalLine.FindStringSubmatch(line); match != nil && p.rowFollows() {
			if p.gperftools, p.scale = true, scaleOf(match[2]); match[2] == "objects" {
				p.trial.Metadata["Type"] = match[2]
			}
			if p.total, err = p.value(match[1]); p.total > 0 {
				p.shown = 100
			}
			break
		}
	}
	return err
}

func (p *reportParser) rowFollows() bool {
	for p.lines.Next() {
		if len(bytes.TrimSpace(p.lines.Bytes())) > 0 {
			p.lines.Unread()
			return rowLine.Match(p.lines.Bytes())
		}
	}
	return false
}

// readRows passes over what is no row, such as a prompt: a lost row shows in the total.
func (p *reportParser) readRows() error {
	for p.lines.Next() {
		line := p.lines.Text()
		if match := rowLine.FindStringSubmatch(line); match != nil && !columnsLine.MatchString(line) {
			if err := p.addRow(match[1], match[2], match[3], match[4]); err != nil {
				return err
			}
			if p.lines.Cut() {
				p.trial.Warn("%v", p.lines.Errorf("the line has no end, so its name may be cut short"))
			}
		} else if columnsLine.MatchString(line) || totalLine.MatchString(line) {
			p.trial.Warn("%v", p.lines.Errorf("a second report starts here, and is left out"))
			break
		} else if strings.TrimSpace(line) != "" {
			p.trial.Incomplete = p.lines.Cut()
			p.trial.Warn("%v", p.lines.Errorf("not a row of the report; the line is left out"))
		}
	}
	return nil
}

func (p *reportParser) addRow(flat, runningShare, cumulative, name string) error {
	exclusive, err := p.value(flat)
	if err != nil {
		return err
	}
	inclusive, err := p.value(cumulative)
	if err != nil {
		return err
	}
	if share, err := strconv.ParseFloat(runningShare, 64); err == nil {
		p.reached = math.Abs(share)
	}
	if exclusive < 0 || inclusive < 0 { // a difference of two profiles, whose rows add up to anything
		p.shown, p.total = 0, 0
	}
	if !p.gperftools { // there, a function has a marked row and a plain one, which overlap
		name = inlineMark.ReplaceAllString(name, "")
	}
	id := p.trial.AddRegion(name)
	if match := sourceLine.FindStringSubmatch(name); match != nil {
		p.trial.Region(id).File = strings.Clone(match[1])
		p.trial.Region(id).Line, _ = strconv.Atoi(match[2]) // digits
	}
	if int(id) == len(p.rows) {
		p.rows = append(p.rows, row{largest: inclusive})
	}
	r := &p.rows[id]
	r.exclusive, r.inclusive, r.largest = r.exclusive+exclusive, r.inclusive+inclusive, max(r.largest, inclusive)
	return nil
}

// value reads a number with or without a unit: 390ms, 12.50MB, 0.
func (p *reportParser) value(field string) (float64, error) {
	end := strings.LastIndexAny(field, "0123456789") + 1
	if end == 0 {
		end = len(field)
	}
	number, err := p.lines.Float(field[:end])
	if end == len(field) {
		return p.scale.apply(number), err
	}
	own := scaleOf(field[end:])
	p.scale.unit = own.unit
	return own.apply(number), err
}
