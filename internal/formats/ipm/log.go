package ipm

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

const rootElement = "ipm_job_profile"

// A task is one rank's part of a log.
type task struct {
	rank     int
	metadata map[string]string
	whole    *region // its times alone
	regions  []*region
	messages map[string]*trial.Samples // sizes, by call
}

// keptAttributes are those that become metadata. The environment never does, as
// it may hold secrets.
var keptAttributes = map[string][]string{
	"task":    {"ipm_version", "mpi_size", "stamp_init", "stamp_final", "username", "pid"},
	"job":     {"nhosts"},
	"host":    {"mach_info"},
	"cmdline": {"realpath"},
	"perf":    {"gflop", "gbyte", "omp_num_threads"},
}

func readLog(file *formats.File, b *builder) error {
	r, err := file.OpenText()
	if err != nil {
		return err
	}
	defer r.Close()
	tags := newTags(file, r)
	if !tags.seek(rootElement) {
		return file.Errorf("there is no <%s> element", rootElement)
	}
	ranks := 0
	for name := range tags.children() {
		if string(name) != "task" {
			continue
		}
		task := readTask(tags)
		if b.t.Thread(trial.ThreadID{Node: task.rank}) != nil {
			tags.fail(fmt.Errorf("rank %d comes twice", task.rank))
		}
		if tags.err == nil {
			ranks, _ = strconv.Atoi(task.metadata["mpi_size"])
			b.addTask(task)
		}
	}
	switch found := len(b.t.Threads()); {
	case tags.err != nil:
		return tags.err
	case found == 0:
		return file.Errorf("the log has no <task>")
	case found < ranks:
		b.t.Incomplete = true
		b.t.Warn("%s: the log has %d of the run's %d ranks", file.Path, found, ranks)
	}
	if tags.seek(rootElement) {
		b.t.Warn("%s:%d: another run's log starts here, and is left out", file.Path, tags.line)
	}
	return nil
}

func readTask(tags *tags) *task {
	t := &task{metadata: map[string]string{}, whole: newRegion(outsideName), messages: map[string]*trial.Samples{}}
	var err error
	if t.rank, err = strconv.Atoi(string(tags.attribute("mpi_rank"))); err != nil || t.rank < 0 {
		tags.fail(fmt.Errorf("mpi_rank is %.40q", tags.attribute("mpi_rank")))
	}
	t.keepAttributes(tags)
	for name := range tags.children() {
		t.keepAttributes(tags)
		switch string(name) {
		case "job", "host", "cmdline":
			t.metadata[string(name)] = tags.decode(tags.text)
		case "perf":
			readTimes(tags, t.whole)
		case "regions":
			t.regions = readRegions(tags)
		case "hash":
			t.readMessages(tags)
		}
	}
	return t
}

func (t *task) keepAttributes(tags *tags) {
	for _, name := range keptAttributes[string(tags.name)] {
		if value := tags.attribute(name); value != nil {
			t.metadata[name] = tags.decode(value)
		}
	}
}

func readTimes(tags *tags, into *region) {
	for _, name := range regionTimes {
		if time := tags.optional(name); time.present {
			into.values[name] = time.value
		}
	}
}

func readRegions(tags *tags) (regions []*region) {
	for name := range tags.children() {
		if string(name) == "region" {
			regions = append(regions, readRegion(tags))
		}
	}
	return regions
}

func readRegion(tags *tags) *region {
	r := newRegion(tags.decode(tags.attribute("label")))
	r.exits = tags.optional("nexits")
	readTimes(tags, r)
	for name := range tags.children() {
		switch string(name) {
		case "func":
			r.functions = append(r.functions, function{
				name:    string(tags.attribute("name")),
				count:   tags.number(tags.attribute("count")),
				seconds: tags.number(tags.text),
				bytes:   tags.optional("bytes"),
			})
		case "hpm":
			readCounters(tags, r)
		case "regions":
			r.children = readRegions(tags)
		}
	}
	return r
}

func readCounters(tags *tags, into *region) {
	for name := range tags.children() {
		if counter := string(tags.attribute("name")); string(name) == "counter" && counter != "(null)" {
			into.setCounter(counter, tags.number(tags.text))
		}
	}
}

// readMessages reads the hash table, which has an entry for each call, size and peer.
func (t *task) readMessages(tags *tags) {
	for name := range tags.children() {
		if string(name) != "hent" {
			continue
		}
		size, count := tags.optional("bytes").value, tags.number(tags.attribute("count"))
		if size <= 0 || count <= 0 {
			continue
		}
		call := tags.attribute("call")
		sizes := t.messages[string(call)]
		if sizes == nil {
			sizes = &trial.Samples{}
			t.messages[string(call)] = sizes
		}
		*sizes = sizes.Merge(trial.Samples{Count: count, Min: size, Max: size, Mean: size, SumSqr: count * size * size})
	}
}

func (b *builder) addTask(t *task) {
	th := b.t.AddThread(trial.ThreadID{Node: t.rank})
	th.Metadata = t.metadata
	for _, r := range roots(t.whole, t.regions, t.metadata["ipm_version"]) {
		b.addRegion(th, trial.None, r)
	}
	for _, call := range slices.Sorted(maps.Keys(t.messages)) {
		b.t.AddSamples(th, b.t.AddUserEvent("Message size : "+call), *t.messages[call])
	}
}
