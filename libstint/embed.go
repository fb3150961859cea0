// Package libstint carries the source of stint's C runtime, which the stint
// command compiles on first use. C and C++ programs use it through stint.h.
package libstint

import "embed"

// Source holds the public header in include/ and the library in src/.
//
//go:embed include src
var Source embed.FS
