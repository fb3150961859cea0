package stint

import (
	"sync"
	"sync/atomic"

	"github.com/stint/stint/internal/record/counters"
	"github.com/stint/stint/internal/record/goroutine"
	"github.com/stint/stint/internal/record/ledger"
)

// A slot is the lane that a goroutine records into.
//
// Go has no hook for a goroutine's end, so a slot is borrowed when the outermost
// timer starts and given back when it stops, and memory follows the goroutines
// that are inside timers. That takes a lock, which is too slow for a hot loop.
// So the first few goroutines, and any that borrows again and again, keep their
// slots. A kept slot passes to whichever goroutine the runtime next puts in the
// ended one's place.
type slot struct {
	owner atomic.Uint64 // the holder's number, or 0
	tree  ledger.Lane
	kept  bool
	pin   *counters.Pin // while the holder's counters are read

	holder goroutine.ID // guarded by the holder's shard
	_      [cacheLine]byte
}

const (
	keptSlots      = 256
	borrowsToKeep  = 1024
	shardBits      = 4
	recentSlotBits = 14
)

// recent finds a goroutine's slot without a lock. An entry is only a guess, since goroutines share them.
var recent [1 << recentSlotBits]atomic.Pointer[slot]

// numberOffset is goroutine.Locate's result, where assembly can reach it.
var numberOffset uintptr

// A shard holds some of the slots, so that goroutines seldom meet at one lock.
type shard struct {
	sync.Mutex
	taken   map[uint64]*slot // by the holder's Slot
	free    []*slot
	borrows [16]struct{ number, count uint64 }
}

var (
	shards    [1 << shardBits]shard
	slotCount atomic.Int64
)

func shardOf(id goroutine.ID) *shard { return &shards[id.Slot()*0x9e3779b97f4a7c15>>(64-shardBits)] }

func recentSlot(number uint64) *slot {
	if s := recent[number%uint64(len(recent))].Load(); s != nil && s.owner.Load() == number {
		return s
	}
	return nil
}

// findSlot returns the slot that the goroutine has or inherits, or nil.
func findSlot(id goroutine.ID) *slot {
	if s := recentSlot(id.Number); s != nil {
		return s
	}
	b := shardOf(id)
	b.Lock()
	defer b.Unlock()
	s := b.taken[id.Slot()]
	if s != nil {
		if s.holder != id {
			s.tidy()
		}
		s.assign(id)
	}
	return s
}

// takeSlot returns the calling goroutine's slot, which it must then leave.
func takeSlot() *slot {
	id := goroutine.Current()
	s := findSlot(id)
	if s != nil {
		return s
	}
	b := shardOf(id)
	if id.Number == goroutine.Main {
		s = &self().mainSlot
	} else {
		s = freeSlot(b, id)
	}
	b.Lock()
	defer b.Unlock()
	if b.taken == nil {
		b.taken = map[uint64]*slot{}
	}
	b.taken[id.Slot()] = s
	s.kept = s.kept || b.countBorrow(id) >= borrowsToKeep && id.HasSuccessors()
	s.assign(id)
	return s
}

// ownSlot is takeSlot, tried the quick way first.
func ownSlot() *slot {
	number, _ := goroutine.Probe()
	if s := recentSlot(number); s != nil {
		return s
	}
	return takeSlot()
}

func freeSlot(own *shard, id goroutine.ID) *slot {
	s := own.takeFree()
	for i := 0; s == nil && i < len(shards); i++ {
		s = shards[i].takeFree()
	}
	if s == nil {
		s = &slot{kept: slotCount.Add(1) <= keptSlots && id.HasSuccessors()}
		checkRoom(self().ledger.Open(&s.tree))
	}
	return s
}

func (b *shard) takeFree() *slot {
	b.Lock()
	defer b.Unlock()
	return pop(&b.free)
}

func (b *shard) countBorrow(id goroutine.ID) uint64 {
	tally := &b.borrows[id.Number%uint64(len(b.borrows))]
	if tally.number != id.Number {
		tally.number, tally.count = id.Number, 0
	}
	tally.count++
	return tally.count
}

func (s *slot) assign(id goroutine.ID) {
	s.holder = id
	s.owner.Store(id.Number)
	recent[id.Number%uint64(len(recent))].Store(s)
}

// leave ends each use of a slot.
func (s *slot) leave() {
	done := !s.kept && s.tree.Idle()
	s.handOver()
	if done {
		s.giveBack()
	}
}

func (s *slot) giveBack() {
	b := shardOf(s.holder)
	b.Lock()
	defer b.Unlock()
	s.owner.Store(0)
	delete(b.taken, s.holder.Slot())
	b.free = append(b.free, s)
}

// tidy stops the timers that an ended goroutine left open. When it ended is
// unknown, so they stop at the last moment that it was seen at work.
func (s *slot) tidy() {
	s.takeOver()
	if s.pin != nil {
		s.pin.Abandon()
		s.pin = nil
	}
	if !s.tree.Idle() {
		abandoned.about(registry.timer(s.tree.StopAll(s.tree.LastStart())))
	}
}

func tidyEndedSlots() {
	for i := range shards {
		b := &shards[i]
		b.Lock()
		for _, s := range b.taken {
			if s.holder.Ended() {
				s.tidy()
			}
		}
		b.Unlock()
	}
}
