package toolchain

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/toolchain/calltable"
	"github.com/stint/stint/libstint"
)

// libstint/mpi/shim/load.c relies on these names, and on that of the wrappers' folder.
const (
	shimDir         = "shim"
	shimLibrary     = "libstint-mpi.so"
	wrappersLibrary = "libstint-wrappers.so"
	builderName     = "stint-build-wrappers"
)

// When a program turns out to use an MPI library that Prepare could not see, the
// shim starts this executable under builderName. That is caught here rather than
// in main so that it holds for whatever calls Prepare, tests included.
func init() {
	if len(os.Args) != 3 || os.Args[0] != builderName {
		return
	}
	if err := Core(os.Args[1]).buildWrappers(context.Background(), os.Args[2], io.Discard); err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (c Core) buildShim(ctx context.Context, progress io.Writer) error {
	return product{
		dir:  c.path(shimDir),
		what: "the MPI shim",
		build: func(dir string) error {
			return c.compileWithTable(ctx, userCompiler(), dir, shimLibrary, "mpi/shim/entries.c.tmpl", "-g0", "-ldl")
		},
	}.ensure(ctx, progress)
}

// buildWrappers files them under the identity of the library itself, so that no process can load another's.
func (c Core) buildWrappers(ctx context.Context, mpiLibrary string, progress io.Writer) error {
	identity, err := fileIdentity(mpiLibrary)
	if err != nil {
		return err
	}
	return product{
		dir:  c.path(identity),
		what: "the wrappers for " + mpiLibrary,
		build: func(dir string) error {
			mpicc, err := findMPICC(ctx, mpiLibrary, filepath.Dir(dir))
			if err != nil {
				return err
			}
			return c.compileWithTable(ctx, mpicc, dir, wrappersLibrary, "mpi/wrappers.c.tmpl", "-g1", "-fexceptions", "-fno-plt")
		},
	}.ensure(ctx, progress)
}

// compileWithTable builds a library from a template, filled from the table of calls, and the C files beside it.
func (c Core) compileWithTable(ctx context.Context, cc compiler, dir, library, template string, flags ...string) error {
	source, err := generate(template)
	if err != nil {
		return err
	}
	generated := strings.TrimSuffix(filepath.Base(template), ".tmpl")
	if err := os.WriteFile(filepath.Join(dir, generated), source, 0o666); err != nil {
		return unwritable(err)
	}
	args := []string{"-I" + c.path("include"), "-I" + c.path("src"), "-I" + c.path(filepath.Dir(template)), generated}
	siblings, _ := fs.Glob(libstint.Source, filepath.Dir(template)+"/*.c") // only a bad pattern fails
	for _, sibling := range siblings {
		args = append(args, c.path(sibling))
	}
	return cc.link(ctx, dir, library, slices.Concat(args, []string{c.path(coreLibrary)}, flags)...)
}

func generate(template string) ([]byte, error) {
	calls, err := libstint.Source.ReadFile("mpi/calls.txt")
	if err != nil {
		return nil, err
	}
	table, err := calltable.Parse(string(calls))
	if err != nil {
		return nil, fmt.Errorf("calls.txt: %w", err)
	}
	text, err := libstint.Source.ReadFile(template)
	if err != nil {
		return nil, err
	}
	return table.Fill(string(text))
}
