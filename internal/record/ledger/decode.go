package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A Placement says where a process belongs in a trial.
type Placement struct {
	Node, Context int
	// Halt replaces the process's own cause for not having finished, if it has one.
	Halt trial.Cause
	// Server says that the process waited for requests until it was stopped. It has then
	// finished, and the time that it spent idle outside its timers is no part of its profile.
	Server bool
	// MaxThreads, unless 0, folds all further lanes into the last of that many threads.
	MaxThreads int
	// Sampled, unless nil, gathers what the processes' samples tell together.
	Sampled *sampled.Summary
	// Matching, unless nil, gathers the processes' pending operations.
	Matching *Matching
	// Logs, unless nil, gathers the threads' logs of calls. Host then names the node, whose processes share a clock.
	Logs *Logs
	Host string
	// Timelines, unless nil, gathers the threads' timelines and, with Logs, their traces.
	Timelines *Timelines
	// Blocked has the threads that were seen to wait in the kernel, on the process's node.
	Blocked Blocked
	// Machine, unless nil, is what was seen of the process's cores.
	Machine *Machine
	// Demangle, unless nil, spells a C++ symbol. It is passed in, since a measured Go program should not link that.
	Demangle func(string) string
}

type decoder struct {
	Image
	t       *trial.Trial
	place   Placement
	process Process
	rate    float64
	end     uint64
	timers  []numberedTimer // by id
	events  map[uint32]event
	nodes   []uint32 // the cells that may have a tally
	tallies []tally  // by cell

	program string
	root    trial.ID // None until rootPath is asked
	history []reading

	mainRoot   uint32
	lanes      int
	timerNames map[string]bool // nil until a sampled function asks
	stacks     *callTree
	tails      map[uint32]tail // by the cell of a worker's region
	grafts     map[*trunk]graft

	sampledThreads map[uint32]*trial.Thread // those that have only samples, by their root
	contexts       map[uint32]*ownContext

	device     *deviceTotals        // nil unless the process has given work to a device
	streamRows map[uint32]streamRow // by the cell of a total
}

// A Prepared is an image with all of its decoding done that needs no trial, which many can therefore do at once.
type Prepared struct{ d *decoder }

// Prepare returns what may be added to the one trial that the set serves.
func (im Image) Prepare(timers *TimerSet) *Prepared {
	d := newDecoder(im, timers)
	d.mainRoot, d.lanes = d.roots()
	d.stacks = d.callTree(d.mainRoot)
	d.history = withoutPurged(d.readings())
	return &Prepared{d}
}

func newDecoder(im Image, timers *TimerSet) *decoder {
	im = im.indexed()
	d := &decoder{
		Image: im, root: trial.None, process: im.Process(), rate: im.header().rate(), end: im.lastAlive(), device: im.deviceTotals(),
		nodes: slices.AppendSeq(make([]uint32, 0, im.count(kindNode)+1), im.ofKind(kindThread, kindLane, kindNode, kindLeaf)), sampledThreads: map[uint32]*trial.Thread{},
	}
	d.readNames(timers)
	return d
}

// AddTo prepares the image and adds it.
func (im Image) AddTo(t *trial.Trial, place Placement) { im.Prepare(new(TimerSet)).AddTo(t, place) }

// AddTo adds the process's threads to a trial, once, counting open timers up to the
// last moment at which it is known to have lived. Cells that refer to something
// newer than the image are passed over.
func (p *Prepared) AddTo(t *trial.Trial, place Placement) {
	d := p.d
	d.t, d.place, t.Shape = t, place, trial.FullTree
	tallies := spareTallies.Get().(*[]tally)
	*tallies = append((*tallies)[:0], make([]tally, len(d.cells))...)
	d.tallies = *tallies
	d.placeCells()
	d.addTicks()
	d.addStacks(d.lanes)
	d.trimDriversThreads()
	d.addTeams()
	d.addBlame()
	d.addLockBlame()
	d.addSizeClasses()
	d.storeValues()
	d.addFiles()
	d.addHeap()
	d.addDeviceWork(d.lanes)
	d.addContexts()
	d.describe()
	d.describeMachine()
	d.addTimelines()
	d.addTraces()
	d.addLogs(func() { spareTallies.Put(tallies) })
}

// spareTallies saves most of what decoding a ledger of timers would allocate.
var spareTallies = sync.Pool{New: func() any { return new([]tally) }}

func (im Image) lastAlive() uint64 {
	h := im.header()
	last := max(h.Started, cmp.Or(h.Ended, h.Seen))
	for _, n := range each[node](im, kindNode, kindLeaf, kindThread, kindMark) {
		last = max(last, n.Started)
	}
	return last
}

func (d *decoder) seconds(ticks uint64) float64 { return float64(ticks) * d.rate }

// describe puts what is known of the process on its first thread.
func (d *decoder) describe() {
	h, first := d.header(), d.thread(0)
	first.SetMetadata(wellknown.StartedKey, strconv.FormatInt(d.process.Started.UnixMicro(), 10))
	if d.process.PID != 0 {
		first.SetMetadata("pid", strconv.Itoa(d.process.PID))
	}
	d.describeOverhead(first)
	maps.Copy(first.Metadata, d.process.Usage.Metadata())
	maps.Copy(first.Metadata, d.process.Attributes)
	for key, tick := range map[string]uint64{wellknown.MPIBeganKey: h.ParallelBegan, wellknown.MPIEndedKey: h.ParallelEnded} {
		if tick != 0 {
			first.SetMetadata(key, strconv.FormatFloat(d.seconds(tick-h.Started), 'f', 9, 64))
		}
	}
	for _, warning := range d.process.Warnings {
		d.t.Warn("%s", warning)
	}
	if (d.process.Halted() || d.process.Vanished && d.place.Halt.Kind == trial.Died) && !d.place.Server {
		d.markHalts(cmp.Or(d.place.Halt, d.process.Halt))
	}
}
