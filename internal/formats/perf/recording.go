package perf

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A recording adds up samples, from either kind of file. Only the last sample settles
// how threads are numbered, what metrics are called, and whether there are call paths.
type recording struct {
	trial   *trial.Trial // which has its regions, metadata and warnings from the start
	events  []*event
	tasks   map[taskID]*task
	paths   []trial.Path
	pathIDs map[trial.Path]trial.ID
	tallies []tally
	places  map[tallyKey]int

	hasCallers bool
	// lineAt finds a site's source line. It is nil if no site has one.
	lineAt func(site) (function, file string, line int)
}

// A taskID has the pid unknownPID where the text gives only a tid.
type taskID struct{ pid, tid int }

const unknownPID = -2

// idleCommand is the name of what the kernel runs on a CPU that has nothing to do.
const idleCommand = "swapper"

type task struct {
	taskID
	command string
	samples int
	thread  *trial.Thread
}

// A site numbers an instruction or a line at which samples fell.
type site int32

const noSite site = -1

type tallyKey struct {
	task  *task
	event *event
	path  trial.ID
	site  site
}

type tally struct {
	tallyKey
	samples, period float64
}

// The names of what perf could not place, and the groups that folded stacks have too.
const (
	unknownName               = "[unknown]"
	kernelGroup, inlinedGroup = "kernel", "inlined"
)

func newRecording() *recording {
	return &recording{trial: trial.New(), tasks: map[taskID]*task{}, pathIDs: map[trial.Path]trial.ID{}, places: map[tallyKey]int{}}
}

func (r *recording) task(id taskID) *task {
	t := r.tasks[id]
	if t == nil {
		t = &task{taskID: id}
		r.tasks[id] = t
	}
	return t
}

// path takes regions leaf first. Frames without a name that follow each other in one module become one.
func (r *recording) path(stack []trial.ID) trial.ID {
	if len(stack) == 0 {
		stack = []trial.ID{r.trial.AddRegion(unknownName)}
	}
	path := trial.None
	for _, region := range slices.Backward(stack) {
		if path != trial.None && r.paths[path].Region == region && isUnnamed(r.trial.Region(region).Name) {
			continue
		}
		step := trial.Path{Parent: path, Region: region}
		var known bool
		if path, known = r.pathIDs[step]; !known {
			path = trial.ID(len(r.paths))
			r.pathIDs[step], r.paths = path, append(r.paths, step)
		}
	}
	return path
}

func isUnnamed(name string) bool { return strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]") }

func (r *recording) add(key tallyKey, period float64) {
	at, known := r.places[key]
	if !known {
		at = len(r.tallies)
		r.places[key], r.tallies = at, append(r.tallies, tally{tallyKey: key})
	}
	r.tallies[at].samples++
	r.tallies[at].period += period
	key.task.samples++
	key.event.sampled = true
}

func (r *recording) finish(file *formats.File, damage error) (*trial.Trial, error) {
	if len(r.tallies) == 0 || errors.Is(damage, formats.ErrOverLimit) {
		return nil, cmp.Or(damage, file.Errorf("it holds no samples; the program may have ended before the first, the event never happened, or `perf stat` wrote it and not `perf record`"))
	}
	t, view := r.trial, trial.Flat
	r.places, r.pathIDs = nil, nil
	if r.hasCallers {
		t.Shape, view = trial.FullTree, trial.Tree
		for _, path := range r.paths {
			t.AppendPath(path.Parent, path.Region)
		}
	}
	r.addThreads()
	r.addMetrics(view)
	for _, tally := range r.tallies {
		row := tally.path
		if view == trial.Flat {
			row = r.paths[row].Region
		}
		tally.event.store(tally.task.thread, row, tally.samples, tally.period)
	}
	r.addLines()
	formats.WarnDamage(t, damage)
	return t, nil
}

// addThreads makes a context of each process, the busiest program's first. Where
// the file has no pids, the threads of one command are taken for one process.
func (r *recording) addThreads() {
	type process struct {
		pid     int
		command string
	}
	tasks := slices.SortedFunc(maps.Values(r.tasks), func(a, b *task) int {
		return cmp.Or(cmp.Compare(a.pid, b.pid), cmp.Compare(a.order(), b.order()))
	})
	var processes [][]*task
	places, busy, all := map[process]int{}, map[string]int{}, 0
	for _, t := range slices.DeleteFunc(tasks, func(t *task) bool { return t.samples == 0 }) {
		p := process{pid: t.pid}
		if t.pid == unknownPID {
			p.command = t.command
		}
		if _, known := places[p]; !known {
			places[p], processes = len(processes), append(processes, nil)
		}
		processes[places[p]] = append(processes[places[p]], t)
		if all += t.samples; t.command != idleCommand {
			busy[processes[places[p]][0].command] += t.samples
		}
	}
	slices.SortStableFunc(processes, func(a, b []*task) int { return cmp.Compare(busy[b[0].command], busy[a[0].command]) })
	for context, tasks := range processes {
		for number, t := range tasks {
			t.thread = r.trial.AddThread(trial.ThreadID{Context: context, Thread: number})
			t.describe(tasks[0].command)
		}
	}
	program := processes[0][0].command
	if program != "" {
		r.trial.Metadata[wellknown.ProgramKey] = program
	}
	const alone = 0.9 // the rest allows for a launcher or a shell
	if float64(busy[program]) < alone*float64(all) {
		r.trial.Metadata[wellknown.UnrelatedKey] = wellknown.UnrelatedThreads
	}
}

// order puts a process's main thread first, even after the kernel's ids have wrapped around.
func (t *task) order() int {
	if t.tid == t.pid {
		return -1
	}
	return t.tid
}

func (t *task) describe(program string) {
	t.thread.SetMetadata("tid", strconv.Itoa(t.tid))
	if t.pid != unknownPID {
		t.thread.SetMetadata("pid", strconv.Itoa(t.pid))
	}
	if program != "" {
		t.thread.SetMetadata(wellknown.ProgramKey, program)
	}
	if t.tid == 0 && t.command == idleCommand {
		t.thread.Kind = trial.MergedProcesses // each CPU has one, and none takes part in any work
	}
	if t.command != program {
		t.thread.SetMetadata(wellknown.LabelKey, t.command)
	}
}

// addLines leaves the reading of debug information until somebody asks for lines.
func (r *recording) addLines() {
	t, main := r.trial, r.events[0]
	if metric := t.Metrics()[0]; metric.Unit != trial.Seconds { // even without lines, as another rank's file may have some
		t.Metadata[wellknown.LinesMetricKey] = metric.Name
	}
	if r.lineAt == nil {
		return
	}
	t.SetLines(func() (*trial.Lines, error) {
		lines := &trial.Lines{}
		for _, tally := range r.tallies {
			value := tally.samples
			if main.periods != nil {
				value = main.scale(tally.period)
			}
			if tally.event != main && main.periods != nil || tally.site == noSite {
				continue
			}
			line := trial.Line{Path: trial.None}
			if line.Function, line.File, line.Number = r.lineAt(tally.site); line.Number <= 0 || line.File == "" {
				continue
			}
			if line.Function = cmp.Or(line.Function, t.Region(r.paths[tally.path].Region).Name); r.hasCallers {
				line.Path = tally.path
			}
			lines.Seconds.Add(tally.task.thread, lines.Add(line), value)
		}
		return lines, nil
	})
}
