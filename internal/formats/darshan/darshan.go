// Package darshan reads the text that darshan-parser prints for a log of Darshan 1, 2 or 3.
package darshan

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads the text of one log.
var Reader = formats.Reader{
	Name:  "darshan",
	Title: "I/O counters, as darshan-parser prints them",
	Sniff: func(file *formats.File) bool { return formats.HasHeading(file.Head(), firstLine) },
	Read:  read,
}

var firstLine = lazyregexp.New(`# darshan log version: \d`)

// sharedRank has the totals of a file that all ranks opened.
const sharedRank = -1

// A parser holds the values until it knows whether those of shared files can be divided among the ranks.
type parser struct {
	trial    *trial.Trial
	header   map[string]string
	counters map[string]*counter
	files    map[string]trial.ID // by record id
	cells    map[*trial.Metric][]cell
	time     *trial.Metric

	inTable bool // of counters, and not that of --file-list or of DXT
	modules bool // the table's first column names the module
	columns int
}

type cell struct {
	rank  int32
	file  trial.ID
	value float64
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	file, err := formats.Only(files)
	if err != nil {
		return nil, err
	}
	p := &parser{
		trial: trial.New(), header: map[string]string{}, counters: map[string]*counter{}, files: map[string]trial.ID{},
		cells: map[*trial.Metric][]cell{},
	}
	p.time = p.trial.AddMetric(timeMetric)
	damage := file.ReadLines(p.readLines)
	if errors.Is(damage, formats.ErrOverLimit) {
		return nil, damage
	}
	if len(p.files) == 0 {
		if damage == nil {
			damage = file.Errorf("the text has no counters of files; print them with `darshan-parser --base LOG`")
		}
		return nil, damage
	}
	p.finish()
	return formats.Salvage(p.trial, damage)
}

func (p *parser) readLines(lines *formats.Lines) error {
	for lines.Next() {
		var err error
		switch line := bytes.TrimSpace(lines.Bytes()); {
		case len(line) == 0:
		case lines.Cut() && (line[0] == '#' || p.inTable && !p.isWhole(line)):
			err = errors.New("the line is cut short")
		case line[0] == '#':
			err = p.comment(strings.TrimSpace(string(line[1:])))
		case !p.inTable, bytes.HasPrefix(line, []byte("total_")): // --total repeats the table
		default:
			err = p.record(line)
		}
		if err != nil {
			return lines.Errorf("%w", err)
		}
		if lines.Cut() {
			p.trial.Warn("%v", lines.Errorf("the last line has no newline, so counters may be missing"))
		}
	}
	return nil
}

// isWhole reports whether a line without a newline has all that is needed of it. In version 1 it ends in the file's name.
func (p *parser) isWhole(line []byte) bool {
	fields := bytes.Split(line, []byte("\t"))
	if len(fields) < max(p.columns, nameColumn+1) {
		return false
	}
	_, named := p.files[string(fields[1])]
	return named || len(fields) > nameColumn+1
}

const nameColumn = 4 // not counting the module

func (p *parser) comment(text string) error {
	key, value, isSetting := strings.Cut(text, ": ")
	switch {
	case strings.HasPrefix(text, "<") && strings.Contains(text, ">\t<"), strings.HasPrefix(text, "Module") && strings.Contains(text, "Rank"):
		p.inTable = strings.Contains(text, "<counter>")
		p.modules, p.columns = strings.HasPrefix(text, "<module>"), strings.Count(text, "<")
	case strings.Contains(text, "contains incomplete data"):
		p.trial.Incomplete = true
		p.trial.Warn("Darshan ran out of memory for its records, so some files are missing: %s", strings.Trim(text[strings.LastIndex(text, ":")+1:], " !"))
	case key == "darshan log version" && p.header[key] != "":
		return errors.New("a second log starts here; give each its own file")
	case isSetting && metadataKeys[key] != "" && p.header[key] == "":
		p.header[key] = strings.TrimSpace(value)
	}
	return nil
}

// record reads a module, in version 3, and then a rank, a record id, a counter, its value and the file's name.
func (p *parser) record(line []byte) error {
	if p.modules {
		module, rest, _ := bytes.Cut(line, []byte("\t"))
		if line = rest; !fileModules[string(module)] && len(rest) > 0 {
			return nil
		}
	}
	var fields [nameColumn + 1][]byte
	for i := range fields {
		if fields[i], line, _ = bytes.Cut(line, []byte("\t")); len(fields[i]) == 0 && i < len(fields)-1 {
			return errors.New("the line lacks a rank, a record, a counter or a value, with tabs between them")
		}
	}
	c, err := p.counter(fields[2])
	if err != nil || c.metric == nil {
		return err
	}
	rank, err := strconv.ParseInt(string(fields[0]), 10, 32)
	if err != nil || rank < sharedRank {
		return fmt.Errorf("%.20q is not a rank", fields[0])
	}
	value, err := formats.ParsePrinted(string(fields[3]))
	if err != nil {
		return err
	}
	file := p.file(fields[1], fields[nameColumn])
	if value < 0 { // -1 is not measured, and a clock or a counter that wrapped around gives less
		if value != -1 {
			p.trial.Warn("%s is negative for some files, where it is left out", c.metric.Name)
		}
		return nil
	}
	p.add(int(rank), file, c.metric, value)
	if c.isTime {
		p.add(int(rank), file, p.time, value)
	}
	return nil
}

// file tells apart the files whose names old versions cut to the same ending.
func (p *parser) file(record, name []byte) trial.ID {
	id, known := p.files[string(record)]
	if !known {
		region := trial.Region{Name: string(name), Groups: []string{"IO"}, Class: trial.Class{Activity: trial.InputOutput, Role: "file io"}}
		if _, taken := p.trial.FindRegion(region.Name); taken || region.Name == "" {
			region.Name = strings.TrimSpace(fmt.Sprintf("%s [record %s]", name, record))
		}
		id = p.trial.AppendRegion(region)
		p.files[string(record)] = id
	}
	return id
}

func (p *parser) add(rank int, file trial.ID, metric *trial.Metric, value float64) {
	metric.Hidden = metric.Hidden && value == 0
	p.cells[metric] = append(p.cells[metric], cell{int32(rank), file, value})
}
