package toolchain

import (
	"bytes"
	"context"
	"debug/elf"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A program is what a command's own file tells of it. Of a script, that is nothing.
type program struct {
	name       string
	static     bool
	isGo       bool
	mpiLibrary string // the shared library that gives it MPI
	mpiInside  bool   // MPI is linked into the file itself
}

func inspect(ctx context.Context, command string) program {
	p := program{name: filepath.Base(command)}
	path, err := exec.LookPath(command)
	if err != nil {
		path = command // a library need not be executable
	}
	file, err := elf.Open(path)
	if err != nil {
		return p
	}
	defer file.Close()

	loader, libraries := interpreter(file), []string{}
	if needed, _ := file.ImportedLibraries(); loader == "" && len(needed) > 0 {
		loader, libraries = systemLoader(), []string{path} // it is a library itself
	}
	p.static = loader == ""
	p.isGo = file.Section(".go.buildinfo") != nil
	if !p.static {
		p.mpiLibrary = findMPI(append(libraries, dependencies(ctx, loader, path)...))
	}
	p.mpiInside = p.mpiLibrary == "" && !p.isGo && namesPMPI(file)
	return p
}

func interpreter(file *elf.File) string {
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, _ := io.ReadAll(segment.Open()) // what is cut short will not start either
			return string(bytes.TrimRight(path, "\x00"))
		}
	}
	return ""
}

func systemLoader() string {
	shell, err := elf.Open("/bin/sh")
	if err != nil {
		return ""
	}
	defer shell.Close()
	return interpreter(shell)
}

var listedLibrary = regexp.MustCompile(`(?m)^\s*(?:\S+ => )?(.+) \(0x[0-9a-f]+\)$`)

// dependencies asks the program's own loader, as ldd does, since nothing else
// knows its search rules. That runs none of the program's code.
func dependencies(ctx context.Context, loader, path string) []string {
	// $ORIGIN is where the file really is.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil
	}
	listing, _ := exec.CommandContext(ctx, loader, "--list", path).Output() // the program will fail likewise, and say why
	var libraries []string
	for _, match := range listedLibrary.FindAllSubmatch(listing, -1) {
		libraries = append(libraries, string(match[1]))
	}
	return libraries
}

// findMPI returns the library that implements MPI, rather than binds or uses it.
func findMPI(libraries []string) string {
	for _, library := range libraries {
		if strings.Contains(filepath.Base(library), "mpi") && definesPMPI(library) {
			return library
		}
	}
	return ""
}

func definesPMPI(library string) bool {
	file, err := elf.Open(library)
	if err != nil {
		return false
	}
	defer file.Close()
	symbols, _ := file.DynamicSymbols() // none, on an error
	return slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "PMPI_Init" && s.Section != elf.SHN_UNDEF })
}

// namesPMPI searches the names alone, since decoding a large program's symbols would delay its start.
func namesPMPI(file *elf.File) bool {
	section := file.Section(".strtab")
	if section == nil {
		return false
	}
	names, _ := section.Data() // none, on an error
	return bytes.Contains(names, []byte("PMPI_Init\x00"))
}
