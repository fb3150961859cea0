// Package libstint carries the source of stint's C runtime, which the stint
// command compiles on first use. C and C++ programs use it through stint.h.
//
// It lies outside internal/ only because embedding needs it beside the C source.
// Its Go names are no part of stint's API.
package libstint

import "embed"

// Source holds the public headers in include/ and the library in src/. MPI and
// OpenSHMEM are measured by the shim, which loads the wrappers in mpi/ or shmem/;
// wrappers/ is what those two share. cca/ is the host of `stint cca`,
// fortran/ the Fortran module, and cmake/ the package for CMake.
//
//go:embed include src shim wrappers mpi shmem cca fortran cmake
var Source embed.FS

// CounterTable names the counters, for Go as for C. It is apart from Source so that a measured Go program links no more.
//
//go:embed src/counters.def
var CounterTable string

// SecretTable has the words that mark a password or a token, for Go as for C.
//
//go:embed src/secrets.def
var SecretTable string
