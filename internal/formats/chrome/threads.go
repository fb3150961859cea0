package chrome

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/trace"
)

// A builder gives the tracks of all files their places in one run.
type builder struct {
	*trace.Profile
	taken map[int]bool
	next  int // no rank below it is free

	cache trace.Cache[*formats.File, *collector]
	only  *collector // of a run that is one file, which need not be read again
}

var (
	// deviceName is what rocprof, TensorFlow and JAX call the process that stands for a GPU.
	deviceName = lazyregexp.New(`^(GPU ?\d+$|COPY$|/device:[GT]PU:)`)
	rankName   = lazyregexp.New(`^(?i:(?:mpi )?rank) ?(\d{1,9})\b`)
	mainName   = lazyregexp.New(`^(?i:(Cr\w+|JavaScript)?Main ?(Thread)?)$`)
)

// claim returns the rank that is wanted, if that is free, and otherwise the first that is.
func (b *builder) claim(wanted *int) int {
	for b.taken[b.next] {
		b.next++
	}
	rank := b.next
	if wanted != nil && !b.taken[*wanted] {
		rank = *wanted
	}
	b.taken[rank] = true
	return rank
}

// addTracks makes a file one rank, unless its processes call MPI or are named as ranks.
// A GPU's streams go to the file's first process, since a trace does not say whose they are.
func (b *builder) addTracks(file *formats.File, c *collector, h header) error {
	hosts, streams := c.sortTracks()
	ranks := b.rankProcesses(hosts, h)
	var first trace.Thread
	processes := map[int]int{} // by rank
	add := func(thread trace.Thread, t *track) error {
		fold := trace.NewFold()
		if err := t.replay(fold, b.Replay); err != nil || fold.Empty() {
			return err
		}
		for _, total := range c.totals {
			fold.Sample(0, total.name+" (s)", total.seconds)
		}
		c.totals = nil
		thread.Label, thread.Host, thread.Stream, thread.Events = t.label(), h.host, t.stream, b.source(file, t.process.id, t.id)
		b.Add(thread, fold)
		return nil
	}
	for i, tracks := range hosts {
		thread := trace.Thread{Rank: ranks[i], Process: processes[ranks[i]]}
		if processes[ranks[i]]++; i == 0 {
			first = thread
		}
		for _, t := range tracks {
			if err := add(thread, t); err != nil {
				return err
			}
		}
	}
	if len(hosts) == 0 {
		first.Rank = b.claim(h.rank)
	}
	for _, t := range streams {
		if err := add(first, t); err != nil {
			return err
		}
	}
	return nil
}

// rankProcesses returns the rank of each process. Those that are no ranks join the file's first.
func (b *builder) rankProcesses(hosts [][]*track, h header) []int {
	ranks, shared := slices.Repeat([]int{-1}, len(hosts)), -1
	claimed := map[int]int{} // by the number in the name, which the processes of one rank share
	for i, tracks := range hosts {
		if match := rankName.FindStringSubmatch(tracks[0].process.name); match != nil {
			named, _ := strconv.Atoi(match[1]) // digits
			if _, known := claimed[named]; !known {
				claimed[named] = b.claim(&named)
			}
			ranks[i] = claimed[named]
		}
	}
	for i, tracks := range hosts {
		if ranks[i] < 0 && tracks[0].process.callsMPI {
			ranks[i] = b.claim(h.rank)
		}
		if shared < 0 {
			shared = ranks[i]
		}
	}
	for i := range ranks {
		if shared < 0 {
			shared = b.claim(h.rank)
		}
		if ranks[i] < 0 {
			ranks[i] = shared
		}
	}
	return ranks
}

// sortTracks returns the threads of each process that has calls, its main thread first, and all streams.
// Processes that call MPI come first, so that each is the first of its rank.
func (c *collector) sortTracks() (hosts [][]*track, streams []*track) {
	for _, p := range slices.SortedFunc(maps.Values(c.processes), func(a, b *process) int {
		return cmp.Or(firstIf(a.callsMPI, b.callsMPI), compareIDs(a.id, b.id))
	}) {
		var threads []*track
		for _, t := range slices.SortedFunc(maps.Values(p.tracks), func(a, b *track) int {
			return cmp.Or(firstIf(a.isMain(), b.isMain()), compareIDs(a.id, b.id))
		}) {
			switch t.stream = t.stream || deviceName.MatchString(p.name); {
			case len(t.spans) == 0 && !slices.ContainsFunc(t.marks, func(m mark) bool { return m.region != trace.Innermost }):
			case t.stream:
				streams = append(streams, t)
			default:
				threads = append(threads, t)
			}
		}
		if len(threads) > 0 {
			hosts = append(hosts, threads)
		}
	}
	return hosts, streams
}

func firstIf(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// compareIDs puts numbers in their order, and also allows for ids that are words.
func compareIDs(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

func (t *track) isMain() bool {
	return t.id == t.process.id && len(t.id) > 1 || mainName.MatchString(t.name) // small ids are equal by chance
}

func (t *track) label() string {
	return cmp.Or(t.process.name, "process "+t.process.id) + ", " + cmp.Or(t.name, "thread "+t.id)
}
