// Package taudump reads the dump that TAU's `pprof -d` prints. It has nothing to
// do with Google's pprof.
package taudump

import (
	"bytes"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/tau"
	"github.com/stint/stint/internal/formats/tau/taurows"
	"github.com/stint/stint/trial"
)

// Reader reads one dump. Its title also speaks for the writer of the same name.
var Reader = formats.Reader{Name: "taudump", Title: "the dump that TAU's pprof -d prints", Sniff: sniff, Read: read}

var (
	tagLine    = lazyregexp.New(`^\d+\s+(templated_functions\S*)`)
	belowTag   = lazyregexp.New(`^.*\n\s*%time\s`)
	eventsLine = lazyregexp.New(`^\d+\s+userevents$`)
)

func sniff(file *formats.File) bool {
	_, rest, found := bytes.Cut(file.Head(), []byte(" templated_functions"))
	return found && belowTag.Match(rest[:min(len(rest), 1024)])
}

type loader struct {
	*taurows.Builder
	lines  *formats.Lines
	metric *trial.Metric
	timers map[string]taurows.Timer // by the name in the file

	thread                                   *trial.Thread // whose records are being gathered
	exclusive, inclusive, calls, subroutines column
	counted                                  map[string]bool // the names whose calls it has
	events                                   []taurows.Event

	summarised bool
}

type column struct {
	timers []taurows.Timer
	values []float64
}

func (c *column) add(timer taurows.Timer, value float64) {
	c.timers, c.values = append(c.timers, timer), append(c.values, value)
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	if len(files) > 1 {
		return nil, files[1].Errorf("a dump of TAU's pprof holds a whole run; open one at a time")
	}
	l := loader{Builder: taurows.New(), timers: map[string]taurows.Timer{}, counted: map[string]bool{}}
	err := files[0].ReadLines(l.readAll)
	l.endThread()
	switch {
	case len(l.timers) == 0 && err != nil:
		return nil, err
	case len(l.timers) == 0:
		return nil, files[0].Errorf("the dump has no thread's rows; make it without -s")
	case err != nil:
		l.Trial.Incomplete = true
		l.Trial.Warn("%v; the records before it are kept", err)
	}
	return l.Finish(), nil
}

// next returns the next line that is not blank, trimmed, or "" at the end.
func (l *loader) next() string {
	for l.lines.Next() {
		if line := strings.TrimSpace(l.lines.Text()); line != "" {
			return line
		}
	}
	return ""
}

