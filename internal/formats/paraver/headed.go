package paraver

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// The export of Paraver 3 has a heading of "Key: value" lines, the line
// "Objects/Intervals" with the names, and a row for each thread.

var (
	durationField = lazyregexp.New(`\bDuration:\s*([\d.,eE+]+)`)
	parenthesised = lazyregexp.New(`\((\S+)\)`)
	grouped       = lazyregexp.New(`^-?\d{1,3}(,\d{3})+(\.\d*)?$`)
)

func readHeaded(file *formats.File) (*table, error) {
	tab := &table{}
	err := file.ReadReport(func(lines *formats.Lines) error {
		names, err := tab.readHeading(lines)
		for err == nil && lines.Next() {
			err = tab.readRow(strings.Fields(lines.Text()), names)
		}
		switch {
		case err != nil && lines.Cut() && len(tab.entries) > 0:
			tab.cut = lines.Errorf("the table is cut short; the rows before this line are kept")
		case err != nil:
			return lines.Errorf("%w", err)
		case len(tab.entries) == 0:
			return lines.Errorf("the table has no THREAD rows")
		}
		return nil
	})
	return tab, err
}

func (tab *table) readHeading(lines *formats.Lines) (names []string, err error) {
	heading := map[string]string{}
	for lines.Next() {
		line := strings.TrimSpace(lines.Text())
		if labels, found := strings.CutPrefix(line, "Objects/Intervals"); found {
			tab.describe(heading)
			if strings.Contains(labels, "\t") {
				return strings.FieldsFunc(labels, func(r rune) bool { return r == '\t' }), nil
			}
			return strings.Fields(labels), nil
		}
		if match := durationField.FindStringSubmatch(line); match != nil {
			if tab.duration, err = parseGrouped(match[1]); err != nil {
				return nil, err
			}
			tab.duration /= perSecond["ns"]
		} else if key, value, found := strings.Cut(line, ":"); found {
			heading[key] = strings.Trim(value, " \t\"")
		}
	}
	return nil, errors.New("there is no line Objects/Intervals")
}

func (tab *table) describe(heading map[string]string) {
	statistic := heading["Selected Function"]
	switch match := parenthesised.FindStringSubmatch(heading["Window name"]); {
	case statistic == "Time" || statistic == "% Time" || statistic == "":
		tab.metric = timeMetric
	case statistic == "# Bursts":
		tab.metric, tab.calls = trial.Metric{Name: statistic, Unit: trial.Count}, true
	case match != nil:
		tab.metric.Name = match[1]
	default:
		tab.metric.Name = strings.Join(strings.Fields(statistic+" "+cmp.Or(heading["Data Window"], heading["Control Window"])), " ")
	}
	tab.percentages = statistic == "% Time"
	if name := heading["Trace File"]; name != "" {
		tab.metadata = map[string]string{"Trace File": name}
	}
}

// readRow passes over rows that are not threads, and the column End, which is the time outside all regions.
func (tab *table) readRow(words, names []string) error {
	if len(words) == 0 || words[0] != "THREAD" {
		return nil
	}
	thread, ok := parseObject(strings.Join(words[:min(2, len(words))], " "))
	if !ok {
		return errors.New("the row is not labelled like THREAD 1.1.1")
	}
	words = words[2:]
	step := 1
	if len(words) > 1 && (perSecond[words[1]] != 0 || words[1] == "%") {
		step = 2
	}
	if len(words) != step*len(names) {
		return fmt.Errorf("the row has %d values for %d columns", len(words)/step, len(names))
	}
	row := make([]entry, 0, len(names))
	for i, name := range names {
		value, err := tab.value(words[step*i : step*(i+1)])
		if err != nil {
			return err
		}
		if name = strings.TrimSpace(name); name != "End" {
			row = append(row, entry{thread, name, value})
		}
	}
	tab.entries = append(tab.entries, row...)
	return nil
}

// value reads a number and perhaps its unit.
func (tab *table) value(words []string) (float64, error) {
	value, err := parseGrouped(words[0])
	unit := strings.Join(words[1:], "")
	switch {
	case err != nil || !tab.metric.Main && perSecond[unit] == 0:
		return value, err
	case unit == "%" || unit == "" && tab.percentages:
		if tab.duration == 0 {
			return 0, errors.New("the heading has no duration for the percentages to be of")
		}
		return value / 100 * tab.duration, nil
	case unit != "" && perSecond[unit] == 0:
		return 0, fmt.Errorf("%.20q is not a unit of time", unit)
	}
	tab.metric.Unit = trial.Seconds
	return value / perSecond[cmp.Or(unit, "us")], nil
}

// parseGrouped takes commas only between thousands, so that a decimal comma is refused and not misread.
func parseGrouped(field string) (float64, error) {
	if grouped.MatchString(field) {
		field = strings.ReplaceAll(field, ",", "")
	}
	return formats.ParseFloat(field)
}
