package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/db/tables"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/ui/terminal"
)

// Result prints the rows of a query. Unlike a report's table it may have text in any
// column, and any length: the first rows set the widths, and the rest stream.
func Result(w io.Writer, columns []string, rows tables.Rows, screen terminal.Screen) error {
	const measured = 1000
	r := result{printer: newPrinter(w, screen), widths: make([]int, len(columns)), isText: make([]bool, len(columns))}
	for _, name := range columns {
		r.header = append(r.header, terminal.Line(name))
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		if r.waiting = append(r.waiting, r.texts(row)); len(r.waiting) == measured {
			if r.release(); r.failed() != nil {
				break
			}
		}
	}
	r.release()
	return r.Flush()
}

type result struct {
	*printer
	header  []string // nil once it is printed
	waiting [][]string
	widths  []int
	isText  []bool
}

func (r *result) texts(row tables.Row) []string {
	texts := make([]string, len(row))
	for i, value := range row {
		switch value := value.(type) {
		case nil:
			texts[i] = dash
		case int64:
			texts[i] = strconv.FormatInt(value, 10)
		case float64:
			texts[i] = significant(value)
		default:
			texts[i], r.isText[i] = terminal.Line(fmt.Sprintf("%s", value)), true
			if r.screen.Width > 0 {
				texts[i] = humanize.Shorten(texts[i], r.screen.Width/2)
			}
		}
	}
	return texts
}

// significant keeps six digits, and all of a number's whole part.
func significant(value float64) string {
	if size := math.Abs(value); size >= 1e5 && size < 1e18 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}

func (r *result) release() {
	const widest = 100 // one long name should not push every row apart
	if r.header != nil {
		for _, texts := range slices.Concat(r.waiting, [][]string{r.header}) {
			for i, text := range texts {
				r.widths[i] = max(r.widths[i], min(width(text), widest))
			}
		}
		r.println(r.paint(bold, r.line(r.header)))
	}
	for _, texts := range r.waiting {
		r.println(r.line(texts))
	}
	r.header, r.waiting = nil, r.waiting[:0]
}

func (r *result) line(texts []string) string {
	var line strings.Builder
	for i, text := range texts {
		if padding := spaces(r.widths[i] - width(text)); r.isText[i] {
			line.WriteString(text + padding + gap)
		} else {
			line.WriteString(padding + text + gap)
		}
	}
	return strings.TrimRight(line.String(), " ")
}
