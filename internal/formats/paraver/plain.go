package paraver

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Today's export has one or more planes. Each is a line of column labels that
// starts with an empty cell, its rows, a blank line, and rows of statistics.
// Either the rows or the columns are the threads.

var statistics = []string{"Total", "Average", "Maximum", "Minimum", "StDev", "Avg/Max"}

type plainParser struct {
	table
	divisor   float64
	separator rune     // a tab, unless a spreadsheet saved the file
	labels    []string // of the columns; nil between planes
	title     string   // the line before them
	planes    []plane
}

type plane struct {
	name  string
	first int // of its entries
}

func readPlain(file *formats.File, unit string) (*table, error) {
	p := &plainParser{table: table{metric: timeMetric, assumed: unit == ""}, divisor: perSecond[cmp.Or(unit, "us")]}
	if p.divisor == 0 {
		p.metric, p.divisor = trial.Metric{Name: unit, Unit: trial.Unit(unit)}, 1
	}
	err := file.ReadReport(func(lines *formats.Lines) error {
		for lines.Next() {
			if err := p.readLine(lines.Text()); err != nil && !lines.Cut() {
				return lines.Errorf("%w", err)
			}
		}
		if p.labels != nil {
			p.cut = lines.Errorf("the table ends before its totals, so rows may be missing")
		}
		return nil
	})
	if err == nil && len(p.entries) == 0 {
		err = file.Errorf("no row or column is labelled THREAD, under a line of labels that starts with a tab")
	}
	p.namePlanes()
	return &p.table, err
}

func (p *plainParser) readLine(line string) error {
	if strings.Trim(line, " \t,;\"") == "" {
		return nil
	}
	if first := strings.TrimPrefix(line, `""`); first != "" && strings.ContainsRune("\t,;", rune(first[0])) {
		p.separator = rune(first[0])
	}
	cells, err := p.split(line)
	switch {
	case err != nil:
		return err
	case len(cells) > 1 && cells[0] == "" && p.labels != nil && p.planes[len(p.planes)-1].first == len(p.entries):
		return errors.New("the row has no label")
	case len(cells) > 1 && cells[0] == "":
		p.labels, p.planes = cells[1:], append(p.planes, plane{p.title, len(p.entries)})
	case len(cells) > 1 && slices.Contains(statistics, cells[0]):
		p.labels = nil
	case p.labels == nil:
		p.title = cells[0]
	default:
		return p.readRow(cells[0], cells[1:])
	}
	return nil
}

// split drops the empty cells at the end, and returns at least one.
func (p *plainParser) split(line string) (cells []string, err error) {
	if p.separator == 0 || p.separator == '\t' && line[0] != '"' { // Paraver quotes nothing
		cells = strings.Split(line, "\t")
	} else {
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.LazyQuotes = p.separator, true
		if cells, err = r.Read(); err != nil {
			return nil, err
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 1 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, nil
}

func (p *plainParser) readRow(label string, cells []string) error {
	if len(cells) != len(p.labels) {
		return fmt.Errorf("the row has %d values for %d columns", len(cells), len(p.labels))
	}
	rowThread, horizontal := parseObject(label)
	row := make([]entry, len(cells))
	for i, cell := range cells {
		row[i] = entry{thread: rowThread, name: p.labels[i]}
		if !horizontal {
			var vertical bool
			if row[i].thread, vertical = parseObject(p.labels[i]); !vertical {
				return errors.New("neither the row nor the column is labelled like THREAD 1.1.1")
			}
			row[i].name = label
		}
		value, err := parseCell(cell)
		if err != nil {
			return err
		}
		row[i].value = value / p.divisor
	}
	p.entries = append(p.entries, slices.DeleteFunc(row, func(e entry) bool { return math.IsNaN(e.value) })...)
	return nil
}

// parseCell returns NaN for a ratio that Paraver could not work out. It takes commas
// between thousands only where a decimal point or a second comma proves them to be.
func parseCell(cell string) (float64, error) {
	if word := strings.ToLower(strings.TrimPrefix(cell, "-")); word == "nan" || word == "inf" {
		return math.NaN(), nil
	}
	if strings.Contains(cell, ".") || strings.Count(cell, ",") > 1 {
		return parseGrouped(cell)
	}
	return formats.ParseFloat(cell)
}

// namePlanes puts a plane's name before those of its entries, if there are several.
func (p *plainParser) namePlanes() {
	end := len(p.entries)
	for _, plane := range slices.Backward(p.planes) {
		for i := plane.first; i < end && len(p.planes) > 1; i++ {
			p.entries[i].name = plane.name + " : " + p.entries[i].name
		}
		end = plane.first
	}
}
