package rocprof

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// A rowReader reads the rows of one file.
type rowReader struct {
	*process
	*layout
	row []string

	lastDispatch string
	untimed      int
	sums         []sum
}

// A sum is a row of statistics.
type sum struct {
	name         string
	calls, ticks int64
}

func (p *process) readFile(file *formats.File) error {
	r := &rowReader{process: p}
	err := file.ReadLines(r.readLines)
	r.addSums(file.Name())
	if r.untimed > 0 {
		p.profile.Trial.Warn("%s: the time stamps are missing or reversed in %s, left out", file.Path, humanize.Counted(r.untimed, "row"))
	}
	return err
}

func (r *rowReader) readLines(lines *formats.Lines) error {
	for r.layout == nil && lines.Next() {
		r.layout = layoutOf(lines.Bytes())
	}
	switch {
	case r.layout == nil:
		return lines.Errorf("no line is a heading of rocprof's")
	case r.table != statistics && min(r.start, r.end) < 0 && r.table == counters && !r.wants(kernelDomain, counters):
		return nil // another file has the times
	case r.table != statistics && min(r.start, r.end) < 0:
		return lines.Errorf("the kernels have no time stamps; record them with `rocprof --timestamp on` or `rocprofv3 --kernel-trace`")
	}
	heading, fields := bytes.Clone(bytes.TrimSpace(lines.Bytes())), newSplitter(r.separator)
	for lines.Next() {
		line := bytes.Trim(lines.Bytes(), " ")
		if len(bytes.Trim(line, ",;\t\"")) == 0 || bytes.Equal(line, heading) { // files that were joined repeat it
			continue
		}
		var err error
		if r.row, err = fields.split(line); err == nil {
			r.row, err = r.fit(r.row)
		}
		untimed := r.untimed
		if err == nil {
			err = r.add()
		}
		if lines.Cut() && (err != nil || r.untimed > untimed) && !errors.Is(err, formats.ErrOverLimit) {
			r.untimed, err = untimed, errors.New("the row is cut short")
		}
		if err != nil {
			return lines.Errorf("%w", err)
		}
	}
	return nil
}

func (r *rowReader) field(column int) string {
	if column < 0 {
		return ""
	}
	return strings.TrimSpace(r.row[column])
}

// numbers parses two columns as integers, since time stamps have more digits than a float keeps.
func (r *rowReader) numbers(first, second int) (values [2]int64, err error) {
	for i, column := range [...]int{first, second} {
		if values[i], err = strconv.ParseInt(r.field(column), 10, 64); err != nil || values[i] < 0 {
			return values, fmt.Errorf("%.30q is not a whole number of calls or nanoseconds", r.field(column))
		}
	}
	return values, nil
}

// addsUpTo reports whether the rows so far have this many calls.
func (r *rowReader) addsUpTo(calls int64) bool {
	for _, s := range r.sums {
		calls -= s.calls
	}
	return calls == 0
}

func (r *rowReader) add() error {
	isTotal := strings.EqualFold(r.field(0), "total") // which someone has added in a spreadsheet
	if isTotal && r.table != statistics && r.name != 0 {
		return nil
	}
	if r.table == statistics {
		values, err := r.numbers(r.calls, r.total)
		if err == nil && (!isTotal || !r.addsUpTo(values[0])) {
			r.sums = append(r.sums, sum{strings.Clone(r.field(r.name)), values[0], values[1]})
		}
		return err
	}
	if r.field(r.start) == "None" || r.field(r.end) == "None" {
		r.untimed++
		return nil
	}
	times, err := r.numbers(r.start, r.end)
	if err != nil {
		return err
	}
	d, name, label := r.identify()
	if !r.wants(d, r.table) || r.table == counters && r.repeatsDispatch() {
		return nil
	}
	if times[1] < times[0] || times[0] == 0 && times[1] == 0 {
		r.untimed++
		return nil
	}
	t, region := r.track(d, label), r.region(d, name)
	leaf := !r.nests() || r.profile.Trial.Shape == trial.FlatList
	if t.timed = true; leaf && !r.holdsAll {
		t.fold.AddCalls(region, 1, float64(times[1]-times[0]))
		t.fold.Alive(times[0])
		t.fold.Alive(times[1])
		return nil
	}
	if r.spans++; r.spans > trace.MaxSpans {
		return trace.ErrTooManySpans
	}
	t.spans = append(t.spans, trace.Span{Start: times[0], End: times[1], Region: region, Leaf: leaf})
	return nil
}

