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
	end     uint64   // of the kernel's own code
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

func (l *symbolList) covers(address uint64) bool { return address < l.end }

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

const runningKernel = "/proc/kallsyms"

// readKernelSymbols uses this machine's kernel if it is the recorded one, or else perf's copy.
func (n *namer) readKernelSymbols() *symbolList {
	buildID := n.kernel.buildID
	var paths []string
	if isRunning(buildID, n.trial.Metadata[releaseKey]) {
		paths = []string{runningKernel}
	}
	for _, path := range append(paths, cached(buildID, "kallsyms")...) {
		// Each boot moves the kernel by some distance. Without a build id, only a distance of 0 shows that it is the same.
		if l, moved := readKallsyms(path, n.kernelMark, n.kernelBase.offset); len(l.symbols) > 0 && (buildID != "" || !moved) {
			return l
		}
	}
	return &symbolList{}
}

func isRunning(buildID, release string) bool {
	if buildID == "" {
		running, _ := os.ReadFile("/proc/sys/kernel/osrelease") // none, on another system
		return release != "" && release == strings.TrimSpace(string(running))
	}
	notes, _ := os.ReadFile("/sys/kernel/notes") // likewise
	return sameBuild(buildID, buildIDIn(bytes.NewReader(notes)))
}

// readKallsyms moves the symbols so that the mark has its recorded address. Modules move by themselves, and are then left out.
func readKallsyms(path, mark string, recorded uint64) (l *symbolList, moved bool) {
	l = &symbolList{}
	var ofModules []symbol
	var now uint64
	eachSymbol(path, func(address uint64, kind, name []byte) {
		name, _, inModule := bytes.Cut(name, []byte("\t"))
		if string(name) == mark && !inModule {
			now = address
		}
		switch {
		case !bytes.ContainsAny(kind, "TtWw"):
		case inModule:
			ofModules = append(ofModules, symbol{start: address, name: string(name)})
		default:
			l.symbols, l.end = append(l.symbols, symbol{start: address, name: string(name)}), max(l.end, address)
		}
	})
	if now == 0 || recorded == 0 {
		return &symbolList{}, false
	}
	for i := range l.symbols {
		l.symbols[i].start += recorded - now
	}
	l.end += recorded - now
	if l.symbols = append(l.symbols, symbol{start: l.end + 1}); recorded == now { // which ends the last symbol
		l.symbols = append(l.symbols, ofModules...)
	}
	l.sort()
	return l, recorded != now
}
