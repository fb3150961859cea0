package stint

import (
	"sync"
	"sync/atomic"

	"github.com/stint/stint/internal/counters"
	"github.com/stint/stint/internal/goroutine"
	"github.com/stint/stint/internal/ledger"
)

// A seat is the lane that a goroutine records into.
//
// Go has no hook for a goroutine's end, so a seat is borrowed when the outermost
// timer starts and given back when it stops, and memory follows the goroutines
// that are inside timers. That takes a lock, which is too slow for a hot loop.
// So the first few goroutines, and any that borrows again and again, keep their
// seats. A kept seat passes to whichever goroutine the runtime next puts in the
// ended one's place.
type seat struct {
	owner atomic.Uint64 // the holder's number, or 0
	tree  ledger.Lane
	kept  bool
	pin   *counters.Pin // while the holder's counters are read

	holder goroutine.ID // guarded by the holder's bench
	_      [cacheLine]byte
}

const (
	keptSeats      = 256
	borrowsToKeep  = 1024
	benchBits      = 4
	recentSeatBits = 14
)

// recent finds a goroutine's seat without a lock. A slot is only a guess, since goroutines share them.
var recent [1 << recentSeatBits]atomic.Pointer[seat]

// numberOffset is goroutine.Locate's result, where assembly can reach it.
var numberOffset uintptr

// A bench holds some of the seats, so that goroutines seldom meet at one lock.
type bench struct {
	sync.Mutex
	taken   map[uint64]*seat // by the holder's Seat
	free    []*seat
	borrows [16]struct{ number, count uint64 }
}

var (
	benches   [1 << benchBits]bench
	seatCount atomic.Int64
)

func benchOf(id goroutine.ID) *bench { return &benches[id.Seat()*0x9e3779b97f4a7c15>>(64-benchBits)] }

func recentSeat(number uint64) *seat {
	if s := recent[number%uint64(len(recent))].Load(); s != nil && s.owner.Load() == number {
		return s
	}
	return nil
}

// findSeat returns the seat that the goroutine has or inherits, or nil.
func findSeat(id goroutine.ID) *seat {
	if s := recentSeat(id.Number); s != nil {
		return s
	}
	b := benchOf(id)
	b.Lock()
	defer b.Unlock()
	s := b.taken[id.Seat()]
	if s != nil {
		if s.holder != id {
			s.tidy()
		}
		s.assign(id)
	}
	return s
}

// takeSeat returns the calling goroutine's seat, which it must then leave.
func takeSeat() *seat {
	id := goroutine.Current()
	s := findSeat(id)
	if s != nil {
		return s
	}
	b := benchOf(id)
	if id.Number == goroutine.Main {
		s = &self().mainSeat
	} else {
		s = freeSeat(b, id)
	}
	b.Lock()
	defer b.Unlock()
	if b.taken == nil {
		b.taken = map[uint64]*seat{}
	}
	b.taken[id.Seat()] = s
	s.kept = s.kept || b.countBorrow(id) >= borrowsToKeep && id.HasSuccessors()
	s.assign(id)
	return s
}

// ownSeat is takeSeat, tried the quick way first.
func ownSeat() *seat {
	number, _ := goroutine.Probe()
	if s := recentSeat(number); s != nil {
		return s
	}
	return takeSeat()
}

func freeSeat(own *bench, id goroutine.ID) *seat {
	s := own.takeFree()
	for i := 0; s == nil && i < len(benches); i++ {
		s = benches[i].takeFree()
	}
	if s == nil {
		s = &seat{kept: seatCount.Add(1) <= keptSeats && id.HasSuccessors()}
		checkRoom(self().ledger.Open(&s.tree))
	}
	return s
}

func (b *bench) takeFree() *seat {
	b.Lock()
	defer b.Unlock()
	return pop(&b.free)
}

func (b *bench) countBorrow(id goroutine.ID) uint64 {
	tally := &b.borrows[id.Number%uint64(len(b.borrows))]
	if tally.number != id.Number {
		tally.number, tally.count = id.Number, 0
	}
	tally.count++
	return tally.count
}

func (s *seat) assign(id goroutine.ID) {
	s.holder = id
	s.owner.Store(id.Number)
	recent[id.Number%uint64(len(recent))].Store(s)
}

// leave ends each use of a seat.
func (s *seat) leave() {
	done := !s.kept && s.tree.Idle()
	s.handOver()
	if done {
		s.giveBack()
	}
}

func (s *seat) giveBack() {
	b := benchOf(s.holder)
	b.Lock()
	defer b.Unlock()
	s.owner.Store(0)
	delete(b.taken, s.holder.Seat())
	b.free = append(b.free, s)
}

// tidy stops the timers that an ended goroutine left open. When it ended is
// unknown, so they stop at the last moment that it was seen at work.
func (s *seat) tidy() {
	s.takeOver()
	if s.pin != nil {
		s.pin.Abandon()
		s.pin = nil
	}
	if !s.tree.Idle() {
		abandoned.about(registry.timer(s.tree.StopAll(s.tree.LastStart())))
	}
}

func tidyEndedSeats() {
	for i := range benches {
		b := &benches[i]
		b.Lock()
		for _, s := range b.taken {
			if s.holder.Ended() {
				s.tidy()
			}
		}
		b.Unlock()
	}
}
