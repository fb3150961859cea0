package toolchain

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"

	"github.com/stint/stint/internal/measure/toolchain/calltable"
	"github.com/stint/stint/libstint"
)

// sourceTree is libstint's source. Every folder in its sources/ is built into libstint, and needs no word here.
var sourceTree fs.FS = libstint.Source

// families has a row for each source that wraps a library which only some programs load.
// Such a source has a calls.txt, and a folder wrappers/ that is built for each library.
var families = []*family{mpiFamily, shmemFamily}

var (
	mpiFamily = &family{
		Name: "mpi", Title: "MPI", Marker: "PMPI_Init", WarnsOfStub: true, fileName: regexp.MustCompile("mpi"),
		compilers: "mpicc*", probe: mpiProbe, adapt: adaptToMPI,
	}
	shmemFamily = &family{
		Name: "shmem", Title: "OpenSHMEM", Marker: "shmem_n_pes", fileName: regexp.MustCompile("shmem|sma"),
		compilers: "oshcc*", probe: "#include <shmem.h>\nint probe(void) { return shmem_n_pes(); }\n",
	}
)

// A family is the libraries that implement one standard. The shim's templates read its exported fields.
type family struct {
	Name        string // of its folder in libstint/sources
	Title       string // for messages
	Marker      string // a symbol that tells an implementation from what binds or uses one
	WarnsOfStub bool   // about a library that has the calls but not the marker; false if unrelated libraries share their names

	fileName  *regexp.Regexp // matches the libraries that are worth opening
	compilers string         // a pattern for the compilers on PATH that link an implementation
	probe     string         // C source that makes them link it

	// adapt, unless nil, fits the build to one library. It may leave files in scratch.
	adapt func(ctx context.Context, b *wrapperBuild, library, scratch string) error
}

// A library is a shared library that implements a standard.
type library struct {
	*family
	path string
}

// compatPrefixes begin the names that libstint/compat exports of other projects' interfaces.
var compatPrefixes = []string{"tau_", "pshmem_", "perfometer", "fperfometer", "mark_perfometer"}

func (f *family) folder() string { return "sources/" + f.Name }

func (f *family) entries() ([]calltable.Entry, error) {
	path := f.folder() + "/calls.txt"
	text, err := fs.ReadFile(sourceTree, path)
	if err != nil {
		return nil, err
	}
	table, err := calltable.Parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table.Entries(), nil
}