func (l *loader) readAll(lines *formats.Lines) error {
	l.lines = lines
	for l.metric == nil {
		line := l.next()
		if line == "" {
			return lines.Errorf(`there is no line "N templated_functions", which begins a dump of TAU's pprof`)
		}
		if match := tagLine.FindStringSubmatch(line); match != nil {
			l.metric = l.Metric(tau.MetricName(match[1]))
		}
	}
	// The summaries come last, and can be worked out from the threads.
	for !l.summarised {
		line := l.next()
		if line == "" || lines.Cut() {
			return lines.Errorf("the file is cut short: it ends before the summaries")
		}
		if err := l.readRecord(line); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) readRecord(line string) error {
	switch who, rest := cutField(line); who {
	case "%time", "NumSamples":
	case "t", "m", "<", ">":
		l.summarised = true
	case "userevent":
		return l.readEvent(cutField(rest))
	default:
		// The count of user events is that of all threads, and of no use.
		if strings.Contains(who, ",") || !eventsLine.MatchString(line) {
			return l.readTimer(who, rest)
		}
	}
	return nil
}

// readTimer reads `INDEX "NAME" excl|incl VALUE PERCENT GROUP="..."` and the row below it.
func (l *loader) readTimer(who, record string) error {
	if err := l.enterThread(who); err != nil {
		return err
	}
	if index, _ := cutField(record); index == "-1" {
		if fields := strings.Fields(l.next()); len(fields) > 3 && fields[3] != "0" {
			l.Trial.Incomplete = true
			l.Trial.Warn("the dump was made with -n, so it lacks the lesser timers")
		}
		return nil
	}
	groups := ""
	if at := strings.LastIndex(record, `GROUP="`); at >= 0 && strings.HasSuffix(record, `"`) {
		record, groups = record[:at], strings.Trim(record[at+len("GROUP="):], `"`)
	}
	name, fields := cutName(record)
	if len(fields) != 3 || fields[0] != "excl" && fields[0] != "incl" {
		return l.lines.Errorf("expected a quoted name, excl or incl, and 2 numbers")
	}
	value, err := formats.ParsePrinted(fields[1])
	if err != nil {
		return l.lines.Errorf("%w", err)
	}
	row := strings.Fields(l.next())
	if len(row) < 6 {
		return l.lines.Errorf("the row with the calls of %q is missing or cut short", name)
	}
	counts, err := l.floats(row[3:5])
	if err != nil {
		return err
	}
	l.addTimer(name, groups, fields[0] == "excl", value, counts)
	return nil
}

func (l *loader) addTimer(name, groups string, exclusive bool, value float64, counts []float64) {
	timer, ok := l.timers[name]
	if !ok {
		timer = l.Timer(name, groups)
		l.timers[strings.Clone(name)] = timer
	}
	if exclusive {
		l.exclusive.add(timer, value)
	} else {
		l.inclusive.add(timer, value)
	}
	if !l.counted[name] {
		l.counted[name] = true
		l.calls.add(timer, counts[0])
		l.subroutines.add(timer, counts[1])
	}
}

// readEvent reads `INDEX "NAME" count max min mean stddev`, and skips the row below it.
func (l *loader) readEvent(who, record string) error {
	if err := l.enterThread(who); err != nil {
		return err
	}
	name, fields := cutName(record)
	if len(fields) != 5 {
		return l.lines.Errorf("expected a quoted name and 5 numbers")
	}
	v, err := l.floats(fields)
	if err != nil {
		return err
	}
	samples := trial.Samples{Count: v[0], Max: v[1], Min: v[2], Mean: v[3], SumSqr: (v[3]*v[3] + v[4]*v[4]) * v[0]}
	l.events = append(l.events, taurows.Event{ID: l.EventID(name), Samples: samples})
	l.next()
	return nil
}

func (l *loader) enterThread(who string) error {
	id, err := trial.ParseThreadID(strings.ReplaceAll(who, ",", "."))
	switch {
	case err != nil:
		return l.lines.Errorf("a record begins with node,context,thread, not %.40q", who)
	case l.thread != nil && l.thread.ID == id:
		return nil
	case l.Trial.Thread(id) != nil:
		return l.lines.Errorf("thread %s is listed a second time", id)
	}
	l.endThread()
	l.thread = l.Trial.AddThread(id)
	return nil
}

func (l *loader) endThread() {
	store := func(kind trial.Kind, metric *trial.Metric, c *column) {
		l.Set(l.thread, kind, metric, c.timers, c.values)
		c.timers, c.values = c.timers[:0], c.values[:0]
	}
	store(trial.Exclusive, l.metric, &l.exclusive)
	store(trial.Inclusive, l.metric, &l.inclusive)
	store(trial.Calls, nil, &l.calls)
	store(trial.Subroutines, nil, &l.subroutines)
	l.SetEvents(l.thread, l.events)
	l.events = l.events[:0]
	clear(l.counted)
}

func (l *loader) floats(fields []string) (values []float64, err error) {
	values = make([]float64, len(fields))
	for i, field := range fields {
		if values[i], err = formats.ParsePrinted(field); err != nil {
			return nil, l.lines.Errorf("%w", err)
		}
	}
	return values, nil
}

func cutField(text string) (field, rest string) {
	if at := strings.IndexAny(text, " \t"); at >= 0 {
		return text[:at], strings.TrimSpace(text[at:])
	}
	return text, ""
}

// cutName returns what lies between the outermost quotes, and the fields after them.
func cutName(record string) (name string, fields []string) {
	first, last := strings.IndexByte(record, '"'), strings.LastIndexByte(record, '"')
	if first == last {
		return "", nil
	}
	return record[first+1 : last], strings.Fields(record[last+1:])
}
