package symbols

import (
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats/symtab"
)

var (
	// What compilers add to the copies and pieces that they make of a function, and linkers to its versions.
	cloneSuffix = lazyregexp.New(`(\.(cold|part|isra|constprop|lto_priv|localalias|llvm|__uniq|specialized|abi0)(\.\d+)?)+$|@.*$`)
	// The body of an OpenMP construct keeps a row of its own.
	outlinedSuffix = lazyregexp.New(`\.(_omp_fn\.\d+|omp_outlined.*)$`)

	gfortranModule = lazyregexp.New(`^__(\w+)_MOD_(\w+)$`)
	intelModule    = lazyregexp.New(`^([a-z]\w*?)_mp_(\w+)_$`)
	flangName      = lazyregexp.New(`^_Q((?:[MSF][a-z0-9_]*)*P[a-z0-9_]+)$`)
	flangScope     = lazyregexp.New(`[MSFP]+`)
	// An external procedure has an underscore added, and a contained one a number.
	fortranProcedure = lazyregexp.New(`^([a-z][a-z0-9_]*)(_|\.\d+)$`)
)

// sourceName returns a symbol's name as its source has it. Fortran's plain names
// could be anything, so they are changed only where the code is known to be Fortran.
func sourceName(symbol string, fortran bool) string {
	symbol = cloneSuffix.ReplaceAllString(symbol, "")
	outlined := outlinedSuffix.FindString(symbol)
	symbol = strings.TrimSuffix(symbol, outlined)
	if match := gfortranModule.FindStringSubmatch(symbol); match != nil {
		return match[1] + "::" + match[2] + outlined
	}
	if match := flangName.FindStringSubmatch(symbol); match != nil {
		return strings.TrimPrefix(flangScope.ReplaceAllString(match[1], "::"), "::") + outlined
	}
	if match := intelModule.FindStringSubmatch(symbol); match != nil && fortran {
		return match[1] + "::" + match[2] + outlined
	}
	if match := fortranProcedure.FindStringSubmatch(symbol); match != nil && fortran {
		return match[1] + outlined
	}
	return symtab.Demangle(symbol) + outlined
}
