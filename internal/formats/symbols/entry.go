package symbols

import (
	"debug/elf"
	"encoding/binary"

	"github.com/go-delve/delve/pkg/dwarf/frame"
)

// findMain returns the symbol that the main function of a stripped executable would have, or one of size 0.
// The entry point passes main's address to the C library, and the unwind tables tell where main ends.
func findMain(file *elf.File) elf.Symbol {
	decode := map[elf.Machine]func(*elf.File, []byte) uint64{elf.EM_X86_64: mainOnAMD64, elf.EM_AARCH64: mainOnARM64}[file.Machine]
	section := file.Section(".eh_frame")
	if decode == nil || file.Entry == 0 || section == nil || file.ByteOrder != binary.LittleEndian {
		return elf.Symbol{}
	}
	const longestEntry = 64
	address := decode(file, bytesAt(file, file.Entry, longestEntry))
	if address == 0 {
		return elf.Symbol{}
	}
	functions, _ := frame.Parse(sectionData(file, section.Name), file.ByteOrder, 0, 8, section.Addr) // what came before an error will do
	for _, f := range functions {
		if f.Begin() == address {
			return elf.Symbol{Name: "main", Value: address, Size: f.End() - address}
		}
	}
	return elf.Symbol{}
}

// mainOnAMD64 looks for the instruction that sets rdi just before a call.
func mainOnAMD64(file *elf.File, code []byte) uint64 {
	const size = 7
	for i := 0; i+size < len(code); i++ {
		operand := int64(int32(binary.LittleEndian.Uint32(code[i+3:])))
		relative := file.Entry + uint64(int64(i+size)+operand)
		switch next := code[i+size]; {
		case next != 0xff && next != 0xe8 && next != 0x67: // the forms of call
		case string(code[i:i+3]) == "\x48\x8d\x3d": // lea
			return relative
		case string(code[i:i+3]) == "\x48\xc7\xc7": // mov of a constant
			return uint64(operand)
		case string(code[i:i+3]) == "\x48\x8b\x3d": // mov from the GOT
			return pointerAt(file, relative)
		}
	}
	return 0
}

// mainOnARM64 follows what is put into x0 before the first call.
func mainOnARM64(file *elf.File, code []byte) (x0 uint64) {
	for i := 0; i+4 <= len(code); i += 4 {
		op, pc := binary.LittleEndian.Uint32(code[i:]), file.Entry+uint64(i)
		offset := uint64(int64(int32((op>>5&0x7ffff<<2|op>>29&3)<<11) >> 11))
		switch {
		case op&0xfc000000 == 0x94000000: // bl
			return pastBranch(file, x0)
		case op&0x9f00001f == 0x90000000: // adrp
			x0 = pc&^0xfff + offset<<12
		case op&0x9f00001f == 0x10000000: // adr
			x0 = pc + offset
		case op&0xffc003ff == 0x91000000: // add
			x0 += uint64(op >> 10 & 0xfff)
		case op&0xffc003ff == 0xf9400000: // ldr from the GOT
			x0 = pointerAt(file, x0+uint64(op>>10&0xfff)*8)
		}
	}
	return 0
}

// pastBranch follows the stub in the entry code by which glibc reaches a main that is not position-independent.
func pastBranch(file *elf.File, address uint64) uint64 {
	const longestEntry, stubSize = 80, 8
	code := bytesAt(file, address, stubSize)
	for i := 0; address-file.Entry < longestEntry && i+4 <= len(code); i += 4 {
		if op := binary.LittleEndian.Uint32(code[i:]); op&0xfc000000 == 0x14000000 {
			return address + uint64(i) + uint64(int64(int32(op<<6)>>4))
		}
	}
	return address
}

// pointerAt returns what the loader would put at an address.
func pointerAt(file *elf.File, address uint64) uint64 {
	const entrySize, addend = 24, 16
	for table := sectionData(file, ".rela.dyn"); len(table) >= entrySize; table = table[entrySize:] {
		if binary.LittleEndian.Uint64(table) == address {
			return binary.LittleEndian.Uint64(table[addend:])
		}
	}
	if word := bytesAt(file, address, 8); len(word) == 8 {
		return binary.LittleEndian.Uint64(word)
	}
	return 0
}

// bytesAt returns up to count bytes of the file as it is loaded.
func bytesAt(file *elf.File, address uint64, count int) []byte {
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD && address-segment.Vaddr < segment.Filesz {
			data := make([]byte, count)
			n, _ := segment.ReadAt(data, int64(address-segment.Vaddr)) // fewer at its end
			return data[:n]
		}
	}
	return nil
}
