package ledger

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

// This file names Python's functions, and tells the program's own from those of installed libraries.

// kindCode is a text with a Python function's file, NUL and name. Its flags are the first line.
// A frame has its id in place of a module's, and a line in place of an address.
const kindCode = 96

// commandFile is what Python calls the text after -c, and also that of exec.
const commandFile = "<string>"

var (
	// The group is the path below the folder from which Python imports.
	installedFile   = lazyregexp.New(`^(?:.*/(?:site|dist)-packages|.*/lib(?:64)?/python3[\d.]*t?(?:/lib-dynload)?)/(.+)$|^<frozen (.+)>$`)
	extensionSuffix = lazyregexp.New(`\.(cpython-[^/]*|abi3)\.so$`)
	generatedFile   = lazyregexp.New(`^<.*>$`)
	typedFile       = lazyregexp.New(`^<(stdin|i?python-input)`)
	comprehension   = lazyregexp.New(`(\.?<(listcomp|setcomp|dictcomp|genexpr)>)+$`)
)

// importName returns the name under which an installed file is imported, such as numpy.linalg, or "" for any other file.
func importName(file string) string {
	match := installedFile.FindStringSubmatch(file)
	if match == nil {
		return ""
	}
	name := strings.TrimSuffix(extensionSuffix.ReplaceAllString(match[1]+match[2], ""), ".py")
	return strings.ReplaceAll(strings.TrimSuffix(name, "/__init__"), "/", ".")
}

func packageOf(file string) string {
	name, _, _ := strings.Cut(importName(file), ".")
	return name
}

// A pythonProgram is what a process with Python's frames tells of its libraries.
type pythonProgram struct {
	libraries   string              // the folder of those that were installed with the interpreter
	firstLines  map[[2]string][]int // by file and function, since one name may be defined many times
	ownPackages map[string]bool     // are installed, and yet are the program
	hasOwnFile  bool                // without one, the program is the text after `python -c`
}

// pythonProgram returns nil if the process has no Python frames. It adds their places.
func (im Image) pythonProgram(modules map[uint32]Module, places map[site][]Place) (p *pythonProgram) {
	for _, m := range modules {
		if m.Function != "" {
			p = &pythonProgram{libraries: "/usr/lib", firstLines: map[[2]string][]int{}, ownPackages: map[string]bool{}}
			break
		}
	}
	if p == nil {
		return nil
	}
	if program := im.Process().Attributes["Executable"]; strings.HasPrefix(path.Base(program), "python") {
		p.libraries = path.Join(program, "../../lib")
	}
	for cell, f := range each[frame](im, kindFrame) {
		m := modules[f.Module]
		if m.Function == "" {
			continue
		}
		places[site{f.Module, f.Address}] = []Place{{Function: m.Function, File: m.Path, Line: int(uint32(f.Address)), Home: m.Path, FirstLine: m.FirstLine}}
		if f.Parent < cell && startsProgram(modules[as[frame](&im.cells[f.Parent]).Module], m) {
			p.ownPackages[packageOf(m.Path)] = true
		}
	}
	for _, m := range modules {
		p.hasOwnFile = p.hasOwnFile || m.Function != "" && m.Path != commandFile && !p.isLibrary(m.Path)
		key := [2]string{m.Path, withoutLocals(m.Function)}
		p.firstLines[key] = append(p.firstLines[key], m.FirstLine)
	}
	return p
}

func withoutLocals(function string) string { return strings.ReplaceAll(function, ".<locals>", "") }

// around returns the place of the function with that name whose text holds another. Its line is 0 if no stack has it.
func (p *pythonProgram) around(inner Place, function string) Place {
	outer := Place{Function: function, Home: inner.Home}
	for _, line := range p.firstLines[[2]string{inner.Home, function}] {
		if line <= inner.FirstLine {
			outer.FirstLine = max(outer.FirstLine, line)
		}
	}
	return outer
}

// startsProgram reports whether a call is that of `python -m`, or of the script that pip has installed for a package.
func startsProgram(caller, callee Module) bool {
	if caller.Function == "_run_code" {
		return callee.Function == "<module>" && strings.Contains(callee.Path, "-packages/")
	}
	return caller.Function == "<module>" && path.Ext(caller.Path) == "" && path.Base(path.Dir(caller.Path)) == "bin" &&
		strings.HasPrefix(callee.Path, path.Join(caller.Path, "../../lib")) && strings.Contains(callee.Path, "-packages/")
}

