package symbols

import (
	"debug/elf"
	"debug/gosym"

	"github.com/stint/stint/internal/record/ledger"
)

// A goTable is what the Go runtime itself goes by, which even a stripped program has.
type goTable gosym.Table

func readGoTable(file *elf.File) *goTable {
	data, start := GoTable(file)
	if data == nil {
		return nil
	}
	table, _ := gosym.NewTable(nil, gosym.NewLineTable(data, start)) // nil on an error
	return (*goTable)(table)
}

// GoTable returns a Go program's table of functions, or nil, and the address from which it counts.
func GoTable(file *elf.File) (data []byte, start uint64) {
	if data = sectionData(file, ".gopclntab"); data == nil {
		data = sectionData(file, ".data.rel.ro.gopclntab")
	}
	text := file.Section(".text")
	if data == nil || text == nil {
		return nil, 0
	}
	// With cgo, C code comes first.
	symbols, _ := file.Symbols()
	for _, symbol := range symbols {
		if symbol.Name == "runtime.text" {
			return data, symbol.Value
		}
	}
	return data, goTextStart(file, text)
}

// goTextStart reads the start from the runtime's record of its module, which begins
// with the table's address and has held the start at the same place since Go 1.16.
func goTextStart(file *elf.File, text *elf.Section) uint64 {
	const word, startField = 8, 22 * 8
	section := file.Section(".gopclntab")
	if section == nil || file.Class != elf.ELFCLASS64 {
		return text.Addr
	}
	for _, name := range []string{".go.module", ".noptrdata"} {
		for data := sectionData(file, name); len(data) >= startField+word; data = data[word:] {
			if start := file.ByteOrder.Uint64(data[startField:]); file.ByteOrder.Uint64(data) == section.Addr && start-text.Addr < text.Size {
				return start
			}
		}
	}
	return text.Addr
}

func (t *goTable) holds(address uint64) bool { return (*gosym.Table)(t).PCToFunc(address) != nil }

// places gives the line of an inlined function under the name of its caller, as gosym knows no better.
func (t *goTable) places(address uint64) []ledger.Place {
	table := (*gosym.Table)(t)
	file, line, function := table.PCToLine(address)
	home, firstLine, _ := table.PCToLine(function.Entry)
	return []ledger.Place{{Function: function.Name, File: file, Line: max(line, 0), Home: home, FirstLine: max(firstLine, 0)}}
}
