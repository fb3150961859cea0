package callgrind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// maxEvents bounds the costs that each function and call holds.
const maxEvents = 256

// A header is what stands above a part. One that follows another repeats only some of it.
type header struct {
	creator, command string
	pid              string
	thread, number   int // from 1, or 0 where not given
	descriptions     map[string]string
	longNames        map[string]string
	events           []event
	positions        int // how many stand before the costs
	lineAt           int // which of them is the line, or -1
}

// An event is a column of costs.
type event struct {
	trial.Metric
	times, per float64 // convert a cost to the metric's unit; apart, since 1e-9 is not exact
}

func (e event) scale(cost float64) float64 { return cost * e.times / e.per }

func (p *parser) headerLine(key, value string) error {
	h := &p.header
	switch key {
	case "version":
		if major, _, _ := strings.Cut(value, "."); major != "0" && major != "1" {
			return p.lines.Errorf("version %.20s of the format is not known", value)
		}
	case "creator":
		h.creator = value
	case "cmd":
		h.command = value
	case "pid":
		h.pid = value
	case "thread", "part":
		number, err := strconv.ParseUint(value, 10, 31)
		if err != nil {
			return p.lines.Errorf("%.40q is not the number of a %s", value, key)
		}
		if key == "thread" {
			h.thread = int(number)
		} else {
			h.number = int(number)
		}
	case "desc":
		kind, text, _ := strings.Cut(value, ":")
		h.descriptions[kind] = strings.TrimSpace(text)
	case "event":
		name, long, _ := strings.Cut(value, ":")
		h.longNames[strings.TrimSpace(name)] = strings.TrimSpace(long)
	case "positions":
		names := strings.Fields(value)
		h.positions, h.lineAt = len(names), slices.Index(names, "line")
	case "events":
		h.events = nil
		for name := range strings.FieldsSeq(value) {
			if h.events = append(h.events, event{Metric: trial.Metric{Name: name}}); len(h.events) > maxEvents {
				return p.lines.Errorf("the events are %w of %d", formats.ErrOverLimit, maxEvents)
			}
		}
	}
	return nil
}

// settled returns a copy whose events have their meanings, which may have been given before or after them.
func (h header) settled() header {
	h.events = slices.Clone(h.events)
	for i, e := range h.events {
		h.events[i] = describeEvent(e.Name, cmp.Or(h.longNames[e.Name], valgrindEvents[e.Name]))
	}
	kept := map[string]string{}
	for _, kind := range []string{"I1 cache", "D1 cache", "LL cache", uncountedKey} {
		if text := h.descriptions[kind]; text != "" {
			kept[kind] = text
		}
	}
	h.descriptions = kept
	return h
}

// lastLine names the line with which the tool that wrote a part always ends it, if there is one.
func (h header) lastLine() string {
	switch {
	case strings.HasPrefix(h.creator, "callgrind-"), h.creator == creator:
		return "totals"
	case h.creator == "" && h.command != "" && len(h.events) > 0 && h.events[0].Name == "Ir":
		return "summary" // Cachegrind
	}
	return ""
}

// withUnit matches Xdebug's "Time_(10ns)", pprof's "cpu(ms)" and stint's own "TIME (ns)".
var withUnit = lazyregexp.New(`^(.+?)[_ ]?\(([1-9]\d{0,5})?(s|ms|us|ns|bytes)\)$`)

func describeEvent(name, long string) event {
	for _, text := range []string{long, name} {
		if match := withUnit.FindStringSubmatch(text); match != nil {
			times, _ := strconv.ParseFloat(cmp.Or(match[2], "1"), 64) // digits
			if match[3] == "bytes" {
				return event{trial.Metric{Name: match[1], Unit: trial.Bytes}, times, 1}
			}
			return event{trial.Metric{Name: match[1], Unit: trial.Seconds}, times, formats.PerSecond[match[3]]}
		}
	}
	if per := formats.PerSecond[name]; per > 0 { // as pyprof2calltree names its event
		return event{trial.Metric{Name: "time", Unit: trial.Seconds}, 1, per}
	}
	return event{trial.Metric{Name: name, Description: long}, 1, 1}
}

var valgrindEvents = map[string]string{
	"Ir": "instructions executed", "Dr": "reads of data", "Dw": "writes of data",
	"I1mr": "instructions that missed the first-level cache", "ILmr": "instructions that missed the last-level cache",
	"D1mr": "reads that missed the first-level cache", "DLmr": "reads that missed the last-level cache",
	"D1mw": "writes that missed the first-level cache", "DLmw": "writes that missed the last-level cache",
	"Bc": "conditional branches", "Bcm": "conditional branches that were mispredicted",
	"Bi": "indirect branches", "Bim": "indirect branches that were mispredicted",
}
