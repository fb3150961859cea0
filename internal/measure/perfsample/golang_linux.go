package perfsample

import (
	"encoding/binary"
	"sort"
)

// goFrameSizes reads, from the Go runtime's table of functions, how far the stack pointer
// has moved at each instruction. debug/gosym reads the same table, but does not tell this.
type goFrameSizes struct {
	start, quantum    uint64
	count             int
	values, functions []byte
}

func readGoFrameSizes(table []byte, start uint64) goFrameSizes {
	const since118, since120, headerSize = 0xfffffff0, 0xfffffff1, 72
	if len(table) < headerSize {
		return goFrameSizes{}
	}
	magic, word := binary.NativeEndian.Uint32(table), func(i int) uint64 { return binary.NativeEndian.Uint64(table[8*i:]) }
	count, values, functions, size := word(1), word(7), word(8), uint64(len(table))
	if magic != since118 && magic != since120 || values > size || functions > size || count >= (size-functions)/8 {
		return goFrameSizes{}
	}
	return goFrameSizes{start, uint64(table[6]), int(count), table[values:], table[functions:]}
}

func (g goFrameSizes) u32(offset uint64) uint64 {
	rest := fields(g.functions)
	rest.take(offset)
	return uint64(rest.u32())
}

// at also reports whether the address is in Go's code.
func (g goFrameSizes) at(address uint64) (uint64, bool) {
	const sizesField = 16
	entry := func(i int) uint64 { return g.start + g.u32(8*uint64(i)) }
	i := sort.Search(g.count+1, func(i int) bool { return entry(i) > address }) - 1
	if i < 0 || i >= g.count {
		return 0, false
	}
	// Pairs follow: a change of the size, and the length of the code for which it then holds.
	changes := fields(g.values)
	changes.take(g.u32(g.u32(8*uint64(i)+4) + sizesField))
	for pc, size := entry(i), int64(-1); ; {
		change, n := binary.Varint(changes)
		length, m := binary.Uvarint(changes[max(n, 0):])
		if n <= 0 || m <= 0 || change == 0 {
			return 0, true
		}
		if size, pc, changes = size+change, pc+length*g.quantum, changes[n+m:]; address < pc {
			return uint64(max(size, 0)), true
		}
	}
}
