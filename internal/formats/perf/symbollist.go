package perf

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
)

// A symbolList is the names of code that has no ELF file: the kernel's, or what a program compiled as it ran.
type symbolList struct {
	symbols []symbol // by address
}

type symbol struct {
	start, size uint64 // a size of 0 reaches to the next symbol
	name        string
}

func (l *symbolList) sort() {
	slices.SortStableFunc(l.symbols, func(a, b symbol) int { return cmp.Compare(a.start, b.start) })
}

// find takes the last of several names for one address, as perf does.
func (l *symbolList) find(address uint64) symbol {
	i := sort.Search(len(l.symbols), func(i int) bool { return l.symbols[i].start > address }) - 1
	if i < 0 || l.symbols[i].size > 0 && address-l.symbols[i].start >= l.symbols[i].size {
		return symbol{}
	}
	return l.symbols[i]
}

// eachSymbol reads lines of a hexadecimal address, one more field, and a name.
func eachSymbol(path string, visit func(address uint64, field, name []byte)) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	_ = formats.NewFile(path).ReadLines(func(lines *formats.Lines) error { // what cannot be read stays without a name
		for lines.Next() {
			first, rest, _ := bytes.Cut(lines.Bytes(), []byte(" "))
			field, name, _ := bytes.Cut(rest, []byte(" "))
			if address := parseHex(first); address != 0 && len(name) > 0 {
				visit(address, field, name)
			}
		}
		return nil
	})
}

func parseHex(text []byte) uint64 {
	number, _ := strconv.ParseUint(strings.TrimPrefix(string(text), "0x"), 16, 64) // 0 on an error
	return number
}

// readGeneratedSymbols reads the first perf-PID.map that has any.
func readGeneratedSymbols(paths ...string) *symbolList {
	l := &symbolList{}
	for i := 0; i < len(paths) && len(l.symbols) == 0; i++ {
		eachSymbol(paths[i], func(address uint64, size, name []byte) {
			l.symbols = append(l.symbols, symbol{address, max(parseHex(size), 1), cString(name)})
		})
	}
	l.sort()
	return l
}