func (r *rowReader) repeatsDispatch() bool {
	last := r.lastDispatch
	r.lastDispatch = r.field(r.dispatch)
	return r.lastDispatch == last && last != ""
}

// identify returns what a row of a trace is a call of, and the label of its thread or queue.
func (r *rowReader) identify() (d domain, name, label string) {
	name = r.field(r.name)
	switch r.table {
	case apiCalls:
		if d = domainOf(r.field(r.domain)); r.tid < 0 {
			return d, name, d.label()
		}
		return d, name, "thread " + r.field(r.tid)
	case copies:
		return copyDomain, name, "copies from " + agent(r.field(r.source)) + " to " + agent(r.field(r.destination))
	case operations:
		if name == "" {
			return copyDomain, r.field(r.operation), copyDomain.label()
		}
		return kernelDomain, name, kernelDomain.label()
	}
	if label = agent(r.field(r.device)); r.queue >= 0 {
		label += ", queue " + r.field(r.queue)
	}
	if r.pid >= 0 {
		label += " of process " + r.field(r.pid)
	}
	return kernelDomain, name, label
}

// agent takes a number, or the "Agent 2" of later versions.
func agent(id string) string { return "agent " + cmp.Or(strings.TrimPrefix(id, "Agent "), "0") }

// statisticsDomains tell by its names what a file of statistics is of, since all have one heading.
var statisticsDomains = []struct {
	domain domain
	names  *lazyregexp.Regexp
}{
	{totalsDomain, lazyregexp.New(`^([A-Z]+(_[A-Z]+)*_API|KERNEL_DISPATCH|MEMORY_(COPY|ALLOCATION)|SCRATCH_MEMORY|COUNTER_COLLECTION)$`)},
	{"HIP", lazyregexp.New(`^_*hip[A-Z_]\w*$`)},
	{"HSA", lazyregexp.New(`^hsa_\w+$`)},
	{"RCCL", lazyregexp.New(`^p?nccl[A-Z]\w*$`)},
	{copyDomain, lazyregexp.New(`^(MEMORY_COPY_\w+|\w+_TO_(HOST|DEVICE)|Copy[A-Z]\w*|FillBuffer|async-copy\S*)$`)},
}

// namedDomain is in the names of rocprofv3's statistics whose rows could be called anything.
var namedDomain = lazyregexp.New(`(kernel|marker|rocdecode|rocjpeg|allocation|scratch|copy)\w{0,7}_stats\b`)

func (r *rowReader) domainOfSums(fileName string) domain {
	switch match := namedDomain.FindStringSubmatch(fileName); {
	case match != nil && match[1] == "copy":
		return copyDomain
	case match != nil:
		return domain(strings.ToUpper(match[1]))
	}
	for _, known := range statisticsDomains {
		if !slices.ContainsFunc(r.sums, func(s sum) bool { return !known.names.MatchString(s.name) }) {
			return known.domain
		}
	}
	return kernelDomain
}

// addSums makes a file of statistics one thread, unless a trace has had its calls.
func (r *rowReader) addSums(fileName string) {
	if len(r.sums) == 0 {
		return
	}
	d := r.domainOfSums(fileName)
	if !r.wants(d, statistics) {
		return
	}
	t := r.track(d, d.label())
	for _, s := range r.sums {
		t.fold.AddCalls(r.region(d, s.name), float64(s.calls), float64(s.ticks))
	}
}
