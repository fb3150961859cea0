package mpip

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
)

const conciseTasksTitle = "Task Time Statistics"

// A report is held whole, because the order of its sections varies.
type report struct {
	metadata map[string]string
	hosts    map[int]string
	concise  bool // all ranks are summed, as rank 0
	tasks    []task
	stacks   map[int][]frame // by site, innermost first

	times     []row            // Mean is of one call; in a concise report, of one rank's total
	topTimes  []row            // the twenty longest sites; Mean is the total
	sizes     map[string][]row // by the start of their user events' names
	allCalls  float64          // what the rows of rank * count, which include those that -t hides
	callNames map[string]string
}

type task struct {
	rank             int
	appTime, mpiTime float64
}

// A place is a call site. Its number alone is not enough when there are no stacks.
type place struct {
	call string
	site int
}

type row struct {
	place
	rank                  int
	count, max, mean, min float64
}

func newReport() *report {
	return &report{
		metadata:  map[string]string{},
		hosts:     map[int]string{},
		stacks:    map[int][]frame{},
		sizes:     map[string][]row{},
		callNames: map[string]string{},
	}
}

// A section reads the rows under one title.
type section struct {
	columns []string // nil until the line that names them
	row     func(columns []string, text string) error
}

func (r *report) read(lines *formats.Lines) error {
	var current section
	for lines.Next() {
		text := strings.TrimSpace(lines.Text())
		var err error
		switch {
		case strings.HasPrefix(text, "@--- End of Report"):
			return nil
		case lines.Cut(), text == "", strings.HasPrefix(text, "--"):
		case strings.HasPrefix(text, "@--- "):
			current = section{row: r.rowReader(text[len("@--- "):])}
		case strings.HasPrefix(text, "@ "):
			r.readHeader(text[len("@ "):])
		case current.row == nil:
		case current.columns == nil:
			current.columns = strings.Fields(text)
		default:
			err = current.row(current.columns, text)
		}
		if err != nil {
			return lines.Errorf("%w", err)
		}
	}
	return lines.Errorf("the file is cut short: there is no End of Report")
}

func (r *report) readHeader(text string) {
	key, value, ok := strings.Cut(text, ":")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	if key == "MPI Task Assignment" {
		number, host, _ := strings.Cut(value, " ")
		if rank, err := strconv.Atoi(number); err == nil {
			r.hosts[rank] = strings.TrimSpace(host)
		}
	} else if ok {
		r.metadata[key] = value
	}
}

var sizesTitle = lazyregexp.New(`^Callsite (?:Message )?(Sent|I/O|RMA) .*\(all, `)

// rowReader returns nil for a section that repeats or summarises others.
func (r *report) rowReader(title string) func([]string, string) error {
	switch {
	case strings.HasPrefix(title, "MPI Time"):
		return r.readTask
	case strings.HasPrefix(title, conciseTasksTitle):
		r.concise = true
		return r.readTaskStatistic
	case strings.HasPrefix(title, "Callsites"):
		return r.readFrame
	case strings.HasPrefix(title, "Aggregate Time"):
		return r.readTopTime
	case strings.HasPrefix(title, "Callsite Time statistics"), strings.HasPrefix(title, "Callsite statistics"):
		r.concise = r.concise || strings.Contains(title, "all callsites")
		return r.readTime
	}
	if match := sizesTitle.FindStringSubmatch(title); match != nil {
		return func(columns []string, text string) error { return r.readSize(match[1]+" bytes : ", columns, text) }
	}
	return nil
}

// A record gives a row's fields by their columns' names, and keeps the first error.
type record struct {
	columns, fields []string
	err             error
}

func newRecord(columns []string, text string) *record {
	rec := &record{columns: columns, fields: strings.Fields(text)}
	if len(rec.fields) != len(columns) {
		rec.err = fmt.Errorf("the row has %d fields, but its heading has %d", len(rec.fields), len(columns))
	}
	return rec
}

func (rec *record) has(column string) bool { return slices.Contains(rec.columns, column) }

func (rec *record) text(column string) string {
	i := slices.Index(rec.columns, column)
	if rec.err == nil && i < 0 {
		rec.err = fmt.Errorf("the table has no column %s", column)
	}
	if rec.err != nil {
		return ""
	}
	return rec.fields[i]
}

func (rec *record) number(column string) (value float64) {
	if field := rec.text(column); rec.err == nil {
		value, rec.err = formats.ParsePrinted(field)
	}
	return value
}

// allRanks is the rank of a row that sums the others.
const allRanks = -1

func (rec *record) index(column string) int {
	field := rec.text(column)
	if field == "*" {
		return allRanks
	}
	index, err := strconv.Atoi(field)
	if rec.err == nil && (err != nil || index < 0) {
		rec.err = fmt.Errorf("%.40q is not the number of a %s", field, strings.ToLower(column))
	}
	return index
}

// place interns the call's name, which would otherwise keep each line alive.
func (r *report) place(rec *record, nameColumn string) place {
	short := rec.text(nameColumn)
	call, ok := r.callNames[short]
	if !ok {
		call = "MPI_" + short
		r.callNames[call[len("MPI_"):]] = call
	}
	return place{call, rec.index("Site")}
}

func (r *report) readTask(columns []string, text string) error {
	rec := newRecord(columns, text)
	task := task{rec.index("Task"), rec.number("AppTime"), rec.number("MPITime")}
	if rec.err == nil && task.rank != allRanks {
		r.tasks = append(r.tasks, task)
	}
	return rec.err
}

// readTaskStatistic keeps the sum as the one task, and the others as metadata.
func (r *report) readTaskStatistic(_ []string, text string) error {
	fields := strings.Fields(text)
	if len(fields) < 3 {
		return errors.New("the row lacks AppTime or MPITime")
	}
	rec := &record{columns: []string{"", "AppTime", "MPITime"}, fields: fields}
	if fields[0] != "Aggregate" {
		r.metadata[fields[0]+" AppTime"], r.metadata[fields[0]+" MPITime"] = fields[1], fields[2]
	} else if task := (task{0, rec.number("AppTime"), rec.number("MPITime")}); rec.err == nil {
		r.tasks = append(r.tasks, task)
	}
	return rec.err
}

func (r *report) readTopTime(columns []string, text string) error {
	rec := newRecord(columns, text)
	top := row{place: r.place(rec, "Call"), mean: rec.number("Time")}
	if rec.has("Count") {
		top.count = rec.number("Count")
	}
	if rec.err == nil {
		r.topTimes = append(r.topTimes, top)
	}
	return rec.err
}

func (r *report) readRow(columns []string, text string) (row, error) {
	rec := newRecord(columns, text)
	parsed := row{place: r.place(rec, "Name"), max: rec.number("Max"), mean: rec.number("Mean"), min: rec.number("Min")}
	if rec.has("Tasks") {
		parsed.count = rec.number("Tasks")
	} else {
		parsed.rank, parsed.count = rec.index("Rank"), rec.number("Count")
	}
	return parsed, rec.err
}

func (r *report) readTime(columns []string, text string) error {
	parsed, err := r.readRow(columns, text)
	switch {
	case err != nil:
	case parsed.rank == allRanks:
		r.allCalls += parsed.count
	default:
		r.times = append(r.times, parsed)
	}
	return err
}

func (r *report) readSize(kind string, columns []string, text string) error {
	parsed, err := r.readRow(columns, text)
	if err == nil && parsed.rank != allRanks {
		r.sizes[kind] = append(r.sizes[kind], parsed)
	}
	return err
}
