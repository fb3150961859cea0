// Package counters reads the processor's and the kernel's counters for one thread,
// through perf events. libstint/sources/counters does the same for C.
package counters

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stint/stint/libstint"
)

const (
	// Variable lists the counters that a measured process adds to its timers.
	Variable = "STINT_COUNTERS"
	// CollectorVariable has the id of the `stint run` whose child libstint counts from its start.
	CollectorVariable = "STINT_COUNTING_COLLECTOR"
)

// A Counter is a weighted sum of perf events.
type Counter struct {
	Name  string
	terms []term
}

type term struct {
	kind           uint32
	config, weight uint64
}

// An event is a term as one PMU counts it. The kernel is PMU 0, and each kind of core has another.
type event struct {
	term
	pmu int
}

// copies returns an event for each kind of core. A raw event names its PMU by its
// type, and a generic one in the upper half of its configuration.
func (t term) copies(coreTypes []uint32) (copies []event) {
	switch {
	case t.kind == software:
		return []event{{t, 0}}
	case len(coreTypes) < 2:
		return []event{{t, 1}}
	}
	for i, coreType := range coreTypes {
		e := event{t, 1 + i}
		if t.kind == raw {
			e.kind = coreType
		} else {
			e.config |= uint64(coreType) << 32
		}
		copies = append(copies, e)
	}
	return copies
}

// coreTypesIn returns the types of the PMUs that count for some cores only. A hybrid processor has several.
func coreTypesIn(devices fs.FS) (types []uint32) {
	lists, _ := fs.Glob(devices, "*/cpus") // only a bad pattern fails
	for _, list := range lists {
		text, _ := fs.ReadFile(devices, path.Join(path.Dir(list), "type"))
		if number, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 32); err == nil {
			types = append(types, uint32(number))
		}
	}
	return types
}

var coreTypes = sync.OnceValue(func() []uint32 { return coreTypesIn(os.DirFS("/sys/bus/event_source/devices")) })

// The kinds of perf event, and the software events that are special.
const (
	software, raw               = 1, 4
	taskClock                   = 1 // and cpu-clock is 0
	contextSwitches, migrations = 3, 4
)

// IsTime reports whether the counter counts nanoseconds.
func (c Counter) IsTime() bool { return c.terms[0].kind == software && c.terms[0].config <= taskClock }

// inKernel reports whether the event would always count 0 in user mode.
func (t term) inKernel() bool {
	return t.kind == software && (t.config == contextSwitches || t.config == migrations)
}

type row struct{ names, processors, terms string }

func table() (rows []row) {
	for line := range strings.Lines(libstint.CounterTable) {
		var r row
		if _, err := fmt.Sscanf(line, "COUNTER(%q, %q, %q)", &r.names, &r.processors, &r.terms); err == nil {
			rows = append(rows, r)
		}
	}
	return rows
}

var errUnknown = errors.New("stint knows no counter of that name")

func define(name, processor string) (Counter, error) {
	if digits, isRaw := strings.CutPrefix(name, "r"); isRaw {
		if config, err := strconv.ParseUint(digits, 16, 64); err == nil {
			return Counter{name, []term{{raw, config, 1}}}, nil
		}
	}
	reason := errUnknown
	for _, r := range table() {
		names := strings.Fields(r.names)
		i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
		if i < 0 {
			continue
		}
		if !regexp.MustCompile("^(" + r.processors + ")$").MatchString(processor) {
			reason = fmt.Errorf("stint knows no event for it on this processor (%s)", processor)
			continue
		}
		counter := Counter{Name: names[i]}
		for text := range strings.FieldsSeq(r.terms) {
			var t term
			_, _ = fmt.Sscanf(text, "%d:%v*%d", &t.kind, &t.config, &t.weight) // a test reads the whole table
			counter.terms = append(counter.terms, t)
		}
		return counter, nil
	}
	return Counter{}, reason
}

var processorField = regexp.MustCompile(`(?m)^(?:vendor_id|cpu family|model|CPU implementer|CPU part)\s*: *(\S+)`)

func processorOf(cpuinfo string) string {
	first, _, _ := strings.Cut(cpuinfo, "\n\n")
	var fields []string
	for _, match := range processorField.FindAllStringSubmatch(first, -1) {
		fields = append(fields, match[1])
	}
	return strings.Join(fields, "-")
}

// Requested returns the list that this process's environment asks for.
func Requested() string { return cmp.Or(os.Getenv(Variable), os.Getenv("TAU_METRICS")) }

// Find takes a list such as "cycles,page-faults" or TAU's "TIME:PAPI_TOT_CYC". It returns
// the counters that can be read here, and an error for each of the others.
func Find(list string) (found []Counter, missing []error) {
	if list == "" {
		return nil, nil
	}
	cpuinfo, _ := os.ReadFile("/proc/cpuinfo") // without it, the generic events still work
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",: ", r) }) {
		counter, err := define(name, processorOf(string(cpuinfo)))
		for _, t := range counter.terms {
			err = cmp.Or(err, t.try())
		}
		switch {
		case err != nil:
			missing = append(missing, fmt.Errorf("counter %s is left out: %w", name, err))
		case counter.terms != nil && !slices.ContainsFunc(found, func(c Counter) bool { return c.Name == counter.Name }):
			found = append(found, counter)
		}
	}
	return found, missing
}
