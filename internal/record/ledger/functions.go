package ledger

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

// A function is what a sampled frame shows.
type function struct {
	region trial.Region
	role   role
	host   *function // the one that it was outlined from, if that is known

	isPython  bool
	isLibrary bool // it was installed for a Python program
}

// A role says how a function is shown.
type role uint8

const (
	ordinary role = iota
	starter       // left out where it is above all of the program's own code
	ours          // left out, with all that it calls unless it starts a thread
	opaque        // all that it calls is left out
	driver        // of a device; as opaque, but left out above a timed call
	openMP        // of that runtime
	outlined      // the body of an OpenMP construct
	inline        // a comprehension, which belongs to its caller
	importer      // of Python's machinery
	imported      // the top level of a library's Python file
)

var (
	starterModules   = lazyregexp.New(`^(libc|libpthread|ld|ld64|libasan|libtsan|libclang_rt)[.-]`)
	starterFunctions = lazyregexp.New(`^(_start|__libc_start_.*|_*clone3?|start_thread|thread_start|runtime\.(goexit|main|mstart[01]?|rt0_go))$`)
	soundsParallel   = lazyregexp.New(`^(?i:p?(mpi|shmem)_)`)
	mpiModules       = lazyregexp.New(`^libmpi(ch|fort|_mpifh|_usempi\w*)?\.so`)
)

// parallelLibraries is wider, and only keeps their functions from being taken for the program's.
var parallelLibraries = lazyregexp.New(`^lib(\w*mpi|\w*shmem|sma)`)

// TimersPackage begins the name of each function of stint's timers for Go.
var TimersPackage = strings.TrimSuffix(reflect.TypeFor[Image]().PkgPath(), "/internal/record/ledger") + "."

func roleOf(name, module string, isCall bool) role {
	switch {
	case strings.HasPrefix(module, "libstint"), strings.HasPrefix(name, TimersPackage):
		return ours
	case isCall, mpiModules.MatchString(module), openMPModules.MatchString(module) && strings.HasPrefix(name, "omp_get_"):
		return opaque
	case classify.InDeviceDriver(name, module):
		return driver
	case openMPModules.MatchString(module), openMPFunctions.MatchString(name):
		return openMP
	case starterModules.MatchString(module), starterFunctions.MatchString(name):
		return starter
	}
	return ordinary
}

// An instruction is a frame's address, as the reader sees it.
type instruction struct {
	functions []*function // the one that was called, then those inlined into it
	places    []Place     // of those, unless it is unnamed
	source    sampled.Source
	unnamed   bool
	spins     bool
	atomic    bool // and not within the runtime's own locks and allocator
	inBody    bool // its source is in an outlined function
}

// A directory finds the functions of one ledger.
type directory struct {
	modules      map[uint32]Module
	places       map[site][]Place
	instructions map[site]*instruction
	functions    map[string]*function
	intercepted  bool           // the process's MPI is a shared library, whose calls were timed
	python       *pythonProgram // nil in any other
}

func (im Image) directory() *directory {
	modules, places := im.modules(), im.places()
	return &directory{modules, places, map[site]*instruction{}, map[string]*function{}, im.header().Ranks > 0, im.pythonProgram(modules, places)}
}

func (dir *directory) instruction(f *frame) *instruction {
	at := site{f.Module, f.Address}
	if known := dir.instructions[at]; known != nil {
		return known
	}
	module, places := dir.modules[f.Module].Path, dir.places[at]
	spins := slices.ContainsFunc(places, func(p Place) bool { return p.Spins })
	atomic := slices.ContainsFunc(places, func(p Place) bool { return p.Atomic })
	if spins || atomic {
		places = slices.DeleteFunc(slices.Clone(places), func(p Place) bool { return p.Function == "" })
	}
	in := &instruction{places: places, unnamed: len(places) == 0, spins: spins}
	in.atomic = atomic && !runtimeModules.MatchString(path.Base(module))
	switch {
	case dir.modules[f.Module].Function != "" && !in.unnamed:
		f := dir.pythonFunction(places[0])
		in.functions, in.inBody = []*function{f}, f.role == inline
		in.source, places = sampled.Source{Function: f.region.Name, File: places[0].File, Line: places[0].Line}, nil
	case in.unnamed && dir.python != nil && strings.HasPrefix(module, "/") && dir.python.isLibrary(module):
		places = []Place{{Function: nameByLibrary(module)}}
	case in.unnamed:
		places = []Place{{Function: nameByOffset(module, f.Address-uint64(f.Into))}}
	}
	for _, p := range places {
		in.functions = append(in.functions, dir.function(p, module))
		// What is inlined from a system header counts toward the user's line, which is the one that can be changed.
		if in.source.Line == 0 || !sampled.IsSystemFile(p.File) || sampled.IsSystemFile(in.source.File) {
			in.source = sampled.Source{Function: p.Function, File: p.File, Line: p.Line}
			in.inBody = in.functions[len(in.functions)-1].role == outlined
		}
	}
	dir.instructions[at] = in
	return in
}

// nameByOffset gives what addr2line and objdump take, for the function's first instruction.
func nameByOffset(module string, offset uint64) string {
	if !strings.HasPrefix(module, "/") {
		return cmp.Or(module, "[generated code]")
	}
	return fmt.Sprintf("%s+%#x", path.Base(strings.TrimSuffix(module, " (deleted)")), offset)
}

func (dir *directory) function(p Place, module string) *function {
	name := p.Function
	if strings.HasPrefix(name, "PMPI_") {
		name = name[1:]
	}
	key := name
	if strings.HasPrefix(path.Base(module), "libstint") { // whose wrappers have the names of the C library's functions
		key = "\x00" + name
	}
	f := dir.functions[key]
	if f == nil {
		region := trial.Region{Name: name, Groups: []string{classify.SampledGroup}, Class: trial.Class{Sampled: true}, Module: module, File: p.Home, Line: p.FirstLine}
		isCall := soundsParallel.MatchString(name) && classify.ByName(name).IsMPI()
		if isCall && dir.intercepted && !parallelLibraries.MatchString(path.Base(module)) { // the program's own, such as MPI_Halo
			isCall, region.Class.Activity, region.Class.Role = false, trial.Computing, trial.RoleFunction
		}
		f = &function{region: region, role: roleOf(name, path.Base(module), isCall)}
		dir.functions[key] = f
		if dir.python != nil && dir.python.isLibrary(module) {
			f.markAsLibrary()
		}
		if host, isOutlined := hostOf(name); isOutlined {
			if p.Function, f.role = host, outlined; host != "" {
				f.host = dir.function(p, module).written()
			}
		}
	} else if f.region.File == "" { // it was first met as the host of an outlined function
		f.region.File, f.region.Line = p.Home, p.FirstLine
	}
	return f
}
