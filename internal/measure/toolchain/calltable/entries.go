package calltable

import (
	"bytes"
	"cmp"
	"embed"
	"slices"
	"strings"
	"text/template"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// Source is this package's own, which shapes what is built as much as the templates do.
//
//go:embed entries.go table.go
var Source embed.FS

// Fill executes a template with one or more tables.
func Fill(text string, tables any) ([]byte, error) {
	parsed, err := template.New("").Parse(text)
	if err != nil {
		return nil, err
	}
	var filled bytes.Buffer
	err = parsed.Execute(&filled, tables)
	return filled.Bytes(), err
}

// An Entry is one of the symbols by which programs reach a call.
type Entry struct {
	*Call
	Index   int
	Symbol  string
	Binding string // a constant of enum binding, in call.h
	// Wrapper is the symbol whose wrapper serves this entry. A library has only
	// one of a call's names for mpi_f08, so they share one, which is quicker to build.
	Wrapper string
}

const cBinding = "C_BINDING"

// Entries returns the symbols of all calls.
func (t *Table) Entries() []Entry {
	var entries []Entry
	for _, call := range t.Calls {
		add := func(symbol, binding, wrapper string) {
			entries = append(entries, Entry{call, len(entries), symbol, binding, cmp.Or(wrapper, symbol)})
		}
		add(call.Name, cBinding, "")
		if call.shifted {
			add("P"+call.Name, cBinding, "")
		}
		if t.fortran {
			call.fortranSymbols(add)
		}
	}
	return entries
}

// Prefixes returns the first words of the symbols, each once, with the underscore that ends it.
func Prefixes(entries []Entry) (prefixes []string) {
	for _, e := range entries {
		if prefix := strings.SplitAfter(e.Symbol, "_")[0]; !slices.Contains(prefixes, prefix) {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

// fortranSymbols follows the standard's section "Interface Specifications, Procedure
// Names, and the Profiling Interface", in the spelling of Fortran compilers on Linux.
func (c *Call) fortranSymbols(add func(symbol, binding, wrapper string)) {
	name := strings.ToLower(c.Name)
	isLarge := c.Name != c.Timer
	allocates := c.has(func(p parameter) bool { return p.name == "baseptr" })
	if !isLarge { // only mpi_f08 has large counts
		add(name+"_", "MPIF_H", "")
		if allocates {
			add(name+"_cptr_", "MPIF_H", "")
		}
	}
	addModern := func(suffix, binding string) {
		add(name+suffix, binding, name+"_f08_")
		if isLarge { // as MPICH had it before the standard gave a name
			add(strings.ToLower(c.Timer)+suffix+"large_", binding, name+"_f08_")
		}
	}
	addModern("_f08_", "MPI_F08")
	if !allocates && c.has(func(p parameter) bool { return strings.HasSuffix(p.cType, "void *") }) {
		addModern("_f08ts_", "MPI_F08_DESCRIPTORS")
	}
}

func (c *Call) has(such func(parameter) bool) bool { return slices.ContainsFunc(c.parameters, such) }

// IsFortran reports whether the entry is a subroutine.
func (e Entry) IsFortran() bool { return e.Binding != cBinding }

// IsHot reports whether the entry's wrapper is compiled together with all that it calls.
func (e Entry) IsHot() bool { return e.hot && !e.IsFortran() }

// NeedsResult reports whether any statement runs after the call.
func (e Entry) NeedsResult() bool {
	return len(e.statements["done"])+len(e.statements["after"]) > 0 || e.Collective()
}

// Collective reports whether the call enters a collective operation. One that only prepares a persistent one does not wait for it.
func (e Entry) Collective() bool {
	return !e.Persistent && slices.ContainsFunc(e.statements["before"], func(s string) bool { return strings.HasPrefix(s, "enter_collective(") })
}

// signature is the call's own in C. Fortran passes everything by address, then
// the place for the error code, then the length of each string.
func (e Entry) signature() []parameter {
	if !e.IsFortran() {
		return e.parameters
	}
	var addresses, lengths []parameter
	for _, p := range e.parameters {
		if p.name == "argc" || p.name == "argv" {
			continue
		}
		addresses = append(addresses, parameter{"void *", p.name})
		if strings.Contains(p.cType, "char") {
			lengths = append(lengths, parameter{"size_t", p.name + "_length"})
		}
	}
	return slices.Concat(addresses, []parameter{{"MPI_Fint *", "error"}}, lengths)
}

func (e Entry) list(item func(parameter) string) string {
	var items []string
	for _, p := range e.signature() {
		items = append(items, item(p))
	}
	return strings.Join(items, ", ")
}

// Parameters declares the entry's parameters.
func (e Entry) Parameters() string {
	return cmp.Or(e.list(func(p parameter) string { return p.cType + " " + p.name }), "void")
}

// Arguments passes them on.
func (e Entry) Arguments() string { return e.list(func(p parameter) string { return p.name }) }

// fromFortran turns the address of a Fortran argument into the value that C passes.
var fromFortran = map[string]string{
	"int":               "*(int *)$0",
	"MPI_Count":         "fortran_count(call, $0)",
	"const int *":       "(const int *)$0",
	"const MPI_Count *": "(const MPI_Count *)$0",
	"MPI_Comm":          "PMPI_Comm_f2c(*(MPI_Fint *)$0)",
	"MPI_Datatype":      "PMPI_Type_f2c(*(MPI_Fint *)$0)",
	"MPI_Op":            "PMPI_Op_f2c(*(MPI_Fint *)$0)",
	"MPI_Win":           "PMPI_Win_f2c(*(MPI_Fint *)$0)",
}

var identifier = lazyregexp.New(`\w+`)

// Option returns the text of a hot entry's line "late" or "quick", or "".
func (e Entry) Option(name string) string {
	if !e.IsHot() {
		return ""
	}
	return strings.Join(e.statements[name], "")
}

// Statements returns those that run "before", when "done", or "after".
func (e Entry) Statements(when string) []string {
	var statements []string
	for _, statement := range e.statements[when] {
		if e.IsFortran() {
			statement = identifier.ReplaceAllStringFunc(statement, e.converted)
		}
		statements = append(statements, e.spell(statement))
	}
	return statements
}

func (e Entry) converted(word string) string {
	for _, p := range e.parameters {
		if conversion, ok := fromFortran[p.cType]; ok && p.name == word {
			return strings.ReplaceAll(conversion, "$0", word)
		}
	}
	return word
}
