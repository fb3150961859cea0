package perfsample

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/frame"
	"github.com/go-delve/delve/pkg/dwarf/leb128"

	"github.com/stint/stint/internal/formats/symbols"
	"github.com/stint/stint/internal/record/ledger"
)

// A sample is a thread as the kernel found it.
type sample struct {
	registers  [programCounter + 1]uint64
	stack      []byte
	stackStart uint64
	chain      []uint64 // the program counter, and the return addresses that frame pointers lead to
}

// longestChain is where the kernel stops following frame pointers, unless told otherwise.
const longestChain = 127

func (s *sample) load(address uint64) (uint64, bool) {
	if offset := address - s.stackStart; offset < uint64(len(s.stack)) && offset+8 <= uint64(len(s.stack)) {
		return binary.NativeEndian.Uint64(s.stack[offset:]), true
	}
	return 0, false
}

// unwind goes by frame pointers in Go's code, which always has them, and by .eh_frame elsewhere.
func (space addressSpace) unwind(s *sample) (sites []ledger.Site, whole bool) {
	for pc := s.registers[programCounter]; len(sites) < ledger.MaxDepth; pc = s.registers[programCounter] - 1 {
		site, t := space.locate(pc)
		if t == nil {
			break
		}
		size, isGo := t.goSizes.at(site.Address)
		if isGo && len(sites) == 0 {
			return space.follow([]ledger.Site{site}, space.goCallers(s, size)), len(s.chain) < longestChain
		}
		if i := slices.Index(s.chain, pc+1); isGo && i >= 0 { // Go has called C, which kept the chain
			return space.follow(sites, s.chain[i:]), len(s.chain) < longestChain
		}
		r := t.recipe(site.Address)
		if r == nil {
			return append(sites, site), false
		}
		site.Into = uint32(site.Address - r.function)
		sites = append(sites, site)
		if !s.step(r) {
			break
		}
		if s.registers[programCounter] == 0 {
			return sites, true
		}
	}
	return sites, false
}

// goCallers adds the caller that frame pointers skip when a function has no frame, or none yet.
func (space addressSpace) goCallers(s *sample, frameSize uint64) []uint64 {
	caller, _ := s.load(s.stackStart + frameSize)
	if linkRegister != 0 {
		if caller = s.registers[linkRegister]; frameSize > 0 {
			caller, _ = s.load(s.stackStart)
		}
	}
	callers := s.chain[min(1, len(s.chain)):]
	if _, t := space.locate(caller); t != nil && (len(callers) == 0 || callers[0] != caller) {
		return append([]uint64{caller}, callers...)
	}
	return callers
}

func (space addressSpace) follow(sites []ledger.Site, returnAddresses []uint64) []ledger.Site {
	for _, address := range returnAddresses {
		site, t := space.locate(address - 1)
		if t == nil {
			break // the runtime's own stacks end in whatever the register held
		}
		sites = append(sites, site)
	}
	return sites
}

// A recipe tells how to get from one instruction to its function's caller.
type recipe struct {
	function uint64
	*frame.FrameContext
}

func (t *tables) recipe(address uint64) *recipe {
	r, known := t.recipes[address]
	if !known {
		_ = symbols.Guard(func() error { // without a recipe, the stack counts as cut
			entry, err := t.frames.FDEForPC(address)
			if err != nil {
				return err
			}
			rules, err := entry.EstablishFrame(address)
			if err == nil {
				r = &recipe{entry.Begin(), rules}
			}
			return err
		})
		t.recipes[address] = r
	}
	return r
}

// step moves to the caller. The outermost frame's is at address 0.
func (s *sample) step(r *recipe) bool {
	cfa, ok := s.evaluate(r.CFA)
	if !ok || r.RetAddrReg >= programCounter {
		return false
	}
	callers := s.registers
	for number, rule := range r.Regs {
		var value uint64
		switch rule.Rule {
		case frame.RuleOffset:
			value, ok = s.load(cfa + uint64(rule.Offset))
		case frame.RuleExpression:
			value, _ = s.evaluate(rule)
			value, ok = s.load(value)
		case frame.RuleRegister:
			value, ok = s.evaluate(rule)
		case frame.RuleUndefined: // which the parser also says of a register that was restored
			if ok = true; number != r.RetAddrReg || linkRegister != 0 && s.registers[stackPointer] == s.stackStart {
				continue
			}
		default:
			continue
		}
		if ok && number < programCounter {
			callers[number] = value
		} else if number == r.RetAddrReg {
			return false
		}
	}
	const addressBits = 1<<48 - 1 // the others may hold a signature
	callers[stackPointer], callers[programCounter] = cfa, callers[r.RetAddrReg]&addressBits
	moved := callers != s.registers
	s.registers = callers
	return moved
}

// evaluate knows the expressions of a function that realigns its stack: a register plus an offset, and what is stored there.
func (s *sample) evaluate(rule frame.DWRule) (uint64, bool) {
	const opDeref, opFirstRegister = 0x06, 0x70
	if rule.Rule != frame.RuleExpression {
		return s.registers[min(rule.Reg, programCounter)] + uint64(rule.Offset), rule.Reg < programCounter
	}
	code := bytes.NewBuffer(rule.Expression)
	op, _ := code.ReadByte()
	if op-opFirstRegister >= programCounter {
		return 0, false
	}
	offset, _ := leb128.DecodeSigned(code)
	value := s.registers[op-opFirstRegister] + uint64(offset)
	if bytes.Equal(code.Bytes(), []byte{opDeref}) {
		return s.load(value)
	}
	return value, code.Len() == 0
}
