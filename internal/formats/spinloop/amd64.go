package spinloop

import "encoding/binary"

// effects is what some instructions do together.
type effects struct {
	reads, pauses, counts bool
	written, addresses    uint16 // a bit for each register
}

// waits is true of a loop that pauses, or that reads the same memory again and again and keeps nothing.
func (e effects) waits() bool {
	return e.pauses || e.reads && !e.counts && e.written&e.addresses == 0
}

// A search follows the branches from an instruction, for a way back to it.
type search struct {
	code         []byte
	start, steps int
}

func (s *search) from(at int, e effects) bool {
	for ; s.steps > 0; s.steps-- {
		in, known := decode(s.code, at, &e)
		if !known {
			return false
		}
		// A loop closes backward, so that way is tried first.
		next, other := at+in.length, at+in.length+in.jump
		if in.always || in.jump < 0 {
			next, other = other, next
		}
		if next == s.start || other == s.start && !in.always {
			return e.waits()
		}
		if in.jump != 0 && !in.always {
			if s.steps--; s.from(next, e) {
				return true
			}
			next = other
		}
		at = next
	}
	return false
}

// followsPause finds most samples of any loop that pauses. The same two bytes may be an operand and a nop.
func followsPause(code []byte, at int) bool {
	return at >= 3 && code[at-2] == 0xf3 && code[at-1] == 0x90 && code[at-3] > 0x3b && forms[int(code[at-3])].does == unknown
}

type action uint8

const (
	unknown action = iota
	compare
	load       // its register is written
	store      // its other operand is written, which must be a register
	exchange   // as in taking a lock
	arithmetic // with a constant; the register's place holds the operation
	count      // as store, but it depends on the old value
	nothing
)

type form struct {
	does     action
	constant int // bytes
}

// forms has the instructions with a ModRM byte that such a loop may hold. 0x0f comes before those from 0x100 on.
var forms = map[int]form{
	0x38: {compare, 0}, 0x39: {compare, 0}, 0x3a: {compare, 0}, 0x3b: {compare, 0}, 0x84: {compare, 0}, 0x85: {compare, 0},
	0x8a: {load, 0}, 0x8b: {load, 0}, 0x63: {load, 0}, 0x1b6: {load, 0}, 0x1b7: {load, 0}, 0x1be: {load, 0}, 0x1bf: {load, 0},
	0x88: {store, 0}, 0x89: {store, 0}, 0x86: {exchange, 0}, 0x87: {exchange, 0}, 0x1b0: {exchange, 0}, 0x1b1: {exchange, 0},
	0x80: {arithmetic, 1}, 0x81: {arithmetic, 4}, 0x83: {arithmetic, 1}, 0xf6: {compare, 1},
	0x01: {count, 0}, 0x29: {count, 0}, 0x31: {count, 0}, 0xff: {count, 0}, 0x11f: {nothing, 0}, 0x1ae: {nothing, 0},
}

type instruction struct {
	length, jump int // the jump is from its end
	always       bool
}

// decode adds an instruction's effects, or reports that it is none of a waiting loop's.
func decode(code []byte, at int, e *effects) (in instruction, known bool) {
	const longest = 16
	if at < 0 || at+longest > len(code) {
		return in, false
	}
	b, i, rex := code[at:at+longest], 0, 0
	if b[0] == 0xf3 && b[1] == 0x90 {
		e.pauses = true
		return instruction{length: 2}, true
	}
	for i < 3 && (b[i] == 0xf0 || b[i] == 0x66 || b[i] == 0x2e) {
		i++
	}
	if b[i]&0xf0 == 0x40 {
		rex, i = int(b[i]), i+1
	}
	op := int(b[i])
	if i++; op == 0x0f {
		op, i = 0x100+int(b[i]), i+1
	}
	switch {
	case op&^0xf == 0x70, op == 0xeb:
		return instruction{i + 1, int(int8(b[i])), op == 0xeb}, true
	case op&^0xf == 0x180, op == 0xe9:
		return instruction{i + 4, int(int32(binary.LittleEndian.Uint32(b[i:]))), op == 0xe9}, true
	case op == 0x90:
		return instruction{length: i}, true
	case op == 0xa8, op == 0x3c: // a test of al
		return instruction{length: i + 1}, true
	case op&^7 == 0xb8 && rex&8 == 0 && b[0] != 0x66: // a constant into a register
		e.written |= 1 << (op&7 | rex&1<<3)
		return instruction{length: i + 4}, true
	}
	f := forms[op]
	length, known := f.apply(op, rex, b[i:], e)
	return instruction{length: i + length + f.constant}, known && (f.constant < 4 || b[0] != 0x66)
}

// apply takes the bytes from ModRM on, and returns how many are the operands'.
func (f form) apply(op, rex int, b []byte, e *effects) (length int, known bool) {
	const and, or, cmp = 4, 1, 7
	field, inMemory := int(b[0]>>3&7), b[0]>>6 != 3
	register, other := uint16(1)<<(field|rex&4<<1), uint16(1)<<(int(b[0]&7)|rex&1<<3)
	length, addresses := address(rex, b)
	switch does := f.does; {
	case does == nothing:
		return length, op == 0x11f || !inMemory
	case does == unknown, op == 0xf6 && field != 0, op == 0xff && field > 1:
		return 0, false
	case does == compare, does == arithmetic && field == cmp:
	case does == load, does == exchange:
		e.written |= register
	case inMemory: // only a fence may write there
		return length, does == arithmetic && field == or && f.constant == 1 && b[length] == 0
	default:
		e.written |= other
		e.counts = e.counts || does == count && (op != 0x31 || register != other) || does == arithmetic && field != and
	}
	e.reads, e.addresses = e.reads || inMemory, e.addresses|addresses
	return length, true
}

// address returns the length of an operand, and the registers that it forms an address from.
func address(rex int, b []byte) (length int, registers uint16) {
	mode, base := b[0]>>6, int(b[0]&7)
	if length = 1 + [4]int{0, 1, 4, 0}[mode]; mode == 3 {
		return length, 0
	}
	if base == 4 {
		if index := int(b[1]>>3&7) | rex&2<<2; index != 4 {
			registers = 1 << index
		}
		length, base = length+1, int(b[1]&7)
	}
	if mode == 0 && base == 5 {
		return length + 4, registers
	}
	return length, registers | 1<<(base|rex&1<<3)
}
