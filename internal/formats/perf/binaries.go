package perf

import (
	"cmp"
	"debug/elf"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stint/stint/internal/base/memo"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/symbols"
	"github.com/stint/stint/internal/formats/symtab"
	"github.com/stint/stint/internal/formats/unwind"
	"github.com/stint/stint/internal/record/ledger"
)

// binaries finds the executables and libraries of a run, and reads each once for all ranks.
type binaries struct {
	given    []string // by the user
	resolver symbols.Resolver
	kernels  memo.Map[string, *kallsyms] // by path

	mu    sync.Mutex
	files map[string]*elfFile // nil where there is none
}

// An identity is what a recording knows of a file. perf has a build id only for some, and with -z or in a pipe for none.
type identity struct {
	buildID           string
	inode, generation uint64
}

type elfFile struct {
	ledger.Module
	identity
	hasGeneration bool
	info          os.FileInfo
	code          []elf.ProgHeader
	hasLines      bool
	frames        func() unwind.Table
	stubs         func() symbolList
}

func newBinaries(given []string) *binaries {
	return &binaries{given: given, files: map[string]*elfFile{}}
}

func (b *binaries) open(path string) *elfFile {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, tried := b.files[path]; !tried {
		b.files[path] = nil
		_ = symbols.Guard(func() error { b.files[path] = readELF(path); return nil }) // a damaged file counts as missing
	}
	return b.files[path]
}

func readELF(path string) *elfFile {
	path, _ = filepath.Abs(path)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return nil
	}
	raw, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer raw.Close()
	file, err := elf.NewFile(raw)
	if err != nil {
		return nil
	}
	f := &elfFile{Module: ledger.Module{Path: path, Size: info.Size(), Modified: info.ModTime().Unix()}, info: info}
	f.inode, f.generation, f.hasGeneration = inodeOf(raw, info)
	f.frames, f.stubs = later(f, unwind.ReadTable), later(f, readStubs)
	f.hasLines = file.Section(".debug_info") != nil || file.Section(".gopclntab") != nil
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0 {
			f.code = append(f.code, segment.ProgHeader)
		} else if segment.Type == elf.PT_NOTE {
			f.buildID = cmp.Or(f.buildID, buildIDIn(segment.Open()))
		}
	}
	if section := file.Section(".note.gnu.build-id"); section != nil { // Go's linker puts it in no segment of notes
		f.buildID = cmp.Or(f.buildID, buildIDIn(section.Open()))
	}
	return f
}

// later reads a part of a file when it is first needed. What cannot be read is empty.
func later[T any](f *elfFile, read func(*elf.File) (T, error)) func() T {
	return sync.OnceValue(func() (part T) {
		_ = symbols.Guard(func() error { // naming the functions reports the damage
			file, err := symbols.Open(f.Module)
			if err != nil {
				return err
			}
			defer file.Close()
			part, err = read(file)
			return err
		})
		return part
	})
}

func buildIDIn(notes io.Reader) string {
	const buildIDNote = 3
	content, _ := io.ReadAll(io.LimitReader(notes, 64<<10)) // as many as can be read
	for c := (cursor{rest: content}); len(c.rest) > 0; {
		nameSize, size, kind := uint64(c.u32()), uint64(c.u32()), c.u32()
		name, id := c.take((nameSize+3)&^3), c.take((size+3)&^3)
		if kind == buildIDNote && cString(name) == "GNU" && !c.short {
			return hex.EncodeToString(id[:size])
		}
	}
	return ""
}

// sameBuild allows for perf, which cuts an id to 20 bytes, and once padded it to as many.
func sameBuild(a, b string) bool {
	const kept = 40
	return strings.TrimRight(a[:min(len(a), kept)], "0") == strings.TrimRight(b[:min(len(b), kept)], "0")
}

// cached returns where perf record keeps its copy of a build.
func cached(buildID string, names ...string) (paths []string) {
	home, _ := os.UserHomeDir() // without one, nothing is found
	if len(buildID) <= 2 {
		return nil
	}
	folder := filepath.Join(cmp.Or(os.Getenv("PERF_BUILDID_DIR"), filepath.Join(home, ".debug")), ".build-id", buildID[:2], buildID[2:])
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return append(paths, folder) // where older versions had the file itself
}

// find looks among the given files, where the program had the file, beside the profile, and in perf's cache.
func (b *binaries) find(m *mapping, profile *formats.File) (found *elfFile, why doubt) {
	wanted, path := m.module.identity, strings.TrimSuffix(m.module.path, " (deleted)")
	name := filepath.Base(path)
	recorded, _ := os.Stat(profile.Path) // nil for a pipe
	why = missing
	for _, candidate := range slices.Concat(b.given, []string{path, filepath.Join(filepath.Dir(profile.Path), name)}, cached(wanted.buildID, "elf", "vdso")) {
		f := b.open(candidate)
		switch {
		case f == nil:
		case wanted.buildID != "" && sameBuild(f.buildID, wanted.buildID):
			return f, none
		case filepath.Base(candidate) != name:
		case wanted.buildID != "", !slices.ContainsFunc(f.code, m.holds), candidate == path && f.replaces(wanted, recorded):
			if found == nil {
				why = rebuilt
			}
		case f.inode == wanted.inode && f.inode != 0 && (recorded != nil || f.hasGeneration && f.generation == wanted.generation):
			return f, none
		case found == nil && why != rebuilt || found == nil && slices.Contains(b.given, candidate):
			found, why = f, unchecked
		}
	}
	return found, why
}

// replaces reports whether a file is certainly not the one that was at its path: it is newer than the recording, or its inode was given out again.
func (f *elfFile) replaces(old identity, recording os.FileInfo) bool {
	if recording != nil && f.info.ModTime().After(recording.ModTime()) {
		return true
	}
	return f.inode == old.inode && f.hasGeneration && old.generation != 0 && f.generation != old.generation
}

func (m *mapping) holds(segment elf.ProgHeader) bool {
	return symtab.IsMappedAt(segment, m.start, m.end, m.offset)
}

// addressOf converts an offset in the file to the address that its symbols go by.
func (f *elfFile) addressOf(offset uint64) uint64 {
	for _, segment := range f.code {
		if offset-segment.Off < segment.Filesz {
			return offset - segment.Off + segment.Vaddr
		}
	}
	return offset
}

func (b *binaries) function(f *elfFile, address uint64) (string, error) {
	places, err := b.resolver.Functions(f.Module, address)
	if len(places) == 0 || places[0].Function == "" {
		stubs := f.stubs()
		return stubs.find(address).name, err
	}
	return places[0].Function, err
}

func (b *binaries) line(f *elfFile, address uint64) (function, file string, line int) {
	places, _ := b.resolver.Places(f.Module, address) // naming the function has reported it
	if len(places) == 0 {
		return "", "", 0
	}
	innermost := places[len(places)-1]
	return innermost.Function, innermost.File, innermost.Line
}
