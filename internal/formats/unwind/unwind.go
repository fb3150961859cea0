// Package unwind finds a thread's callers from the registers and the copy of its stack that
// the kernel puts into a sample, by the tables in each module's .eh_frame.
package unwind

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

	"github.com/go-delve/delve/pkg/dwarf/frame"
	"github.com/go-delve/delve/pkg/dwarf/leb128"

	"github.com/stint/stint/internal/formats/symbols"
)

// A Table is a module's .eh_frame. The zero Table has no recipes.
type Table struct{ frames frame.FrameDescriptionEntries }

// ReadTable returns as much as it can read. It may panic on a damaged file; see [symbols.Guard].
func ReadTable(file *elf.File) (Table, error) {
	section := file.Section(".eh_frame")
	if section == nil {
		return Table{}, nil
	}
	data, err := section.Data()
	if err != nil {
		return Table{}, err
	}
	frames, err := frame.Parse(data, file.ByteOrder, 0, 8, section.Addr)
	return Table{frames.Append(nil)}, err // which sorts them
}

// A Recipe tells how to get from one instruction to its function's caller.
type Recipe struct {
	Function uint64 // where that function starts
	rules    *frame.FrameContext
}

// Recipe returns nil where the table has none. It is slow enough to be worth keeping.
func (t Table) Recipe(address uint64) (r *Recipe) {
	_ = symbols.Guard(func() error { // without a recipe, the stack counts as cut
		entry, err := t.frames.FDEForPC(address)
		if err != nil {
			return err
		}
		rules, err := entry.EstablishFrame(address)
		if err == nil {
			r = &Recipe{entry.Begin(), rules}
		}
		return err
	})
	return r
}

// A State is a thread as the kernel found it, or one of its callers.
type State struct {
	*Machine
	Registers  [ProgramCounter + 1]uint64 // by DWARF's numbers
	Stack      []byte
	StackStart uint64
}

// Load returns the word at an address, if that is within the copy of the stack.
func (s *State) Load(address uint64) (uint64, bool) {
	if offset := address - s.StackStart; offset < uint64(len(s.Stack)) && offset+8 <= uint64(len(s.Stack)) {
		return binary.LittleEndian.Uint64(s.Stack[offset:]), true
	}
	return 0, false
}

// Step moves to the caller. The outermost frame's is at address 0.
func (s *State) Step(r *Recipe) bool {
	cfa, ok := s.evaluate(r.rules.CFA)
	if !ok || r.rules.RetAddrReg >= ProgramCounter {
		return false
	}
	callers := s.Registers
	for number, rule := range r.rules.Regs {
		var value uint64
		switch rule.Rule {
		case frame.RuleOffset:
			value, ok = s.Load(cfa + uint64(rule.Offset))
		case frame.RuleExpression:
			value, _ = s.evaluate(rule)
			value, ok = s.Load(value)
		case frame.RuleRegister:
			value, ok = s.evaluate(rule)
		case frame.RuleUndefined: // which the parser also says of a register that was restored
			if ok = true; number != r.rules.RetAddrReg || s.LinkRegister != 0 && s.Registers[s.StackPointer] == s.StackStart {
				continue
			}
		default:
			continue
		}
		if ok && number < ProgramCounter {
			callers[number] = value
		} else if number == r.rules.RetAddrReg {
			return false
		}
	}
	callers[s.StackPointer], callers[ProgramCounter] = cfa, callers[r.rules.RetAddrReg]&addressBits
	moved := callers != s.Registers
	s.Registers = callers
	return moved
}

// evaluate knows the expressions of a function that realigns its stack: a register plus an offset, and what is stored there.
func (s *State) evaluate(rule frame.DWRule) (uint64, bool) {
	const opDeref, opFirstRegister = 0x06, 0x70
	if rule.Rule != frame.RuleExpression {
		return s.Registers[min(rule.Reg, ProgramCounter)] + uint64(rule.Offset), rule.Reg < ProgramCounter
	}
	code := bytes.NewBuffer(rule.Expression)
	op, _ := code.ReadByte()
	if op-opFirstRegister >= ProgramCounter {
		return 0, false
	}
	offset, _ := leb128.DecodeSigned(code)
	value := s.Registers[op-opFirstRegister] + uint64(offset)
	if bytes.Equal(code.Bytes(), []byte{opDeref}) {
		return s.Load(value)
	}
	// An entry of x86-64's procedure linkage table has pushed a word from its 11th byte on.
	if bytes.Equal(code.Bytes(), []byte{0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22}) {
		return value + 8*(s.Registers[ProgramCounter]&15/11), true
	}
	return value, code.Len() == 0
}

// StepByFramePointer is Step for code without a table. It fails unless the register points up the stack.
func (s *State) StepByFramePointer() bool {
	const record = 16 // the caller's frame pointer, and the return address
	at := s.Registers[s.FramePointer]
	saved, hasSaved := s.Load(at)
	caller, hasCaller := s.Load(at + 8)
	if !hasSaved || !hasCaller || at < s.Registers[s.StackPointer] {
		return false
	}
	s.Registers[s.FramePointer], s.Registers[s.StackPointer], s.Registers[ProgramCounter] = saved, at+record, caller&addressBits
	return true
}

// addressBits are those of a return address that hold no signature.
const addressBits = 1<<48 - 1
