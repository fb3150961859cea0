// Package libstint carries the source of stint's C runtime, which the stint
// command compiles on first use. C and C++ programs use it through stint.h.
package libstint

import "embed"

// Source holds the public header in include/, the library in src/, and the MPI
// wrappers in mpi/.
//
//go:embed include src mpi
var Source embed.FS
