package toolchain

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stint/stint/internal/measure/toolchain/calltable"
	"github.com/stint/stint/libstint"
)

// libstint/shim/load.c relies on these names, and on those of the wrappers' folder and file.
const (
	shimDir     = "preload"
	shimLibrary = "libstint-shim.so"
	builderName = "stint-build-wrappers"
)

// A family is the libraries that implement one standard.
type family struct {
	name   string // of its folder in libstint
	title  string
	marker string // a symbol that tells an implementation from what binds or uses one

	fileName *regexp.Regexp
}

var (
	mpiFamily   = family{"mpi", "MPI", "PMPI_Init", regexp.MustCompile("mpi")}
	shmemFamily = family{"shmem", "OpenSHMEM", "shmem_n_pes", regexp.MustCompile("shmem|sma")}
	families    = []family{mpiFamily, shmemFamily} // in the order of shim.h
)

// A library is a shared library that implements a standard.
type library struct {
	family
	path string
}

// When a program turns out to use a library that Prepare could not see, the shim
// starts this executable under builderName. That is caught here rather than in
// main so that it holds for whatever calls Prepare, tests included.
func init() {
	if len(os.Args) != 4 || os.Args[0] != builderName {
		return
	}
	for _, f := range families {
		if f.name != os.Args[2] {
			continue
		}
		if err := Core(os.Args[1]).buildWrappers(context.Background(), library{f, os.Args[3]}, io.Discard); err != nil {
			fmt.Fprint(os.Stderr, err)
			os.Exit(1)
		}
	}
	os.Exit(0)
}

func (f family) table() (*calltable.Table, error) {
	path := f.name + "/calls.txt"
	text, err := libstint.Source.ReadFile(path)
	if err != nil {
		return nil, err
	}
	table, err := calltable.Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

func (c Core) buildShim(ctx context.Context, progress io.Writer) error {
	return product{
		dir:  c.path(shimDir),
		what: "the shim for MPI and OpenSHMEM",
		build: func(dir string) (err error) {
			tables := make([]*calltable.Table, len(families))
			for i, f := range families {
				if tables[i], err = f.table(); err != nil {
					return err
				}
			}
			if err := generate(dir, "shim/entries.S.tmpl", tables); err != nil {
				return err
			}
			return userCompiler().link(ctx, dir, shimLibrary, slices.Concat(c.includeFlags("shim"), c.sourcesIn("shim"), []string{"entries.S", c.path(coreLibrary), "-ldl"})...)
		},
	}.ensure(ctx, progress)
}

// buildWrappers files them under the identity of the library itself, so that no process can load another's.
func (c Core) buildWrappers(ctx context.Context, lib library, progress io.Writer) error {
	identity, err := fileIdentity(lib.path)
	if err != nil {
		return err
	}
	return product{
		dir:   c.path(lib.name + "-" + identity),
		what:  "the wrappers for " + lib.path,
		build: func(dir string) error { return c.compileWrappers(ctx, lib, dir) },
	}.ensure(ctx, progress)
}

func (c Core) compileWrappers(ctx context.Context, lib library, dir string) error {
	table, err := lib.table()
	if err != nil {
		return err
	}
	cc, flags := userCompiler(), append(c.includeFlags(lib.name), "-g1", "-fexceptions", "-fno-plt")
	entries := table.Entries()
	total := len(entries)
	if lib.family == mpiFamily {
		if cc, err = findMPICC(ctx, lib.path, filepath.Dir(dir)); err != nil {
			return err
		}
		// MPI_VERSION does not tell: Open MPI 5 says 3.1, and has a part of MPI 4.
		declared, err := cc.declaredCalls(ctx, filepath.Dir(dir))
		if err != nil {
			return err
		}
		hasFortran := declared["MPI_Status_f2c"]
		entries = slices.DeleteFunc(entries, func(e calltable.Entry) bool { return !declared[e.Name] || e.IsFortran() && !hasFortran })
		if hasFortran {
			flags = append(flags, "-DHAS_FORTRAN")
		}
		if declared["MPI_Session_init"] && defines(lib.path, "PMPI_Session_init") {
			flags = append(flags, "-DHAS_SESSIONS")
		}
	}
	if err := generate(dir, lib.name+"/wrappers.c.tmpl", map[string]any{"Entries": entries, "Total": total}); err != nil {
		return err
	}
	// The generated functions only pass values on, so -O2 would double the time to build them and gain nothing.
	if err := cc.run(ctx, dir, slices.Concat(objectFlags, []string{"-O1"}, extraFlags(), flags, []string{"-c", "wrappers.c"})...); err != nil {
		return err
	}
	return cc.link(ctx, dir, "libstint-"+lib.name+".so", slices.Concat(flags, []string{"wrappers.o"}, c.sourcesIn(lib.name), c.sourcesIn("wrappers"), []string{c.path(coreLibrary)})...)
}

// generate fills a template into dir.
func generate(dir, template string, data any) error {
	text, err := libstint.Source.ReadFile(template)
	if err != nil {
		return err
	}
	source, err := calltable.Fill(string(text), data)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, strings.TrimSuffix(filepath.Base(template), ".tmpl")), source, 0o666); err != nil {
		return unwritable(err)
	}
	return nil
}

// includeFlags returns what the files of a folder of libstint need.
func (c Core) includeFlags(folder string) (flags []string) {
	for _, headers := range []string{"include", "src", "wrappers", folder} {
		flags = append(flags, "-I"+c.path(headers))
	}
	return flags
}

func (c Core) sourcesIn(folder string) []string {
	sources, _ := fs.Glob(libstint.Source, folder+"/*.c") // only a bad pattern fails
	for i, source := range sources {
		sources[i] = c.path(source)
	}
	return sources
}
