package rocprof

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
)

// A table is what the rows of a file are. Where two files of a process hold the same calls, the earlier here is read.
type table int

const (
	dispatches table = iota // kernels
	copies
	apiCalls
	operations // version 2's kernels and copies, without their queues
	counters   // a row for each dispatch and counter
	statistics
)

// A layout has the place of each column that is used, or -1.
type layout struct {
	table     table
	separator rune
	columns   int

	name, start, end, calls, total        int
	domain, operation, dispatch, pid, tid int
	device, queue, source, destination    int
}

// layoutIn returns that of the first heading in the start of a file, or nil.
func layoutIn(head []byte) *layout {
	if !hasKeyword(head) {
		return nil
	}
	for line := range bytes.Lines(head) {
		if l := layoutOf(line); l != nil {
			return l
		}
	}
	return nil
}

func hasKeyword(text []byte) bool {
	return slices.ContainsFunc([]string{"TotalDurationNs", "KernelName", "Kernel_Name", "Start_Timestamp"}, func(word string) bool {
		return bytes.Contains(text, []byte(word))
	})
}

// layoutOf returns nil if a line is no heading. A spreadsheet may have changed the separator.
func layoutOf(line []byte) *layout {
	if !hasKeyword(line) {
		return nil
	}
	for _, separator := range ",;\t" {
		headings, _ := newSplitter(separator).split(bytes.TrimSpace(line)) // a line that cannot be split has none
		if l := newLayout(headings); l != nil {
			l.separator = separator
			return l
		}
	}
	return nil
}

func newLayout(headings []string) *layout {
	find := func(names ...string) int {
		return slices.IndexFunc(headings, func(heading string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(heading)) })
		})
	}
	l := &layout{
		columns: len(headings), name: find("KernelName", "Kernel_Name"),
		start: find("BeginNs", "Start_Timestamp"), end: find("EndNs", "End_Timestamp", "Stop_Timestamp"),
		calls: find("Calls"), total: find("TotalDurationNs"), domain: find("Domain"), operation: find("Operation"),
		dispatch: find("Dispatch_Id"), pid: find("pid", "Process_Id"), tid: find("tid", "Thread_Id"),
		device: find("gpu-id", "GPU_ID", "Agent_Id"), queue: find("queue-id", "Queue_Id"),
		source: find("Source_Agent_Id"), destination: find("Destination_Agent_Id"),
	}
	timed := l.start >= 0 && l.end >= 0
	switch {
	case l.calls >= 0 && l.total >= 0 && find("Name") >= 0:
		l.table, l.name = statistics, find("Name")
	case timed && l.domain >= 0 && l.operation >= 0:
		l.table = operations
	case l.name >= 0 && l.device >= 0 && find("Counter_Name") >= 0:
		l.table = counters
	case l.name >= 0 && (timed || l.device >= 0):
		l.table = dispatches
	case timed && l.domain >= 0 && find("Function") >= 0:
		l.table, l.name = apiCalls, find("Function")
	case timed && find("Kind") >= 0 && find("Direction") >= 0:
		l.table, l.name = copies, find("Direction")
	default:
		return nil
	}
	return l
}

// nests reports whether one call may hold another. Version 2 does not say which thread made a call.
func (l *layout) nests() bool { return l.table == apiCalls && l.tid >= 0 }

func (l *layout) precedence() table {
	if l == nil {
		return statistics
	}
	return l.table
}

// A splitter splits one line at a time, so that a stray quote cannot swallow the next.
type splitter struct {
	line   bytes.Reader
	reader *csv.Reader
}

func newSplitter(separator rune) *splitter {
	s := &splitter{}
	s.reader = csv.NewReader(bufio.NewReader(&s.line))
	s.reader.Comma, s.reader.FieldsPerRecord, s.reader.LazyQuotes, s.reader.ReuseRecord = separator, -1, true, true
	s.reader.TrimLeadingSpace = separator != '\t'
	return s
}

func (s *splitter) split(line []byte) ([]string, error) {
	s.line.Reset(line)
	return s.reader.Read()
}

// fit gives a row as many fields as there are columns. Old versions do not quote the
// commas in a C++ name, so the fields after it are counted from the right.
func (l *layout) fit(row []string) ([]string, error) {
	for len(row) > l.columns && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	surplus := len(row) - l.columns
	switch {
	case surplus == 0:
		return row, nil
	case surplus < 0 || l.name < 0 || !isOpen(row[l.name]):
		return nil, fmt.Errorf("the row has %d fields, and the heading %d", len(row), l.columns)
	}
	return slices.Replace(row, l.name, l.name+surplus+1, strings.Join(row[l.name:l.name+surplus+1], ", ")), nil
}

// isOpen reports whether a name stops within its template or its parameters.
func isOpen(name string) bool {
	return strings.Count(name, "(") > strings.Count(name, ")") || strings.Count(name, "<") > strings.Count(name, ">")
}
