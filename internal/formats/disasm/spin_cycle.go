package disasm

import (
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// A search follows the branches from an instruction, for a way back to it on which a thread would only wait.
type search struct {
	code   []byte
	steps  int // that are left
	start  int
	path   []*instruction
	onPath map[int]bool
}

func (s *search) from(at int) bool {
	if s.onPath[at] {
		return at == s.start && waits(s.path)
	}
	in := decode(s.code, at)
	if s.steps--; in == nil || s.steps < 0 {
		return false
	}
	s.path, s.onPath[at] = append(s.path, in), true
	for _, next := range in.next {
		if s.from(next) {
			return true
		}
	}
	s.path, s.onPath[at] = s.path[:len(s.path)-1], false
	return false
}

// waits is true of a loop that pauses, or that tests memory and carries nothing from round to round: only another thread can end it.
// Ordinary code has such ways round too, which no input takes. So the loop must also be as plain as those that people write.
func waits(loop []*instruction) bool {
	if slices.ContainsFunc(loop, func(in *instruction) bool { return in.pauses }) {
		return true
	}
	r := roundOf(loop)
	if r.counts { // it adds up flags; a search of a hash table that wraps around would test each entry
		return r.carried == 0 && r.memoryTests == 1 && r.sumTests == 1
	}
	const flagAndPointer = 2
	return r.carried == 0 && r.memoryTests > 0 && r.memoryTests <= r.loads && r.otherTests == 0 && len(r.operands) <= flagAndPointer
}

// A round is what a loop does once it has settled.
type round struct {
	carried, loaded, summed           registers // whose values stem from before the loop, from memory, and from a sum of the latter
	counts                            bool
	loads                             int
	memoryTests, sumTests, otherTests int
	operands                          map[x86asm.Mem]bool
}

func roundOf(loop []*instruction) (r round) {
	for _, in := range loop {
		r.carried |= in.writes
	}
	for range 3 { // a value may be kept for one round, to be compared with the next
		r = round{carried: r.carried, loaded: r.loaded, summed: r.summed, operands: map[x86asm.Mem]bool{}}
		for _, in := range loop {
			r.add(in)
		}
	}
	return r
}

func (r *round) add(in *instruction) {
	fromMemory, fromSum := in.loads || in.uses&r.loaded != 0, !in.loads && in.uses&r.summed != 0
	if r.counts = r.counts || in.counts; in.loads {
		r.loads, r.operands[in.operand] = r.loads+1, true
	}
	switch {
	case !in.compares:
	case fromSum:
		r.memoryTests, r.sumTests = r.memoryTests+1, r.sumTests+1
	case fromMemory:
		r.memoryTests++
	default:
		r.otherTests++
	}
	r.carried.assign(in, in.uses&r.carried != 0)
	r.summed.assign(in, fromSum || in.counts && fromMemory)
	r.loaded.assign(in, fromMemory)
}

// assign puts what an instruction writes into the set, or takes it out.
func (set *registers) assign(in *instruction, belongs bool) {
	if *set &^= in.writes; belongs {
		*set |= in.writes
	}
}
