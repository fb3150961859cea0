package perf

import "encoding/binary"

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
	if a.flags&flagNoUserChain != 0 && (a.fields&sampleStackUser != 0 || a.branchFormat&branchCallStack != 0) {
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
	return d.namer.siteOf(leaf)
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
