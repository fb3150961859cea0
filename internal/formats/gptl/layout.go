package gptl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A layout says what the columns after a timer's name hold. Their widths vary and
// names may hold anything, so a row is split by counting fields from the right.
type layout struct {
	columns  []column
	metrics  []trial.Metric
	optional int  // this many last columns are blank in some rows
	nested   bool // indentation shows the tree
	averaged bool // the first metric is a mean over ranks
}

type column struct {
	role   role
	metric int
}

type role uint8

const (
	ignored    role = iota
	flag            // "-" or "y"
	recursions      // "-" or a count
	callCount
	rankCount
	metricValue
)

// maxColumns is far above the dozen of GPTL's own and two for each PAPI counter.
const maxColumns = 256

var (
	wallTime = trial.Metric{Name: "TIME", Unit: trial.Seconds, Description: "wall-clock time"}
	wallMax  = trial.Metric{Name: wellknown.LongestThreadMetric, Unit: trial.Seconds, Rule: trial.Maximum}
	wallMin  = trial.Metric{Name: "wallmin", Unit: trial.Seconds, Rule: trial.Minimum}

	// The titles of several words are all of columns that are worked out from others.
	spacedTitle = lazyregexp.New(`%_of_.{0,4}\S*|% of .{0,5}\S*|Percent of total|UTR Overhead|OH \(cyc\)|e6 / sec|e6 per sec`)
	workedOut   = lazyregexp.New(`^(%|e6[_/]|usr\+sys$|(self|parent)_?oh$|(utr_)?overhead$|avg_mpi_bytes$)`)
	// GPTL's derived events are ratios of counters, which cannot be summed.
	ratio = lazyregexp.New(`^(ipc|ci|flop/(cyc|ins)|lstp(dcm|l2m)|lst_frac(tion)?|..misrat|comp_intensity|\w+_per_\w+|\w+_miss_rate)$`)
	// In a summary, a counter's name is padded before the statistic's.
	paddedStatistic = lazyregexp.New(` +(total|max|min)\b`)
	// Counts are printed with an exponent from a million on, and times only below 0.01.
	wholeNumber = lazyregexp.New(`^(\d+|[1-9][\d.,]*[eE]\+(0[1-9]|[1-9]\d))$`)

	errShortRow = errors.New("the row has fewer columns than its heading")
	errCut      = errors.New("the file is cut short within a table")
)

func (l *layout) add(r role) { l.columns = append(l.columns, column{role: r}) }

func (l *layout) addMetric(metric trial.Metric) {
	l.columns = append(l.columns, column{metricValue, len(l.metrics)})
	l.metrics = append(l.metrics, metric)
}

func (l *layout) addCounter(name, statistic string, rule trial.Rule) {
	if ratio.MatchString(strings.ToLower(name)) {
		l.add(ignored)
	} else {
		l.addMetric(trial.Metric{Name: name + statistic, Unit: trial.Count, Rule: rule})
	}
}

func (l *layout) check(heading string) (*layout, error) {
	if len(l.columns) > maxColumns {
		return nil, fmt.Errorf("the table is over the limit of %d columns", maxColumns)
	}
	if !slices.Contains(l.columns, column{role: callCount}) {
		return nil, fmt.Errorf("%.40q does not name the columns of a table", strings.TrimSpace(heading))
	}
	return l, nil
}

func threadLayout(heading string) (*layout, error) {
	titles := strings.Fields(spacedTitle.ReplaceAllString(heading, "%"))
	l := &layout{nested: true}
	for i, title := range titles {
		switch lower := strings.ToLower(title); {
		case lower == "name": // SAM's, whose indentation is no tree
			l.nested = false
		case lower == "on":
			l.add(flag)
		case lower == "called":
			l.add(callCount)
		case lower == "recurse":
			l.add(recursions)
		case lower == "collide", lower == "maj", lower == "min" && i > 0 && titles[i-1] == "maj":
			l.optional++
			l.add(ignored)
		case lower == "wall", lower == "wallclock":
			l.addMetric(wallTime)
		case lower == "max":
			l.addMetric(wallMax)
		case lower == "min":
			l.addMetric(wallMin)
		case lower == "usr", lower == "sys":
			l.addMetric(trial.Metric{Name: lower, Unit: trial.Seconds})
		case workedOut.MatchString(lower):
			l.add(ignored)
		default:
			l.addCounter(title, "", trial.Sum)
		}
	}
	return l.check(heading)
}

