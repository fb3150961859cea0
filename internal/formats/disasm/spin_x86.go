package disasm

import (
	"slices"

	"golang.org/x/arch/x86/x86asm"
)

// registers has a bit for each general register.
type registers uint16

// An instruction is one that a waiting loop may hold. It writes no memory, except to take a lock.
type instruction struct {
	uses, writes  registers
	loads, pauses bool
	operand       x86asm.Mem // of a load
	compares      bool
	counts        bool  // it adds, or the like
	next          []int // the backward way comes first, since that is how a loop closes
}

// disassemble gives the zero instruction for what it cannot read. x86asm panics on some that are cut short.
func disassemble(code []byte, at int) (op x86asm.Inst) {
	const longest = 16
	if at >= 0 && at+longest <= len(code) {
		op, _ = x86asm.Decode(code[at:], 64)
	}
	return op
}

// decode returns nil for any other instruction.
func decode(code []byte, at int) *instruction {
	op := disassemble(code, at)
	end, first, second := at+op.Len, op.Args[0], op.Args[1]
	in := &instruction{next: []int{end}}
	in.operand, in.loads = memoryOf(op, end)
	if isJump(op) {
		target := end + int(first.(x86asm.Rel))
		if in.next = []int{min(target, end), max(target, end)}; op.Op == x86asm.JMP {
			in.next = []int{target}
		}
		return in
	}
	switch op.Op {
	case x86asm.NOP, x86asm.LFENCE, x86asm.MFENCE, x86asm.PAUSE:
		in.loads, in.pauses = false, op.Op == x86asm.PAUSE
		return in
	case x86asm.CMP, x86asm.TEST, x86asm.BT:
		in.uses, in.compares = registersIn(first)|registersIn(second), true
		return in
	case x86asm.CMPXCHG:
		in.uses, in.writes, in.compares = registersIn(first), registersIn(x86asm.RAX), true
		return in
	case x86asm.XCHG:
		if isMemory(first) {
			first, second = second, first
		}
		in.uses = registersIn(second)
		if !in.loads && first != second { // with itself, it is padding
			return nil
		}
	case x86asm.MOV, x86asm.MOVZX, x86asm.MOVSX, x86asm.MOVSXD, x86asm.LEA, x86asm.SETE, x86asm.SETNE:
		in.uses, in.loads, in.counts = registersIn(second), in.loads && op.Op != x86asm.LEA, op.Op == x86asm.LEA
	case x86asm.ADD, x86asm.SUB, x86asm.INC, x86asm.DEC, x86asm.AND, x86asm.OR, x86asm.XOR, x86asm.SHL, x86asm.SHR, x86asm.SAR:
		if op.Op == x86asm.OR && second == x86asm.Imm(0) { // a fence
			in.loads = false
			return in
		}
		if op.Op != x86asm.XOR || first != second {
			in.compares = op.Op == x86asm.AND && isConstant(second) && isJump(disassemble(code, end))
			in.uses, in.counts = registersIn(first)|registersIn(second), op.Op != x86asm.AND || !isConstant(second) // a mask counts nothing
		}
	default:
		return nil
	}
	if isMemory(first) {
		return nil
	}
	if op.Op != x86asm.XCHG || in.loads {
		in.writes = registersIn(first)
	}
	return in
}

// memoryOf returns an instruction's operand in memory. It takes the instruction's end, from which a global is addressed.
func memoryOf(op x86asm.Inst, end int) (memory x86asm.Mem, ok bool) {
	if i := slices.IndexFunc(op.Args[:], isMemory); i >= 0 {
		memory, ok = op.Args[i].(x86asm.Mem)
	}
	if memory.Base == x86asm.RIP {
		memory.Disp = int64(int32(memory.Disp)) + int64(end)
	}
	return memory, ok
}

func isMemory(arg x86asm.Arg) bool {
	_, is := arg.(x86asm.Mem)
	return is
}

func isJump(op x86asm.Inst) bool {
	_, is := op.Args[0].(x86asm.Rel)
	return is && op.Op != x86asm.CALL && op.Op != x86asm.LOOP
}

func isConstant(arg x86asm.Arg) bool {
	_, is := arg.(x86asm.Imm)
	return is
}

// registersIn returns an operand's register, or those of its address.
func registersIn(arg x86asm.Arg) registers {
	if memory, ok := arg.(x86asm.Mem); ok {
		return registersIn(memory.Base) | registersIn(memory.Index)
	}
	switch r, _ := arg.(x86asm.Reg); {
	case r >= x86asm.AX && r <= x86asm.R15:
		return 1 << ((r - x86asm.AX) % 16)
	case r >= x86asm.AH && r <= x86asm.R15B:
		return 1 << (r - x86asm.AH)
	case r >= x86asm.AL && r <= x86asm.BL:
		return 1 << (r - x86asm.AL)
	}
	return 0
}

// followsPause finds most samples of any loop that pauses. The same two bytes may be an operand and a nop.
func followsPause(code []byte, at int) bool {
	if at < 3 || code[at-2] != 0xf3 || code[at-1] != 0x90 {
		return false
	}
	before := disassemble(code, at-3)
	return before.Len != 2 || before.Args[1] == nil
}
