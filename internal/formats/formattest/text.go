package formattest

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// CheckTable is Check for facts written one a line, as
//
//	view | thread | row | metric | kind | value, or "absent"
func CheckTable(tb testing.TB, t *trial.Trial, table string) {
	tb.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		cells := strings.Split(line, "|")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		fact := Fact{Thread: cells[1], Row: cells[2], Metric: cells[3], Value: Absent}
		for fact.View.String() != cells[0] {
			fact.View++
		}
		for fact.Kind.String() != cells[4] {
			fact.Kind++
		}
		if cells[5] != "absent" {
			var err error
			if fact.Value, err = strconv.ParseFloat(cells[5], 64); err != nil {
				tb.Fatal(err)
			}
		}
		Check(tb, t, fact)
	}
}

// CheckComplaint checks that reading gives an error or a warning that contains want.
func CheckComplaint(tb testing.TB, reader formats.Reader, want string, files ...*formats.File) {
	tb.Helper()
	var got string
	if t, err := TryRead(reader, files...); err != nil {
		got = err.Error()
	} else {
		got = strings.Join(t.Warnings, "\n")
	}
	if !strings.Contains(got, want) {
		tb.Errorf("got %q, want a complaint with %q", got, want)
	}
}

// CheckText checks two properties of a sound text file. It reads the same
// however it was saved; and wherever it is cut within a line, the reader either
// says so, or gives only values that the whole file gives.
func CheckText(tb testing.TB, reader formats.Reader, name, content string) {
	tb.Helper()
	whole := Read(tb, reader, Text(name, content))
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(content, "\n", "\r\n"),
		"job 17 on node 3: a < b & c\n\n" + content,
		strings.ReplaceAll(content, "\n", "\n\n"),
		strings.ReplaceAll(content, "\n", "  \n"),
	} {
		CheckSame(tb, Describe(Read(tb, reader, Text(name, saved))), Describe(whole))
	}
	for size := 1; size < len(content); size++ {
		if content[size] == '\n' || strings.HasSuffix(strings.TrimRight(content[:size], " "), "\n") {
			continue
		}
		cut, err := TryRead(reader, Text(name, content[:size]))
		if err == nil && !cut.Incomplete && len(cut.Warnings) <= len(whole.Warnings) && !agrees(tb, cut, whole) {
			tb.Fatalf("cut after %q, the values are silently wrong", content[max(0, size-40):size])
		}
	}
}

// Before returns a file's content, cut short where a mark first stands.
func Before(content, mark string) string {
	before, _, _ := strings.Cut(content, mark)
	return before
}

// agrees reports whether each flat inclusive value of part is also whole's.
func agrees(tb testing.TB, part, whole *trial.Trial) bool {
	tb.Helper()
	for _, metric := range part.Metrics() {
		for _, th := range part.Threads() {
			for id := range trial.ID(part.Len(trial.Flat)) {
				fact := Fact{Thread: th.ID.String(), Row: part.RowName(trial.Flat, id), Metric: metric.Name}
				if value := fact.Measure(tb, part); !math.IsNaN(value) && value != fact.Measure(tb, whole) {
					return false
				}
			}
		}
	}
	return true
}