// isLibrary is also true of generated code, such as the methods of a dataclass.
func (p *pythonProgram) isLibrary(file string) bool {
	if name := packageOf(file); name != "" {
		return !p.ownPackages[name]
	}
	if generatedFile.MatchString(file) {
		return !typedFile.MatchString(file) && (file != commandFile || p.hasOwnFile)
	}
	return file == "" || file == "[vdso]" || strings.HasPrefix(file, p.libraries) || strings.HasPrefix(file, "/usr/lib") || strings.HasPrefix(file, "/lib")
}

// pythonFunction gives a library's function the name of its module too. A file's top level is named after the file.
func (dir *directory) pythonFunction(p Place) *function {
	name, role, module := withoutLocals(p.Function), ordinary, importName(p.Home)
	isLibrary := dir.python.isLibrary(p.Home) && name != classify.SmallObjects
	var host *function
	switch {
	case strings.HasPrefix(module, "importlib._bootstrap"), module == "zipimport":
		name, role, p = "(import)", importer, Place{}
	case module == "runpy":
		name, role = "runpy", starter
	case name == "<module>" && isLibrary && module != "":
		name, role, p = "import "+packageOf(p.Home), imported, Place{}
	case name == "<module>":
		name = cmp.Or(module, path.Base(p.Home))
	case comprehension.MatchString(name):
		// A generator expression may run far from the function that has its text. Python 3.10 does not name that.
		if role = inline; comprehension.ReplaceAllString(name, "") != "" {
			host = dir.pythonFunction(dir.python.around(p, comprehension.ReplaceAllString(name, "")))
		}
	case isLibrary && module != "":
		name = module + "." + name
	}
	key := p.Home + "\x00\x00" + name
	if !isLibrary {
		key += "\x00" + strconv.Itoa(p.FirstLine)
	}
	if dir.functions[key] == nil {
		region := trial.Region{Name: name, Groups: []string{classify.SampledGroup, classify.PythonGroup}, File: p.Home, Line: p.FirstLine,
			Class: trial.Class{Sampled: true, Activity: trial.Computing, Role: trial.RoleFunction}}
		dir.functions[key] = &function{region: region, role: role, host: host, isPython: true}
		if isLibrary {
			dir.functions[key].markAsLibrary()
		}
	}
	return dir.functions[key]
}

func (f *function) markAsLibrary() {
	f.isLibrary, f.region.Groups = true, append(f.region.Groups, classify.LibraryGroup)
}

// nameByLibrary stands for all of a library's code that has no symbols. Its offsets would tell a Python programmer nothing.
func nameByLibrary(module string) string {
	if extensionSuffix.MatchString(module) {
		return "(" + cmp.Or(importName(module), path.Base(module)) + ")"
	}
	return "(" + path.Base(module) + ")"
}

// passPython reports whether a function adds nothing to the path. Of an import, only the library that the program asked for is shown.
func (d *descent) passPython(f *function, unnamed bool) bool {
	switch {
	case !f.isLibrary || f.role == ours:
		return false
	case f.isPython && f.role == starter:
		return true
	case d.importing:
		return f.role != imported || d.function == nil || d.function.role != importer
	}
	return unnamed && f == d.function
}

// followPython gives a library's time to the line that called it, which is the one that can be changed.
func (d *descent) followPython(caller descent, f *function) {
	d.importing = f.role == importer || caller.importing && f.isLibrary
	if d.scriptLine = caller.scriptLine; !f.isLibrary && d.line != nil && !sampled.IsSystemFile(d.line.File) && (f.isPython || d.scriptLine != nil) {
		d.scriptLine = d.line
	}
	if d.scriptLine != nil {
		d.line, d.usersLine = d.scriptLine, d.scriptLine
	}
}

// timeOutsideScript returns the sampled time in which an interpreter ran no Python code.
// Where that is long, it is the freeing of all objects after the program's end.
func (im Image) timeOutsideScript() (seconds float64) {
	modules, outside := im.modules(), map[uint32]bool{}
	for cell, f := range each[frame](im, kindFrame) {
		if outside[f.Parent] || modules[f.Module].Function == "(Python interpreter)" {
			outside[cell], seconds = true, seconds+float64(f.Ready)*1e-9
		}
	}
	return seconds
}

// isRedefinition reports whether one of the program's files has two functions of this name, as with lambdas.
func isRedefinition(a, b *trial.Region) bool {
	return a.File == b.File && a.Line != b.Line && min(a.Line, b.Line) > 0 && classify.IsPython(a) && !slices.Contains(a.Groups, classify.LibraryGroup)
}
