package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A ThreadID is a thread's place in the run: the MPI rank, the process within
// it, and the thread within that.
type ThreadID struct{ Node, Context, Thread int }

// String returns "node.context.thread".
func (id ThreadID) String() string {
	return strconv.Itoa(id.Node) + "." + strconv.Itoa(id.Context) + "." + strconv.Itoa(id.Thread)
}

// Compare orders by node, then context, then thread.
func (id ThreadID) Compare(other ThreadID) int {
	return cmp.Or(cmp.Compare(id.Node, other.Node), cmp.Compare(id.Context, other.Context), cmp.Compare(id.Thread, other.Thread))
}

// ParseThreadID reads "node.context.thread". A bare node means its first thread.
func ParseThreadID(text string) (ThreadID, error) {
	fields := strings.Split(text, ".")
	valid := len(fields) == 1 || len(fields) == 3
	var numbers [3]int
	for i := 0; valid && i < len(fields); i++ {
		n, err := strconv.Atoi(fields[i])
		numbers[i], valid = n, err == nil
	}
	if !valid {
		return ThreadID{}, fmt.Errorf("%q is neither a rank nor node.context.thread", text)
	}
	return ThreadID{numbers[0], numbers[1], numbers[2]}, nil
}

// A Thread is one thread, or one lane of goroutines, of the trial that made it.
type Thread struct {
	ID       ThreadID
	Metadata map[string]string // what differs from thread to thread; may be nil
	Halt     *Halt             // nil if the thread finished

	// The source sets these where it knows them, and opening a profile works out the
	// rest from ids and metadata. In a trial that is built by hand they may stay empty.
	Host string // the node that it ran on, or empty where unknown
	Kind ThreadKind
	// Parent is the thread that this one works for: the first of its process, unless
	// the source knows better. It is nil for a process's first thread. A trial that
	// holds a part of a run may lack the parent.
	Parent *ThreadID

	slot int // its row in every column: the order of adding, which sorting leaves alone
}

// A ThreadKind says what a Thread stands for.
type ThreadKind uint8

// The kinds of thread. Files keep their numbers, so a new one goes at the end.
const (
	UnknownThread   ThreadKind = iota
	MainThread                 // the first thread of a process
	WorkerThread               // any other thread, or a lane of goroutines
	MergedThreads              // many short threads of one process
	MergedProcesses            // many short processes
	GPUStream                  // a queue of kernels and copies, whose time passes beside that of the threads
)

// SetMetadata records one attribute of the thread.
func (th *Thread) SetMetadata(key, value string) {
	if th.Metadata == nil {
		th.Metadata = map[string]string{}
	}
	th.Metadata[key] = value
}

type threadSet struct {
	byID     map[ThreadID]*Thread
	original int // 0 unless these stand for others

	mu       sync.Mutex // the first reader sorts
	list     []*Thread
	unsorted bool
}

// AddThread returns the thread with this id, adding it if it is new.
func (t *Trial) AddThread(id ThreadID) *Thread {
	set := &t.threads
	if th := set.byID[id]; th != nil {
		return th
	}
	if set.byID == nil {
		set.byID = map[ThreadID]*Thread{}
	}
	th := &Thread{ID: id, slot: len(set.list)}
	set.byID[id] = th
	set.list = append(set.list, th)
	set.unsorted = true
	return th
}

// Thread returns the thread with this id, or nil.
func (t *Trial) Thread(id ThreadID) *Thread { return t.threads.byID[id] }

// Threads returns the threads in order of id. The slice aliases the trial.
func (t *Trial) Threads() []*Thread {
	set := &t.threads
	set.mu.Lock()
	defer set.mu.Unlock()
	if set.unsorted {
		slices.SortFunc(set.list, func(a, b *Thread) int { return a.ID.Compare(b.ID) })
		set.unsorted = false
	}
	return set.list
}

// OriginalThreads returns how many threads the run had. It differs from the
// number of Threads in a trial that summarises another, such as by its mean.
func (t *Trial) OriginalThreads() int { return cmp.Or(t.threads.original, len(t.threads.byID)) }

// SetOriginalThreads records that the trial's threads stand for n others.
func (t *Trial) SetOriginalThreads(n int) { t.threads.original = n }
