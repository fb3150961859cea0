// Package symtab finds the functions of an ELF file by address, for the formats
// that record addresses alone.
package symtab

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"sort"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// A Table is the functions of one executable or library.
type Table struct {
	Path string
	elf.FileHeader
	Functions []elf.Symbol      // by address, one for each
	Marks     map[string]uint64 // the linker's own symbols, such as etext
	Code      []elf.ProgHeader  // the executable segments
	Notes     []byte            // the section that holds the build id
}

// Open reads the symbols of a file, or its dynamic ones if it is stripped.
func Open(path string) (*Table, error) {
	// The path may come from a profile, and opening a pipe would block.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table, err := Read(file)
	if table != nil {
		table.Path = path
	}
	return table, err
}

// Read is Open for a file that is open. The table has no Path.
func Read(file *elf.File) (*Table, error) {
	symbols, err := file.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		symbols, err = file.DynamicSymbols()
	}
	if err != nil {
		return nil, err
	}
	table := &Table{FileHeader: file.FileHeader, Marks: map[string]uint64{}}
	table.add(symbols)
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0 {
			table.Code = append(table.Code, segment.ProgHeader)
		}
	}
	if section := file.Section(".note.gnu.build-id"); section != nil {
		table.Notes, err = section.Data()
	}
	return table, err
}

func (t *Table) add(symbols []elf.Symbol) {
	var functions []int // indices, which sort several times faster than symbols
	for i := range symbols {
		symbol := &symbols[i]
		switch kind := elf.ST_TYPE(symbol.Info); {
		case symbol.Section == elf.SHN_UNDEF:
		case kind == elf.STT_FUNC:
			if t.Machine == elf.EM_ARM {
				symbol.Value &^= 1 // the bit marks Thumb code
			}
			functions = append(functions, i)
		case kind == elf.STT_NOTYPE:
			t.Marks[symbol.Name] = symbol.Value
		}
	}
	// Of several names for one address, users know the one with the fewest underscores in front.
	underscores := func(i int) int { return len(symbols[i].Name) - len(strings.TrimLeft(symbols[i].Name, "_")) }
	slices.SortFunc(functions, func(a, b int) int {
		if order := cmp.Compare(symbols[a].Value, symbols[b].Value); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(underscores(a), underscores(b)), cmp.Compare(a, b))
	})
	functions = slices.CompactFunc(functions, func(a, b int) bool { return symbols[a].Value == symbols[b].Value })
	t.Functions = make([]elf.Symbol, len(functions))
	for at, i := range functions {
		t.Functions[at] = symbols[i]
	}
}

// Before returns the index of the last function that starts at or before an address, or -1.
func (t *Table) Before(address uint64) int {
	return sort.Search(len(t.Functions), func(i int) bool { return t.Functions[i].Value > address }) - 1
}

// IsMappedAt reports whether a mapping of a file from some offset on ends where the segment does.
// Profiles travel, and another machine's libc must not be given the names of this one's.
func IsMappedAt(segment elf.ProgHeader, start, limit, offset uint64) bool {
	return slices.ContainsFunc([]uint64{4 << 10, 16 << 10, 64 << 10}, func(page uint64) bool {
		return start%page == 0 && offset <= segment.Off && offset+limit-start == (segment.Off+segment.Filesz+page-1)/page*page
	})
}

// Demangle returns a C++ or Rust name as it is written in the source, and any other unchanged.
func Demangle(name string) string {
	const log2Longest = 14 // a short mangled name can stand for gigabytes
	return demangle.Filter(name, demangle.MaxLength(log2Longest))
}
