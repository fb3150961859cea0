package perf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"strings"

	"github.com/stint/stint/internal/formats/symtab"
)

// readStubs names the entries of an x86-64 procedure linkage table, which have no symbols, as perf does.
// Each jumps through a slot, and the slot's relocation names the function.
func readStubs(file *elf.File) (l symbolList, _ error) {
	const jumpSize, usualSize = 6, 16
	if file.Machine != elf.EM_X86_64 || file.Class != elf.ELFCLASS64 {
		return l, nil
	}
	targets := slotTargets(file)
	for _, section := range file.Sections {
		if !strings.HasPrefix(section.Name, ".plt") {
			continue
		}
		code, _ := section.Data() // none, on an error
		size := uint64(usualSize)
		if section.Entsize == usualSize/2 {
			size = section.Entsize
		}
		for at := uint64(0); at+size <= uint64(len(code)); at += size {
			entry := code[at : at+size]
			jump := bytes.Index(entry, []byte{0xff, 0x25})
			if jump < 0 || jump+jumpSize > len(entry) {
				continue
			}
			slot := section.Addr + at + uint64(jump+jumpSize+int(int32(binary.LittleEndian.Uint32(entry[jump+2:]))))
			if name := targets[slot]; name != "" {
				l.symbols = append(l.symbols, symbol{section.Addr + at, size, symtab.Demangle(name) + "@plt"})
			}
		}
	}
	l.sort()
	return l, nil
}

func slotTargets(file *elf.File) map[uint64]string {
	targets := map[uint64]string{}
	dynamic, _ := file.DynamicSymbols() // none, on an error
	for _, section := range file.Sections {
		if section.Name != ".rela.plt" && section.Name != ".rela.dyn" {
			continue
		}
		data, _ := section.Data() // likewise
		for c := (cursor{rest: data}); len(c.rest) > 0; c.u64() {
			if slot, index := c.u64(), c.u64()>>32; index > 0 && index <= uint64(len(dynamic)) {
				targets[slot] = dynamic[index-1].Name // the list leaves out the symbol 0
			}
		}
	}
	return targets
}
