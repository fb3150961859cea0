package perf

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/unwind"
	"github.com/stint/stint/trial"
)

// A namer turns the addresses of one perf.data into regions. It opens a module's file when a sample first meets it.
type namer struct {
	trial    *trial.Trial
	file     *formats.File
	shared   *binaries
	buildIDs map[string]string
	modules  map[moduleKey]*module
	kernel   *module // the kernel itself, without its modules
	unknown  *location
	sites    []*location
	doubts   map[doubt]map[string]bool // the paths that each holds for

	kernelBase    uint64 // the address of the symbol kernelMark
	kernelMark    string
	kernelSymbols *kernelSymbols // nil until they are sought
}

type moduleKey struct {
	path string
	identity
	kernel bool
}

// A module is a file that was mapped, or memory with generated code.
type module struct {
	moduleKey
	symbol    string // which covers all of it, as for a BPF program
	opened    bool
	binary    *elfFile    // or nil
	generated *symbolList // or nil
	locations map[uint64]*location
}

// A location is an instruction.
type location struct {
	region  trial.ID
	site    site
	binary  *elfFile // nil where there can be no source line
	address uint64   // as the binary has it

	sought bool // its recipe
	found  *unwind.Recipe
}

func newNamer(t *trial.Trial, file *formats.File, shared *binaries, buildIDs map[string]string) *namer {
	n := &namer{trial: t, file: file, shared: shared, buildIDs: buildIDs, modules: map[moduleKey]*module{}, doubts: map[doubt]map[string]bool{}}
	n.kernel = &module{moduleKey: moduleKey{path: kernelName, kernel: true}, locations: map[uint64]*location{}}
	n.kernel.buildID = buildIDs[kernelName]
	return n
}

func isAnonymous(path string) bool {
	return slices.ContainsFunc([]string{"//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "[heap]", "[anon:"}, func(start string) bool {
		return strings.HasPrefix(path, start)
	})
}

func (n *namer) module(ch change) *module {
	key := moduleKey{ch.name, ch.identity, ch.kernel}
	if mark, isCore := strings.CutPrefix(ch.name, kernelName); isCore && ch.kernel {
		n.kernelBase, n.kernelMark = ch.mapping.offset, mark
		if ch.identity.buildID != "" {
			n.kernel.buildID = ch.identity.buildID
		}
		return n.kernel
	} else if isAnonymous(ch.name) {
		key = moduleKey{path: fmt.Sprintf("/tmp/perf-%d.map", ch.task.pid)} // where a compiler at run time lists its code
	} else if key.buildID == "" {
		key.buildID = n.buildIDs[ch.name]
	}
	if n.modules[key] == nil {
		n.modules[key] = &module{moduleKey: key, locations: map[uint64]*location{}}
		if ch.kind == recordKernelSymbol {
			n.modules[key].symbol = ch.name
		} else if isAnonymous(ch.name) {
			n.modules[key].generated = &symbolList{}
		}
	}
	return n.modules[key]
}

func (n *namer) nowhere() *location {
	if n.unknown == nil {
		n.unknown = &location{region: n.trial.AddRegion(unknownName), site: noSite}
	}
	return n.unknown
}

func (n *namer) place(mod *module, key uint64, region trial.Region) *location {
	if region.Module = mod.path; region.Name == "" {
		region.Name = unnamedIn(mod.path)
	}
	mod.locations[key] = &location{region: formats.InternRegion(n.trial, region), site: noSite}
	return mod.locations[key]
}

func (n *namer) inKernel(m *mapping, address uint64) *location {
	mod := n.kernel
	if m != nil {
		mod = m.module
	}
	if known := mod.locations[address]; known != nil {
		return known
	}
	if n.kernelSymbols == nil {
		found := n.shared.findKernel(n.kernel.buildID, n.trial.Metadata[releaseKey], n.kernelMark, n.kernelBase)
		if n.kernelSymbols = &found; found.kallsyms == nil {
			n.doubt(noKernel, kernelName)
		}
	}
	name := cmp.Or(mod.symbol, n.kernelSymbols.name(m, address))
	return n.place(mod, address, trial.Region{Name: name, Groups: []string{kernelGroup}})
}

func (n *namer) inProgram(m *mapping, address uint64) *location {
	if m == nil {
		return n.nowhere()
	}
	mod := m.module
	if mod.generated == nil {
		address += m.offset - m.start
	}
	if known := mod.locations[address]; known != nil {
		return known
	}
	if n.open(m); mod.generated != nil {
		return n.place(mod, address, trial.Region{Name: mod.generated.find(address).name})
	} else if mod.binary == nil {
		return n.place(mod, address, trial.Region{})
	}
	inFile := mod.binary.addressOf(address)
	name, err := n.shared.function(mod.binary, inFile)
	if err != nil {
		n.doubt(unreadable, mod.path)
	}
	at := n.place(mod, address, trial.Region{Name: name})
	at.binary, at.address = mod.binary, inFile
	return at
}

func (n *namer) open(m *mapping) {
	mod := m.module
	if mod.opened {
		return
	}
	if mod.opened = true; mod.generated != nil {
		mod.generated = readGeneratedSymbols(filepath.Join(filepath.Dir(n.file.Path), filepath.Base(mod.path)), mod.path)
		return
	}
	var why doubt
	// Code of the kernel's own, such as [vdso], is nothing that a user could supply.
	if mod.binary, why = n.shared.find(m, n.file); why != none && !strings.HasPrefix(mod.path, "[") {
		n.doubt(why, mod.path)
	}
}

func (n *namer) siteOf(at *location) site {
	if at.site == noSite && at.binary != nil {
		at.site, n.sites = site(len(n.sites)), append(n.sites, at)
	}
	return at.site
}

// lineFinder returns nil if no sampled code has lines.
func (n *namer) lineFinder() func(site) (function, file string, line int) {
	shared, sites := n.shared, n.sites
	find := func(s site) (string, string, int) { return shared.line(sites[s].binary, sites[s].address) }
	if slices.ContainsFunc(sites, func(at *location) bool { return at.binary.hasLines }) {
		return find
	}
	const enough = 8
	tried := map[*elfFile]int{}
	for s, at := range sites { // the debug information may be in a file of its own
		if tried[at.binary]++; tried[at.binary] > enough {
			continue
		}
		if _, _, line := find(site(s)); line > 0 {
			return find
		}
	}
	return nil
}

// A doubt is a reason to distrust or to lack a module's names. It is the end of a sentence about some files.
type doubt string

const (
	none       doubt = ""
	missing    doubt = "not found, so each is shown as one region; put the files beside the profile, or run `perf script` where it was recorded"
	rebuilt    doubt = "another build than the one that ran, so each is shown as one region; put that build beside the profile, or record again"
	unchecked  doubt = "used for names, but may be another build, as perf recorded no build id; record with --buildid-mmap"
	unreadable doubt = "damaged, so each is shown as one region"
	noKernel   doubt = "the symbols of this kernel are not at hand, so it is shown as one region; run `perf script` where it was recorded"
)

func (n *namer) doubt(why doubt, path string) {
	if n.doubts[why] == nil {
		n.doubts[why] = map[string]bool{}
	}
	n.doubts[why][path] = true
}

func (n *namer) warn() {
	const listed = 3
	for _, why := range slices.Sorted(maps.Keys(n.doubts)) {
		paths := slices.Sorted(maps.Keys(n.doubts[why]))
		if len(paths) > listed+1 {
			paths = append(paths[:listed], fmt.Sprintf("and %d more", len(paths)-listed))
		}
		n.trial.Warn("%s: %s", strings.Join(paths, ", "), why)
	}
}
