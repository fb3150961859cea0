package perf

import (
	"encoding/binary"
	"math/bits"

	"github.com/stint/stint/internal/formats/unwind"
)

// A chain holds markers, which say whose addresses follow. All lie in the last page.
const (
	firstMarker                     = 1<<64 - 4095
	markerKernel, markerUser        = 1<<64 - 128, 1<<64 - 512
	markerDeferred                  = 1<<64 - 640 // the user's frames come in a later record
	modeOther                uint16 = 0           // a hypervisor or a guest
)

// readStack fills d.stack, leaf first, and returns the site of the leaf.
func (d *dataFile) readStack(a *attr, s *sample, mode uint16) site {
	process := d.history.imageAt(s.task.pid, s.time)
	locate := func(mode uint16, address uint64) *location {
		switch mode {
		case modeKernel:
			return d.namer.inKernel(d.history.kernel.find(address, s.time), address)
		case modeUser:
			return d.namer.inProgram(process.find(address, s.time), address)
		}
		return d.namer.nowhere()
	}
	leaf := locate(mode, s.ip)
	d.stack = append(d.stack[:0], leaf.region)
	copied := a.flags&flagNoUserChain != 0 && a.fields&sampleStackUser != 0 // by --call-graph dwarf
	if copied && !d.canUnwind(a) || a.flags&flagNoUserChain != 0 && a.branchFormat&branchCallStack != 0 {
		d.cutShort = true
		return d.namer.siteOf(leaf)
	}
	d.hasCallers = d.hasCallers || a.fields&sampleCallchain != 0
	context, innermost, first := mode, true, true
	for chain := s.chain; len(chain) > 0; chain = chain[8:] {
		switch address := binary.LittleEndian.Uint64(chain); {
		case address == markerDeferred:
			d.cutShort = true
			return d.namer.siteOf(leaf)
		case address >= firstMarker:
			context, innermost = modeOfMarker(address), true
		case first && context == mode: // the sample's own address, which is the more precise
			innermost, first = false, false
		case innermost:
			d.stack, innermost, first = append(d.stack, locate(context, address).region), false, false
		default: // a return address may be the start of the next function
			d.stack = append(d.stack, locate(context, address-1).region)
		}
	}
	if copied && len(s.registers) > 0 {
		if d.unwound++; !d.unwind(a, s, process, mode == modeUser) {
			d.unwoundInPart++
		}
	}
	return d.namer.siteOf(leaf)
}

func (d *dataFile) canUnwind(a *attr) bool {
	return d.machine != nil && a.userRegisters&d.machine.Mask() == d.machine.Mask()
}

// unwind appends the frames in a sample's copy of the stack, and reports whether it came to the outermost.
func (d *dataFile) unwind(a *attr, s *sample, process *image, hasLeaf bool) (whole bool) {
	const maxFrames = 1024
	state := unwind.State{Machine: d.machine, Stack: s.stack}
	for _, r := range d.machine.Preserved {
		state.Registers[r.DWARF] = binary.LittleEndian.Uint64(s.registers[8*bits.OnesCount64(a.userRegisters&(1<<r.Perf-1)):])
	}
	state.StackStart = state.Registers[state.StackPointer]
	address := state.Registers[unwind.ProgramCounter]
	for depth := range maxFrames {
		m := process.find(address, s.time)
		if m == nil {
			return false
		}
		at := d.namer.inProgram(m, address)
		if depth > 0 || !hasLeaf {
			d.stack = append(d.stack, at.region)
		}
		recipe := at.recipe()
		if recipe != nil && !state.Step(recipe) {
			return false
		} else if recipe == nil && !state.StepByFramePointer() {
			return depth > 0 && state.Registers[state.FramePointer] == 0
		}
		if address = state.Registers[unwind.ProgramCounter] - 1; address+1 == 0 {
			return true
		}
	}
	return false
}

// recipe returns nil for code that has no table, such as Go's or generated code.
func (at *location) recipe() *unwind.Recipe {
	if !at.sought && at.binary != nil {
		at.sought, at.found = true, at.binary.frames().Recipe(at.address)
	}
	return at.found
}

func modeOfMarker(marker uint64) uint16 {
	switch marker {
	case markerKernel:
		return modeKernel
	case markerUser:
		return modeUser
	}
	return modeOther
}
