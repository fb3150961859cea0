package toolchain

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/measure/toolchain/calltable"
)

const mpiProbe = `#include <mpi.h>
int probe(void) { return PMPI_Barrier(MPI_COMM_WORLD); }
`

// adaptToMPI builds with the library's own mpicc, and only the calls that its mpi.h declares.
func adaptToMPI(ctx context.Context, b *wrapperBuild, mpiLibrary, scratch string) (err error) {
	if b.cc, err = findMPICC(ctx, mpiLibrary, scratch); err != nil {
		return err
	}
	// MPI_VERSION does not tell: Open MPI 5 says 3.1, and has a part of MPI 4.
	declared, err := b.cc.declaredCalls(ctx, scratch)
	if err != nil {
		return err
	}
	hasFortran := declared["MPI_Status_f2c"]
	b.entries = slices.DeleteFunc(b.entries, func(e calltable.Entry) bool { return !declared[e.Name] || e.IsFortran() && !hasFortran })
	if hasFortran {
		b.flags = append(b.flags, "-DHAS_FORTRAN")
	}
	if declared["MPI_Session_init"] && defines(mpiLibrary, "PMPI_Session_init") {
		b.flags = append(b.flags, "-DHAS_SESSIONS")
	}
	return nil
}

// findMPICC returns a compiler that builds for this MPI library. Names and places
// only suggest candidates: the proof is that one links a library of the same
// soname, which is MPI's promise of an ABI. It leaves files in scratch.
func findMPICC(ctx context.Context, mpiLibrary, scratch string) (compiler, error) {
	soname, err := sonameOf(mpiLibrary)
	if err != nil {
		return compiler{}, err
	}
	if err := os.WriteFile(filepath.Join(scratch, "probe.c"), []byte(mpiProbe), 0o666); err != nil {
		return compiler{}, unwritable(err)
	}
	if words := strings.Fields(os.Getenv("STINT_MPICC")); len(words) > 0 {
		mpicc := compiler{words: words}
		if err := mpicc.links(ctx, soname, scratch); err != nil {
			return compiler{}, fmt.Errorf("STINT_MPICC does not fit: %w", err)
		}
		return mpicc, nil
	}
	var tried []string
	for _, mpicc := range mpiccCandidates(mpiLibrary) {
		if mpicc.links(ctx, soname, scratch) == nil {
			return mpicc, nil
		}
		if !slices.Contains(tried, mpicc.String()) {
			tried = append(tried, mpicc.String())
		}
	}
	return compiler{}, fmt.Errorf("found no mpicc that links %s (tried %s): install that MPI's development package, load its module, or name its mpicc in STINT_MPICC",
		soname, strings.Join(tried, ", "))
}

// mpiccCandidates lists the compilers installed with the library, then those on PATH.
func mpiccCandidates(mpiLibrary string) []compiler {
	var dirs []string
	if library, err := filepath.EvalSymlinks(mpiLibrary); err == nil {
		// The library lies in PREFIX/lib, or a level or two further down.
		dirs = []string{filepath.Join(library, "../../bin"), filepath.Join(library, "../../../bin"), filepath.Join(library, "../../../../bin")}
	}
	var paths []string
	for _, dir := range append(dirs, filepath.SplitList(os.Getenv("PATH"))...) {
		names, _ := fs.Glob(os.DirFS(dir), "mpicc*") // only a bad pattern fails
		for _, name := range names {
			if path := filepath.Join(dir, name); filepath.IsAbs(path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	// The compiler that an mpicc wraps may be missing, as in a conda environment. That mpicc is
	// still better than one further on, which may be of an older release with the same soname.
	overPlainCC := []string{"OMPI_CC=cc", "MPICH_CC=cc", "I_MPI_CC=cc"}
	var candidates []compiler
	for _, path := range paths {
		candidates = append(candidates, compiler{words: []string{path}}, compiler{words: []string{path}, env: overPlainCC})
	}
	return append(candidates, userCompiler()) // on a Cray, cc is the MPI compiler
}

var declaration = lazyregexp.New(`\bP(MPI_\w+)\s*\(`)

// declaredCalls returns those of the mpi.h that the probe in dir includes.
func (c compiler) declaredCalls(ctx context.Context, dir string) (map[string]bool, error) {
	if err := c.run(ctx, dir, "-E", "-o", "probe.i", "probe.c"); err != nil {
		return nil, err
	}
	header, err := os.ReadFile(filepath.Join(dir, "probe.i"))
	declared := map[string]bool{}
	for _, match := range declaration.FindAllStringSubmatch(string(header), -1) {
		declared[match[1]] = true
	}
	return declared, err
}

// links fails unless the compiler turns the probe in dir into a user of this library.
func (c compiler) links(ctx context.Context, soname, dir string) error {
	if err := c.link(ctx, dir, "probe.so", "probe.c"); err != nil {
		return err
	}
	file, err := elf.Open(filepath.Join(dir, "probe.so"))
	if err != nil {
		return err
	}
	defer file.Close()
	needed, err := file.ImportedLibraries()
	if err == nil && !slices.Contains(needed, soname) {
		err = fmt.Errorf("%s links [%s], and the program uses %s", c, strings.Join(needed, " "), soname)
	}
	return err
}

func sonameOf(library string) (string, error) {
	file, err := elf.Open(library)
	if err != nil {
		return "", err
	}
	defer file.Close()
	names, err := file.DynString(elf.DT_SONAME)
	if len(names) == 0 {
		return "", errors.Join(fmt.Errorf("%s has no soname by which to tell its ABI", library), err)
	}
	return names[0], nil
}