func summaryLayout(heading string) (*layout, error) {
	titles := strings.FieldsFunc(paddedStatistic.ReplaceAllString(heading, "$1"), isSeparator)
	l := &layout{}
	for _, title := range titles[1:] {
		switch title {
		case "on":
			l.add(flag)
		case "count", "ncalls":
			l.add(callCount)
		case "nranks":
			l.add(rankCount)
		case "walltotal", "walltim", "mean_time":
			l.averaged = title == "mean_time"
			l.addMetric(wallTime)
		case "wallmax":
			l.addMetric(wallMax)
		case "wallmin":
			l.addMetric(wallMin)
		case "processes", "threads", "std_dev", "proc", "thrd", "rank", "thread", "thred":
			l.add(ignored)
		default:
			l.addCounterStatistic(title)
		}
	}
	return l.check(heading)
}

func (l *layout) addCounterStatistic(title string) {
	if name, ok := strings.CutSuffix(title, "max"); ok {
		l.addCounter(name, "max", trial.Maximum)
	} else if name, ok := strings.CutSuffix(title, "min"); ok {
		l.addCounter(name, "min", trial.Minimum)
	} else {
		l.addCounter(strings.TrimSuffix(title, "total"), "", trial.Sum)
	}
}

func isSeparator(r rune) bool { return r == ' ' || r == '\t' || r == '(' || r == ')' }

func cutLastField(text string) (rest, field string) {
	end := len(text)
	for end > 0 && isSeparator(rune(text[end-1])) {
		end--
	}
	start := end
	for start > 0 && !isSeparator(rune(text[start-1])) {
		start--
	}
	return text[:start], text[start:end]
}

// parseRow returns a timer whose exclusive values are still its inclusive ones.
func (l *layout) parseRow(text string) (row timer, indent int, err error) {
	label, _, running := strings.Cut(text, " NOT PRINTED: ")
	// Fewest columns first, or a number that ends the name would pass for the calls.
	for blank := l.optional; blank >= 0 && !running; blank-- {
		if row, label, err = l.parseFields(text, l.columns[:len(l.columns)-blank]); err == nil {
			break
		}
	}
	if err != nil {
		return row, 0, err
	}
	name := label
	if strings.HasPrefix(name, "* ") || strings.HasPrefix(name, "! ") { // several parents; still running
		name = name[1:]
	}
	name = strings.TrimLeft(name, " \t")
	if name == "" {
		return row, 0, errShortRow
	}
	row.name, row.withheld = unquote(strings.TrimSpace(name)), running
	return row, len(label) - len(name), nil
}

func (l *layout) parseFields(text string, columns []column) (row timer, label string, err error) {
	n := len(l.metrics)
	values := make([]float64, 2*n)
	row.inclusive, row.exclusive = values[:n], values[n:]
	ranks := 1.0
	for _, c := range slices.Backward(columns) {
		var field string
		switch text, field = cutLastField(text); {
		case field == "":
			err = errShortRow
		case c.role == flag && field != "-" && field != "y":
			err = fmt.Errorf("%.40q is neither - nor y", field)
		case c.role == recursions && field != "-" && !wholeNumber.MatchString(field):
			err = fmt.Errorf("%.40q is not a count of recursive calls", field)
		case c.role == callCount:
			row.calls, err = formats.ParsePrinted(field)
		case c.role == rankCount:
			ranks, err = formats.ParsePrinted(field)
		case c.role == metricValue:
			row.inclusive[c.metric], err = formats.ParsePrinted(field)
		}
		if err != nil {
			return row, "", err
		}
	}
	if l.averaged {
		row.inclusive[0] *= ranks
	}
	copy(row.exclusive, row.inclusive)
	return row, text, nil
}

func unquote(name string) string {
	if len(name) > 2 && name[0] == '"' && name[len(name)-1] == '"' {
		return name[1 : len(name)-1]
	}
	return name
}
