// Package disasm tells from machine code what a sampled instruction does with other threads: it may spin, or update atomically.
package disasm

import (
	"debug/elf"
	"encoding/binary"
)

// Reach is how many bytes on either side of an instruction are worth passing.
const Reach = 256

// Spins reports whether the instruction at an offset in some code is in a loop that only waits for another thread.
func Spins(machine elf.Machine, code []byte, at int) bool {
	switch {
	case at < 0 || at >= len(code):
		return false
	case machine == elf.EM_X86_64:
		s := search{code: code, start: at, steps: 1024, onPath: map[int]bool{}}
		return followsPause(code, at) || s.from(at)
	case machine == elf.EM_AARCH64:
		return isArmHint(code, at) || isArmHint(code, at-4)
	}
	return false
}

// isArmHint knows yield, wfe and isb, in which a waiting loop spends its time.
func isArmHint(code []byte, at int) bool {
	if at < 0 || at+4 > len(code) {
		return false
	}
	word := binary.LittleEndian.Uint32(code[at:])
	return word == 0xd503203f || word == 0xd503205f || word == 0xd5033fdf
}
