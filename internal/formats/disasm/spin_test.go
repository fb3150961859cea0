package disasm

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"strings"
	"testing"
)

// The bytes are GNU as's, with a space between instructions.
func TestOnlyLoopsThatWaitAreFound(t *testing.T) {
	for _, c := range []struct {
		what, loop string
		waits      bool
	}{
		{"load a flag and test it", "8b07 85c0 74fa", true},
		{"compare a global", "833d0010000000 74f7", true},
		{"exchange until free", "b801000000 8707 85c0 75f5", true},
		{"compare and swap", "31c0 f00fb117 75f8", true},
		{"unrolled, with fences", "f048830c2400 8b5740 3917 7f0d f048830c2400 8b4740 3907 7ee6", true},
		{"pause and count", "f390 83e801 75f9", true},
		{"test at the top", "0fb607 84c0 7504 f390 ebf5", true},
		{"add up flags until all are set", "4889f8 31c9 0fbe10 4883c001 01d1 4839f0 75f2 4139c8 7fe8", true},
		{"add up an array so many times", "4889f8 31c9 0fbe10 4883c001 01d1 4839f0 75f2 4183e801 75e7", false},
		{"load a pointer and its flag, as without optimising", "488b45f8 8b00 85c0 74f6", true},
		{"probe a hash table, and wrap around", "8b1487 85d2 740d 4883c001 4839f0 75f0 31c0 ebec", false},
		{"go round only if one character is two", "0fb607 3c41 7504 3c42 74f5", false},
		{"go round only if a constant is another", "803f00 740a ba01000000 85d2 74f2", false},
		{"follow a list", "488b00 4885c0 75f8", false},
		{"follow a list by a copy", "488b10 4889d0 4885c0 75f5", false},
		{"follow indices", "48630487 85c0 79f8", false},
		{"search an array", "4883c704 3937 75f8", false},
		{"count in memory", "830701 3937 75f9", false},
		{"add up a volatile", "8b07 01c2 39f2 7cf8", false},
		{"count in a register", "83e801 75fb", false},
		{"never end", "ebfe", false},
		{"call in between", "e800000000 8b07 85c0 74f5", false},
		{"no loop", "8b07 85c0 7400", false},
		{"an operand and a nop that look like pause", "89f3 90 83e801 75fb", false},
	} {
		loop, err := hex.DecodeString(strings.ReplaceAll(c.loop, " ", ""))
		if err != nil {
			t.Fatal(err)
		}
		returns := bytes.Repeat([]byte{0xc3}, 32)
		code, at := bytes.Join([][]byte{returns, loop, returns}, nil), len(returns)
		for instruction := range strings.FieldsSeq(c.loop) {
			if got := Spins(elf.EM_X86_64, code, at); got != c.waits {
				t.Errorf("%s: %s gives %t", c.what, instruction, got)
			}
			at += len(instruction) / 2
		}
	}
}

func TestArmIsKnownByItsHints(t *testing.T) {
	code, _ := hex.DecodeString("3f2003d5" + "010040b9" + "c1ffff34") // yield; ldr; cbz
	if !Spins(elf.EM_AARCH64, code, 0) || !Spins(elf.EM_AARCH64, code, 4) || Spins(elf.EM_AARCH64, code, 8) {
		t.Error("want the hint and the instruction after it")
	}
}

func FuzzAnyCode(f *testing.F) {
	f.Add([]byte("\x8b\x07\x85\xc0\x74\xfa\xf0\x66\x2e\x48\x0f\xb1\x84\x24\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"), 0)
	f.Fuzz(func(_ *testing.T, code []byte, at int) {
		Spins(elf.EM_X86_64, code, at)
		Spins(elf.EM_AARCH64, code, at)
		FollowsAtomic(elf.EM_X86_64, code, at)
	})
}
