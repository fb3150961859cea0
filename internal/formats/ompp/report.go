package ompp

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
)

// A report is what one file holds.
type report struct {
	file      *formats.File
	separator string // empty in plain text
	header    map[string]string
	blocks    []*block
	damage    error
}

// A block is the table of one call path, or of one lock.
type block struct {
	root    string
	path    []construct
	columns []string // without TID
	rows    []row
}

type row struct {
	thread int
	values []float64
}

type section uint8

const (
	skipped section = iota
	headerSection
	flatSection // of use for its locks alone
	pathSection
)

var sectionTitles = []struct {
	title   string
	section section
}{
	{"general information", headerSection}, {"header", headerSection},
	{"flat region profile", flatSection}, {"callgraph region profiles", pathSection},
}

var (
	plainTitle = lazyregexp.New(`^---- +ompP (.*)`)
	firstRow   = lazyregexp.New(`^"?Start Date"?([,;\t])`)
	pathLine   = lazyregexp.New(`^\[([*+=])\d+\].(.*)`)
	errCut     = errors.New("the file is cut short")
)

type parser struct {
	*report
	section   section
	finished  bool              // the call paths have been read to their end
	locations map[string]string // by number
	open      *block
}

func newParser(file *formats.File) *parser {
	return &parser{report: &report{file: file, header: map[string]string{}}, locations: map[string]string{}}
}

// parseHeader leaves damage for parse to report.
func parseHeader(file *formats.File) *report {
	p := newParser(file)
	_ = p.readUntil(func() bool { return p.section != headerSection && len(p.header) > 0 })
	return p.report
}

func parse(file *formats.File) (*report, error) {
	p := newParser(file)
	p.damage = p.readUntil(func() bool { return p.finished })
	if len(p.blocks) == 0 {
		return nil, cmp.Or(p.damage, file.Errorf("the report has no call paths"))
	}
	return p.report, nil
}

func (p *parser) readUntil(done func() bool) error {
	return p.file.ReadReport(func(lines *formats.Lines) error {
		for !done() && lines.Next() {
			if err := p.line(p.unquote(strings.TrimSpace(lines.Text()))); err != nil {
				return lines.Errorf("%w", err)
			}
		}
		// Nothing need follow the call paths in plain text, so only an open block shows a cut.
		if done() || p.separator == "" && p.section == pathSection && p.open == nil {
			return nil
		}
		return lines.Errorf("%w", errCut)
	})
}

// unquote undoes what a spreadsheet does to the CSV. The line that names the
// separator is one cell to it, so the first row is what shows a new one.
func (p *parser) unquote(text string) string {
	if p.separator == "" {
		return text
	}
	if match := firstRow.FindStringSubmatch(text); match != nil && len(p.header) == 0 {
		p.separator = match[1]
	}
	if !strings.Contains(text, `"`) {
		return text
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = rune(p.separator[0])
	cells, err := r.Read()
	if err != nil { // ompP itself quotes nothing, so these are a name's
		return text
	}
	return strings.Join(cells, p.separator)
}

func (p *parser) line(text string) error {
	if title, ok := p.title(text); ok {
		p.finished = p.section == pathSection
		p.section = skipped
		for _, known := range sectionTitles {
			if strings.HasPrefix(strings.ToLower(title), known.title) {
				p.section = known.section
			}
		}
		return nil
	}
	switch {
	case text == "", strings.HasPrefix(text, "--"), strings.HasPrefix(text, "##"):
	case p.section == headerSection:
		if key, value, ok := strings.Cut(text, cmp.Or(p.separator, ":")); ok {
			value = strings.TrimSuffix(strings.TrimRight(value, p.separator), cmp.Or(p.separator, " ")+"sec")
			p.header[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	case p.section != skipped:
		return p.blockLine(text)
	}
	return nil
}

// title reports whether a line starts or ends a section. An end has no title.
func (p *parser) title(text string) (title string, ok bool) {
	if match := csvStart.FindStringSubmatch(text); match != nil {
		p.separator = cmp.Or(match[1], ",")
	}
	if match := plainTitle.FindStringSubmatch(text); match != nil {
		return match[1], true
	}
	if title, ok := strings.CutPrefix(text, "##BEG "); ok {
		return title, !regionNumber.MatchString(title)
	}
	title, ok = strings.CutPrefix(text, "##END ")
	return "", ok && !regionNumber.MatchString(title)
}

func (p *parser) blockLine(text string) error {
	if match := pathLine.FindStringSubmatch(text); match != nil {
		if match[1] == "*" {
			p.open = &block{root: strings.TrimRight(match[2], p.separator)}
			return nil
		}
		return p.extendPath(match[2])
	}
	if p.section == flatSection && regionNumber.MatchString(text) {
		p.open = nil
		c, err := p.parseConstruct(text)
		if c.kind == lock {
			p.open = &block{path: []construct{c}}
		}
		return err
	}
	if p.open == nil && p.section == flatSection {
		return nil
	}
	if p.open == nil || len(p.open.path) == 0 {
		return errors.New("the line follows no call path")
	}
	return p.tableLine(p.split(text))
}

func (p *parser) extendPath(text string) error {
	if p.open == nil || p.open.columns != nil {
		return errors.New("the call path has no root")
	}
	c, err := p.parseConstruct(text)
	p.open.path = append(p.open.path, c)
	return err
}

func (p *parser) split(text string) []string {
	if p.separator == "" {
		return strings.Fields(text)
	}
	return strings.Split(strings.TrimRight(text, p.separator), p.separator)
}

func (p *parser) tableLine(fields []string) error {
	b := p.open
	switch fields[0] {
	case "TID":
		b.columns = inRowOrder(fields[1:])
		if !slices.Contains(b.columns, "execC") || !slices.Contains(b.columns, "execT") && !slices.Contains(b.columns, "execT/I") {
			return errors.New("the table has no column execT or execC")
		}
		return nil
	case "SUM":
		p.blocks, p.open = append(p.blocks, b), nil
		return nil
	}
	thread, err := strconv.Atoi(fields[0])
	if err != nil || thread < 0 {
		return fmt.Errorf("%.40q is not a thread's number", fields[0])
	}
	if len(fields)-1 != len(b.columns) || b.columns == nil {
		err := fmt.Errorf("the row has %d values, but its heading has %d", len(fields)-1, len(b.columns))
		if p.separator == "," && len(fields)-1 > len(b.columns) {
			return fmt.Errorf("%w; its numbers seem to have %w", err, formats.ErrComma)
		}
		return err
	}
	r := row{thread, make([]float64, len(b.columns))}
	for i, column := range b.columns {
		if r.values[i], err = p.number(column, fields[1+i]); err != nil {
			return err
		}
	}
	b.rows = append(b.rows, r)
	return nil
}

func (p *parser) number(column, field string) (float64, error) {
	if strings.HasPrefix(column, "OMPP_EVAL") { // derived, and maybe nan
		return 0, nil
	}
	if p.separator == "" && isCounter(column) {
		field = strings.ReplaceAll(field, ".", "") // between thousands
	}
	return formats.ParseFloat(field)
}
