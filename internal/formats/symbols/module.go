package symbols

import (
	"bytes"
	"debug/elf"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats/disasm"
	"github.com/stint/stint/internal/formats/symtab"
	"github.com/stint/stint/internal/record/ledger"
)

var errChanged = errors.New("the file was changed or removed during the run")

// glibc matches the libraries whose lines no user can act on, and whose debug information is slow to read.
var glibc = lazyregexp.New(`/(libc|libm|libmvec|libpthread|ld)[.-][^/]*$`)

type question struct {
	address   uint64
	withLines bool
}

// A module is one executable or library.
type module struct {
	keepRelative bool // files keep the names that the compiler was given

	err     error
	file    *elf.File
	table   *symtab.Table
	fortran bool
	build   string
	debug   func() *debugInfo // nil where there is none
	goTable func() *goTable   // likewise
	main    func() elf.Symbol // of a stripped executable
	answers map[question][]ledger.Place
	names   map[symbolName]string // demangling costs more than all the rest of an answer
}

type symbolName struct {
	symbol  string
	fortran bool
}

func (mod *module) sourceName(name symbolName) string {
	if mod.names[name] == "" {
		mod.names[name] = sourceName(name.symbol, name.fortran)
	}
	return mod.names[name]
}

func (mod *module) open(m ledger.Module) error {
	file, err := Open(m)
	if err != nil {
		return err
	}
	mod.file = file
	described := file
	if file.Section(".debug_info") == nil {
		if separate := findDebugFile(file, m.Path); separate != nil {
			described = separate
		}
	}
	if mod.table, err = symtab.Read(described); errors.Is(err, elf.ErrNoSymbols) {
		mod.table = &symtab.Table{}
	} else if err != nil {
		return err
	}
	mod.main = sync.OnceValue(func() elf.Symbol {
		if described.Section(".symtab") != nil || glibc.MatchString(m.Path) {
			return elf.Symbol{}
		}
		return findMain(file)
	})
	mod.names = map[symbolName]string{}
	mod.fortran, mod.build = usesFortran(file), buildID(file)
	mod.goTable = sync.OnceValue(func() *goTable { return readGoTable(file) })
	mod.debug = sync.OnceValue(func() *debugInfo {
		if glibc.MatchString(m.Path) {
			return nil
		}
		return readDebugInfo(described, mod.keepRelative, func(address uint64) bool { return strings.Contains(mod.symbolAt(address), ".part.") })
	})
	return nil
}

var fortranRuntime = lazyregexp.New(`^lib(gfortran|ifcore|flang|FortranRuntime|nvf|pgf90)`)

func usesFortran(file *elf.File) bool {
	libraries, _ := file.ImportedLibraries() // a static program has none
	return slices.ContainsFunc(libraries, fortranRuntime.MatchString)
}

func (mod *module) places(q question) []ledger.Place {
	var places []ledger.Place
	fortran := mod.fortran
	if q.withLines && mod.debug() != nil {
		places, fortran = mod.debug().places(q.address, fortran)
	}
	symbol := mod.symbolAt(q.address)
	switch {
	case len(places) == 0 && mod.goTable() != nil && mod.goTable().holds(q.address):
		return mod.goTable().places(q.address)
	case symbol == "":
		return places
	case len(places) == 0:
		places = make([]ledger.Place, 1)
	case symbol == "MAIN__": // only the debug information has a Fortran program's name
		return places
	}
	// The symbol is the better name, as debug information may lack a function's class and parameters.
	places[0].Function = mod.sourceName(symbolName{symbol, fortran})
	// A compiler may split a function, and say that the whole was inlined into the part.
	if len(places) > 1 && places[1].Function == places[0].Function && cloneSuffix.MatchString(symbol) {
		places = places[1:]
	}
	return places
}

// markedPlaces also reads the code around the address. Where that has no symbol, a place without a name carries the mark.
func (mod *module) markedPlaces(q question) []ledger.Place {
	code, at := mod.codeAround(q.address)
	spins := disasm.Spins(mod.file.Machine, code, at)
	atomic := !spins && disasm.FollowsAtomic(mod.file.Machine, code, at)
	if atomic {
		q.address-- // the next instruction may be of another line
	}
	places := mod.places(q)
	if len(places) == 0 && (spins || atomic) {
		places = make([]ledger.Place, 1)
	}
	if len(places) > 0 {
		places[0].Spins, places[0].Atomic = spins, atomic
	}
	return places
}

// codeAround returns the address's offset in it too.
func (mod *module) codeAround(address uint64) ([]byte, int) {
	for _, segment := range mod.file.Progs {
		if at := address - segment.Vaddr; segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0 && at < segment.Filesz {
			code, before := make([]byte, 2*disasm.Reach), min(at, disasm.Reach)
			_, _ = segment.ReadAt(code, int64(at-before)) // past the end it stays zero
			return code, int(before)
		}
	}
	return nil, 0
}

// symbolAt heeds sizes, since the symbol before a stripped function is another's.
func (mod *module) symbolAt(address uint64) string {
	if i := mod.table.Before(address); i >= 0 {
		if symbol := mod.table.Functions[i]; address-symbol.Value < max(symbol.Size, 1) {
			return symbol.Name
		}
	}
	if main := mod.main(); address-main.Value < main.Size {
		return main.Name
	}
	return ""
}

const debugRoot = "/usr/lib/debug"

// findDebugFile looks where gdb does: by build id, and then by the name in .gnu_debuglink.
func findDebugFile(file *elf.File, path string) *elf.File {
	if id := buildID(file); id != "" {
		if found, err := elf.Open(filepath.Join(debugRoot, ".build-id", id[:2], id[2:]+".debug")); err == nil {
			return found
		}
	}
	link := sectionData(file, ".gnu_debuglink")
	name, rest, _ := bytes.Cut(link, []byte{0})
	if len(rest) < crc32.Size {
		return nil
	}
	dir, sum := filepath.Dir(path), file.ByteOrder.Uint32(link[len(link)-crc32.Size:])
	for _, dir := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(debugRoot, dir)} {
		if candidate := filepath.Join(dir, string(name)); hasChecksum(candidate, sum) {
			found, _ := elf.Open(candidate) // nil on an error
			return found
		}
	}
	return nil
}

func hasChecksum(path string, want uint32) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return err == nil && sum.Sum32() == want
}

func sectionData(file *elf.File, name string) []byte {
	section := file.Section(name)
	if section == nil {
		return nil
	}
	data, _ := section.Data() // none, on an error
	return data
}
