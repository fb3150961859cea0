package mpip

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

const (
	rootName = ".MpiP.Application" // as in TAU
	// unlistedName holds the MPI time of the rows that the options -t and -d hide.
	unlistedName = "(unlisted MPI calls)"

	millisecondsPerSecond = 1000
)

type builder struct {
	*report
	t                           *trial.Trial
	root                        trial.ID
	paths                       map[place]trial.ID
	listed                      map[int]float64 // each rank's seconds in the rows
	inclusive, exclusive, calls *trial.Column
}

func build(r *report) *trial.Trial {
	t := trial.New()
	t.Shape, t.Metadata = trial.FullTree, r.metadata
	time := t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	b := builder{
		report: r, t: t, paths: map[place]trial.ID{}, listed: map[int]float64{},
		root:      t.AddPath(trial.None, t.AppendRegion(trial.Region{Name: rootName, Program: true})),
		inclusive: t.Store(trial.Tree, trial.Inclusive, time),
		exclusive: t.Store(trial.Tree, trial.Exclusive, time),
		calls:     t.Store(trial.Tree, trial.Calls, nil),
	}
	if r.concise {
		b.addRoots(b.addSums())
	} else {
		b.addRoots(b.addRankRows())
	}
	b.addSizes()
	for rank, host := range r.hosts {
		if th := t.Thread(trial.ThreadID{Node: rank}); th != nil {
			th.SetMetadata("host", host)
		}
	}
	return t
}

func (b *builder) thread(rank int) *trial.Thread { return b.t.AddThread(trial.ThreadID{Node: rank}) }

func (b *builder) path(p place) trial.ID {
	if path, ok := b.paths[p]; ok {
		return path
	}
	path := b.root
	for _, f := range slices.Backward(b.stacks[p.site]) {
		id := b.t.AddRegion(f.name())
		b.t.Region(id).File, b.t.Region(id).Line = f.file, f.line
		path = b.t.AddPath(path, id)
	}
	call := b.t.AddRegion(p.call)
	b.t.Region(call).Groups = []string{"MPI"}
	b.paths[p] = b.t.AddPath(path, call)
	return b.paths[p]
}

// addTime counts a call's time in its frames too, which have none of their own.
func (b *builder) addTime(rank int, p place, seconds float64) {
	th, own := b.thread(rank), seconds
	for path := b.path(p); path != b.root; path, own = b.t.Path(path).Parent, 0 {
		b.inclusive.Add(th, path, seconds)
		b.exclusive.Add(th, path, own)
	}
	b.listed[rank] += seconds
}

// addRankRows reports whether the rows hold all of the MPI time.
func (b *builder) addRankRows() (whole bool) {
	calls := 0.0
	for _, row := range b.times {
		b.addTime(row.rank, row.place, row.count*row.mean/millisecondsPerSecond)
		b.calls.Add(b.thread(row.rank), b.path(row.place), row.count)
		calls += row.count
	}
	for _, task := range b.tasks {
		b.calls.Add(b.thread(task.rank), b.root, 1)
	}
	return calls >= b.allCalls && len(b.times) > 0
}

// addSums is addRankRows for a concise report.
func (b *builder) addSums() (whole bool) {
	for _, row := range b.times {
		b.addTime(0, row.place, row.count*row.mean/millisecondsPerSecond)
	}
	counted := 0
	for _, row := range b.topTimes {
		if len(b.times) == 0 {
			b.addTime(0, row.place, row.mean/millisecondsPerSecond)
		}
		if row.count > 0 {
			b.calls.Add(b.thread(0), b.path(row.place), row.count)
			counted++
		}
	}
	if 0 < counted && counted < len(b.times) {
		b.t.Warn("a concise report counts the calls of only %d of its %d call sites", counted, len(b.times))
	}
	if mean, _ := formats.ParsePrinted(b.metadata["Mean AppTime"]); mean > 0 && len(b.tasks) > 0 {
		b.metadata[wellknown.SummedRanksKey] = strconv.FormatFloat(b.tasks[0].appTime/mean, 'f', 0, 64)
	}
	return len(b.times) > 0
}

// addRoots prefers the sum of the rows to MPITime, which has as few digits as
// each of them, so that the tree adds up.
func (b *builder) addRoots(rowsAreWhole bool) {
	for _, task := range b.tasks {
		if missing := task.mpiTime - b.listed[task.rank]; !rowsAreWhole && missing > 0 {
			b.addTime(task.rank, place{unlistedName, -1}, missing)
			b.t.Warn("rows of call sites are missing, as with mpiP's options -t and -d; their time is under %s", unlistedName)
		}
		th := b.thread(task.rank)
		b.inclusive.Add(th, b.root, task.appTime)
		b.exclusive.Add(th, b.root, max(0, task.appTime-b.listed[task.rank]))
	}
}

func (b *builder) addSizes() {
	for _, kind := range slices.Sorted(maps.Keys(b.sizes)) {
		events := map[place]trial.ID{}
		for _, row := range b.sizes[kind] {
			event, ok := events[row.place]
			if !ok {
				path := b.t.RowName(trial.Tree, b.path(row.place))
				event = b.t.AddUserEvent(kind + strings.TrimPrefix(path, rootName+trial.Separator))
				events[row.place] = event
			}
			b.t.AddSamples(b.thread(row.rank), event, trial.Samples{Count: row.count, Min: row.min, Max: row.max, Mean: row.mean, SumSqr: math.NaN()})
		}
	}
}
