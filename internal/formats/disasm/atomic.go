package disasm

import (
	"debug/elf"
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// FollowsAtomic reports whether the instruction before an offset is an atomic update, or fetches the value for one.
// A sample lands just after the instruction that took the time. Only x86-64 is known.
func FollowsAtomic(machine elf.Machine, code []byte, at int) bool {
	const (
		lock    = 0xf0
		near    = 32 // bytes from the fetch to the update
		runUp   = 96 // decoding that begins inside an instruction finds its step within a few
		longest = 15
	)
	if machine != elf.EM_X86_64 || at <= 0 || at > len(code) || !slices.Contains(code[max(at-longest, 0):min(at+near, len(code))], lock) {
		return false
	}
	var before x86asm.Inst
	next := max(at-runUp, 0)
	for next < at {
		before, next = step(code, next)
	}
	operand, ok := memoryOf(before, next)
	if next != at || !ok || operand.Base == x86asm.RSP { // an update of the stack is a fence
		return false
	}
	for op := before; !isLocked(op); {
		if op, next = step(code, next); next > at+near || isJump(op) || op.Op == x86asm.CALL || op.Op == x86asm.RET {
			return false
		}
		if updated, _ := memoryOf(op, next); isLocked(op) {
			return op.Op == x86asm.CMPXCHG && updated == operand
		}
	}
	return true
}

func isLocked(op x86asm.Inst) bool {
	return slices.ContainsFunc(op.Prefix[:], func(p x86asm.Prefix) bool { return p&^x86asm.PrefixImplicit == x86asm.PrefixLOCK })
}

// step gives the zero instruction for those of AVX, most of which x86asm does not know, and for what is none.
func step(code []byte, at int) (op x86asm.Inst, next int) {
	if length := avxLength(code, at); length > 0 {
		return op, at + length
	}
	op = disassemble(code, at)
	return op, at + max(op.Len, 1)
}

// avxLength is 0 for an instruction without a VEX or EVEX prefix.
func avxLength(code []byte, at int) int {
	const load, zeroUpper = 0x8b, 0x77
	var rest [24]byte
	copy(rest[:], code[min(at, len(code)):])
	var prefix int
	var table byte // of opcodes
	switch rest[0] {
	case 0xc5:
		prefix, table = 2, 1
	case 0xc4:
		prefix, table = 3, rest[1]&0x1f
	case 0x62:
		prefix, table = 4, rest[1]&7
	default:
		return 0
	}
	opcode := rest[prefix]
	if table == 1 && opcode == zeroUpper {
		return prefix + 1
	}
	rest[prefix] = load // whose operands are written in the same way
	length := prefix + disassemble(rest[:], prefix).Len
	if table == 3 || table == 1 && slices.Contains([]byte{0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6}, opcode) {
		length++ // a constant
	}
	return length
}
