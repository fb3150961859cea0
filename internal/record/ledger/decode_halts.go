package ledger

import (
	"cmp"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

const kindThreadState = 32

// A threadState is what the latest samples say of a thread.
type threadState struct {
	Kind    uint32 // stored last
	Thread  uint32 // the kernel's id, or 0 once it has ended
	Root    uint32 // of its sampled stacks
	Sample  uint32 // the innermost frame of its latest sample outside any call
	Sampled uint64 // when that was taken
	// Call is the node of the latest sample inside a call, and Called is when that was taken.
	// Since Calling, a good share of the samples have fallen in short calls; it is 0 if they do not.
	Called, Calling uint64
	Call            uint32
	Share           uint32 // of use to the writer alone
	_               [2]uint64
}

// recent is how many seconds old a sample may be, and still show what a thread does.
const recent = 0.5

// A sighting is all that is known of where one thread was stopped.
type sighting struct {
	row     *trial.Thread // nil if it has no values
	open    uint32        // the innermost open node, or 0
	region  uint32        // the same of OpenMP's regions, which are left out of that
	state   *threadState
	blocked *blockedStack
	leaf    uint32 // the open one, or 0
	fault   uint32
}

// markHalts says where each thread was stopped.
func (d *decoder) markHalts(cause trial.Cause) {
	d.t.Incomplete = true
	first := d.thread(0)
	var others []*trial.Halt
	for _, s := range d.sightings() {
		h := &trial.Halt{Cause: cause, Reason: cause.String(), Path: trial.None, Seen: d.unixTime(d.end)}
		switch own := d.locate(h, s); {
		case s.row != first && d.isIdleWorker(s):
		case s.row == nil && s.fault != 0:
			d.thread(d.threadCount()).Halt = h
		case s.row == first, s.row != nil && (own || s.open != 0):
			s.row.Halt = h
		case s.row == nil && own && h.State != trial.StateUnknown:
			others = append(others, h)
		}
	}
	first.Halt.Others = others
}

func (d *decoder) threadCount() (n int) {
	for d.t.Thread(trial.ThreadID{Node: d.place.Node, Context: d.place.Context, Thread: n}) != nil {
		n++
	}
	return n
}

func (d *decoder) unixTime(tick uint64) float64 {
	return float64(d.header().StartedUnix)*1e-9 + d.since(d.header().Started, tick)
}

// since allows for a sample that is later than the last sight of the process.
func (d *decoder) since(earlier, later uint64) float64 {
	return d.seconds(max(later, earlier) - earlier)
}

// sightings joins what the lanes, the samples, the look from outside and the faults say of each thread.
func (d *decoder) sightings() []*sighting {
	main := &sighting{row: d.thread(0)}
	all, byRow, byID := []*sighting{main}, map[*trial.Thread]*sighting{main.row: main}, map[uint32]*sighting{d.header().PID: main}
	find := func(row *trial.Thread, id uint32) *sighting {
		s := cmp.Or(byRow[row], byID[id])
		if s == nil {
			s = &sighting{row: row}
			all = append(all, s)
		}
		if row != nil {
			byRow[row] = s
		}
		if id != 0 {
			byID[id] = s
		}
		return s
	}
	for i, own := range d.tallies { // a callee comes after its caller, and so has the last word
		if own.open && own.dissolved {
			find(own.thread, 0).region = uint32(i)
		} else if own.open && as[node](&d.cells[i]).Kind == kindNode {
			find(own.thread, 0).open = uint32(i)
		}
	}
	for _, state := range each[threadState](d.Image, kindThreadState) {
		if state.Thread != 0 && int(state.Root) < len(d.cells) {
			find(cmp.Or(d.laneThread(as[frame](&d.cells[state.Root]).Address), d.sampledThreads[state.Root]), state.Thread).state = state
		}
	}
	for _, b := range d.place.Blocked[d.process.PID] {
		if b.Thread == b.PID {
			main.blocked = &b
		} else {
			find(nil, b.Thread).blocked = &b
		}
	}
	for cell, n := range each[node](d.Image, kindLeaf) {
		if site := d.stacks.sites[cell]; site != nil && n.isOpen() {
			root := d.rootOf(n.Parent)
			find(d.rowOf(root), root.Module).leaf = cell
		}
	}
	if cell := d.crash().first; cell != 0 && !d.process.Running {
		find(d.laneThread(uint64(d.faultAt(cell).Lane)), d.faultAt(cell).Thread).fault = cell
	}
	return all
}

func (d *decoder) laneThread(root uint64) *trial.Thread {
	if lane := d.tallyAt(root); lane != nil {
		return lane.thread
	}
	return nil
}

// locate takes the best that is known of a thread, and reports whether that is in the program's own code.
func (d *decoder) locate(h *trial.Halt, s *sighting) (own bool) {
	if s.open != 0 {
		h.Path, h.Seconds = d.tallies[s.open].path, d.since(as[node](&d.cells[s.open]).Started, d.end)
	}
	state := cmp.Or(s.state, &threadState{})
	switch polled := d.secondsPolled(state, s.blocked != nil); {
	case s.fault != 0:
		f := d.faultAt(s.fault)
		h.State, h.Seen, h.Detail = trial.StateFailed, d.unixTime(f.Time), d.describeFault(s.fault, h.Cause)
		h.Stack, own = d.stackIn(d.framesFrom(f.Stack), s.region)
		// Only the C library is left on the stack once main has returned.
		if f.Signal == 0 && f.Thread == d.header().PID && !own && h.Stack != nil && h.Stack.Library && h.Stack.Caller == nil && !d.classOf(s.open).IsMPI() {
			h.Stack, h.Detail = &trial.Frame{Function: "main"}, "main returned"
		}
		if d.classOf(s.open).IsMPI() && as[node](&d.cells[s.open]).Started > f.Time { // its handler has called MPI_Abort
			h.Path, h.Seconds = trial.None, 0
		}
	case d.waitsInTeam(s):
		d.locateInTeam(h, s)
	case polled > 0:
		h.State, h.Path, h.Seconds, h.Stack = trial.StatePolling, d.tallies[state.Call].path, polled, d.callStack(state.Call)
		d.addPending(h, state.Call)
	case d.classOf(s.open).IsMPI():
		h.State, h.Stack = trial.StateInCall, d.callStack(s.open)
		if call := d.classOf(s.open).Call; call == "MPI_Abort" || call == "shmem_global_exit" {
			h.State = trial.StateFailed
		}
		d.addPending(h, s.open)
	case s.leaf != 0 && (s.blocked != nil || d.since(as[node](&d.cells[s.leaf]).Started, d.end) > recent):
		return d.locateInLeaf(h, s)
	case s.blocked != nil && (state.Sample == 0 || d.unixTime(state.Sampled) < float64(s.blocked.Seen)*1e-9):
		h.State, h.Stack = map[uint32]trial.State{0: trial.StateBlocked, 1: trial.StateAwaitingThread}[s.blocked.AwaitsThread], s.blocked.stack
		if s.open == 0 {
			h.Seconds = max(h.Seen-float64(s.blocked.Since)*1e-9, 0)
		}
		return s.blocked.own
	default:
		if h.Stack, own = d.stackAt(state.Sample); h.Stack != nil && d.since(state.Sampled, d.end) < recent {
			h.State = trial.StateComputing
		} else if s.open != 0 && state.Sampled < as[node](&d.cells[s.open]).Started {
			h.Stack = nil // the timer is the later news
		}
		return own
	}
	return true
}

// locateInLeaf counts the short calls of a loop as one wait, if the look from outside has found the thread there all along.
func (d *decoder) locateInLeaf(h *trial.Halt, s *sighting) (own bool) {
	n := as[node](&d.cells[s.leaf])
	name, _, _ := strings.Cut(d.timer(n.ID).name, "(")
	h.Stack, own = d.stackAt(n.Parent)
	if h.Stack == nil || !h.Stack.Library {
		h.Stack = &trial.Frame{Function: name, Library: true, Caller: h.Stack}
	}
	seconds, awaitsThread := d.since(n.Started, d.end), endlessWaits.MatchString(name)
	if s.blocked != nil {
		seconds, awaitsThread = max(seconds, h.Seen-float64(s.blocked.Since)*1e-9), s.blocked.AwaitsThread != 0
	}
	if h.State = trial.StateBlocked; awaitsThread {
		h.State = trial.StateAwaitingThread
	}
	if s.open == 0 {
		h.Seconds = seconds
	}
	return own
}

// endlessWaits are the calls that only another thread can end.
var endlessWaits = lazyregexp.New(`^(pthread_\w+|sem|cnd|mtx)_(wait|(rd|wr)?lock)$|_join$`)

// rootOf returns the root of the thread whose stacks have a frame that is known to hang from one.
func (d *decoder) rootOf(cell uint32) *frame {
	for d.stacks.frameAt(cell).Kind != kindSampledThread {
		cell = d.stacks.frameAt(cell).Parent
	}
	return d.stacks.frameAt(cell)
}

// classOf knows only the calls of MPI and OpenSHMEM, and so is cheap enough for every rank of a large job.
func (d *decoder) classOf(cell uint32) trial.Class {
	if own := d.tallyAt(uint64(cell)); own != nil && as[node](&d.cells[cell]).Kind == kindNode {
		if region := d.t.Region(d.t.Path(own.path).Region); region.Class.IsMPI() {
			return trial.Class{Paradigm: region.Class.Paradigm, Call: strings.TrimSuffix(region.Name, "()")}
		}
	}
	return trial.Class{}
}

// secondsPolled returns for how long a thread has made no other calls than polls, and done little between them.
func (d *decoder) secondsPolled(state *threadState, isBlocked bool) float64 {
	if state.Calling == 0 || !classify.Polls(d.classOf(state.Call)) {
		return 0
	}
	latest := state.Called
	if !isBlocked { // a loop that yields a crowded core gets few samples
		latest = max(latest, as[node](&d.cells[state.Call]).Started)
	}
	if d.since(latest, d.end) > recent {
		return 0
	}
	began := state.Calling
	for i, n := range each[node](d.Image, kindNode) {
		if n.Started > began && d.tallies[i].thread == d.tallies[state.Call].thread {
			if class := d.classOf(i); class.IsMPI() && !classify.Polls(class) {
				began = n.Started
			}
		}
	}
	if seconds := d.since(began, d.end); seconds > recent {
		return seconds
	}
	return 0
}

func (d *decoder) stackAt(cell uint32) (stack *trial.Frame, own bool) {
	frames := d.framesFrom(cell)
	return d.stackIn(frames, d.anchorOf(frames))
}

// stackIn takes the node that was open, or 0.
func (d *decoder) stackIn(frames []*frame, open uint32) (stack *trial.Frame, own bool) {
	return d.stacks.stackOf(d.withOpeners(frames, open), d.process.Attributes["Executable"])
}

// callStack returns a call of MPI below its callers, or nil if those are not known.
func (d *decoder) callStack(node uint32) *trial.Frame {
	callers, _ := d.stackAt(d.callFrame(node))
	if callers == nil {
		return nil
	}
	return &trial.Frame{Function: d.classOf(node).Call, Library: true, Caller: callers}
}
