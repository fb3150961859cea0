package ledger

import (
	"sync/atomic"
	"unsafe"
)

// A Lane is one call tree with its open timers, written by one goroutine at a
// time. Find, Enter and TryStop are the hot path, small enough to be inlined; when
// they decline, Start and Stop do the whole job.
//
// Each call path has a node of its own, so the open timers are just the chain
// from top to the root, and need no stack.
type Lane struct {
	top *node
	// table finds a node by parent and id. Its length is a power of two, and
	// empty slots hold &vacant, which spares the hot path a test.
	table []*node
	root  *node

	writer  *Writer
	entries uint32
	next    uint32 // the number of spare[0]
	spare   []cell
	deep    []*node // the open timers from MaxDepth on
}

// Where the hot path in assembly finds things.
const (
	LaneTop     = unsafe.Offsetof(Lane{}.top)
	LaneTable   = unsafe.Offsetof(Lane{}.table)
	LaneRoot    = unsafe.Offsetof(Lane{}.root)
	NodeID      = unsafe.Offsetof(node{}.ID)
	NodeUp      = unsafe.Offsetof(node{}.Up)
	NodeCalls   = unsafe.Offsetof(node{}.Calls)
	NodeSpan    = unsafe.Offsetof(node{}.Span)
	NodeStarted = unsafe.Offsetof(node{}.Started)
	SlotFactor  = 0x9e3779b97f4a7c15
)

// vacant matches no timer. As a lane's top it sends every call to the slow path.
var vacant node

const (
	firstTable = 8
	// A lane takes cells in runs that grow with it: 100,000 small lanes stay small, and a large one seldom takes the lock.
	firstRun, longestRun = 4, 64
)

// OpenMain makes l the lane of the main thread, whose root spans the process. It must be the first.
func (w *Writer) OpenMain(l *Lane) error {
	if err := w.open(l); err != nil {
		return err
	}
	l.root.begin(w.header.Started)
	atomic.StoreUint32(&l.root.Kind, kindThread)
	return nil
}

// Open makes l a new lane. If that fails, l is usable but records nothing.
func (w *Writer) Open(l *Lane) error {
	if err := w.open(l); err != nil {
		return err
	}
	l.root.Calls = 1
	atomic.StoreUint32(&l.root.Kind, kindLane)
	return nil
}

func (w *Writer) open(l *Lane) error {
	*l = Lane{writer: w, table: newTable(firstTable)}
	root, err := l.newCell()
	if err != nil {
		root = &node{}
	} else {
		root.Parent = atomic.AddUint32(&w.threads, 1) - 1
	}
	l.root, l.top = root, root
	return err
}

// Idle reports whether no timer is open.
func (l *Lane) Idle() bool { return l.top == l.root }

func (n *node) begin(now uint64) {
	n.Calls++
	n.Started = now
	n.Span += 1 - 2*now
}

func (n *node) resume(now uint64) { n.Span += 1 - 2*now }
func (n *node) end(now uint64)    { n.Span += 2*now - 1 }

// slot spreads parents over the table and keeps siblings side by side, so that
// timers made together never collide under one parent.
func slot(parent *node, id uint32) uint32 {
	return uint32(uint64(uintptr(unsafe.Pointer(parent)))*SlotFactor>>32) + id
}

// Find returns the path that starting a timer would open, or nil if that needs Start.
func (l *Lane) Find(id uint32) *Path {
	n := l.table[int(slot(l.top, id))&(len(l.table)-1)]
	if n.Up != l.top || n.ID != id {
		return nil
	}
	return (*Path)(n)
}

// A Path is a call path that Find has found.
type Path node

// Enter starts the timer that Find has just found.
func (l *Lane) Enter(path *Path, now uint64) {
	l.top = (*node)(path)
	(*node)(path).begin(now)
}

// TryStop stops a timer if it is the innermost.
func (l *Lane) TryStop(id uint32, now uint64) bool {
	n := l.top
	if n.ID != id {
		return false
	}
	n.end(now)
	l.top = n.Up
	return true
}

// Trigger adds a value to a user event.
func (l *Lane) Trigger(id uint32, value float64) error { return l.sample(l.root, id, value) }

func (l *Lane) sample(parent *node, id uint32, value float64) error {
	n, err := l.child(parent, id, kindSamples)
	if err != nil {
		return err
	}
	s := (*samples)(unsafe.Pointer(n))
	if s.Count == 0 || value < s.Min {
		s.Min = value
	}
	if s.Count == 0 || value > s.Max {
		s.Max = value
	}
	s.Sum += value
	s.SumSqr += value * value
	s.Count++
	return nil
}

func newTable(size int) []*node {
	table := make([]*node, size)
	for i := range table {
		table[i] = &vacant
	}
	return table
}

// probe returns the slot that holds this child, or the empty one where it belongs.
func (l *Lane) probe(parent *node, id uint32) **node {
	// Siblings fill runs of slots, which a step of 1 would have to walk.
	for i, step := slot(parent, id), id*0x9e3779b1|1; ; i += step {
		place := &l.table[int(i)&(len(l.table)-1)]
		if n := *place; n == &vacant || n.Up == parent && n.ID == id {
			return place
		}
	}
}

func (l *Lane) child(parent *node, id, kind uint32) (*node, error) {
	if n := *l.probe(parent, id); n != &vacant {
		return n, nil
	}
	n, err := l.newCell()
	if err != nil {
		return nil, err
	}
	n.ID, n.Parent, n.Up = id, parent.Self, parent
	atomic.StoreUint32(&n.Kind, kind)

	// A quarter full at most, so that most nodes lie in the slot that Find tries.
	if l.entries++; int(l.entries)*4 > len(l.table) {
		old := l.table
		l.table = newTable(2 * len(old))
		for _, moved := range old {
			if moved != &vacant {
				*l.probe(moved.Up, moved.ID) = moved
			}
		}
	}
	*l.probe(parent, id) = n
	return n, nil
}

func (l *Lane) newCell() (*node, error) {
	if len(l.spare) == 0 {
		var err error
		if l.spare, l.next, err = l.writer.allocate(min(max(int(l.entries), firstRun), longestRun)); err != nil {
			return nil, err
		}
	}
	n := as[node](&l.spare[0])
	n.Self = l.next
	l.spare, l.next = l.spare[1:], l.next+1
	return n, nil
}
