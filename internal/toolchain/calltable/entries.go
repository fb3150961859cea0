package calltable

import (
	"bytes"
	"cmp"
	"embed"
	"slices"
	"strings"
	"text/template"

	"github.com/stint/stint/internal/lazyregexp"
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
	Symbol  string
	Binding string // a constant of enum binding, in call.h
}

const cBinding = "C_BINDING"

// Entries returns each call's symbols in C and in Fortran, as the section
// "Interface Specifications, Procedure Names, and the Profiling Interface" of
// MPI 3.1 names them and Fortran compilers on Linux spell them.
func (t *Table) Entries() []Entry {
	var entries []Entry
	for _, call := range t.Calls {
		entries = append(entries, Entry{call, call.Name, cBinding})
		if !t.fortran {
			continue
		}
		fortran := strings.ToLower(call.Name)
		entries = append(entries, Entry{call, fortran + "_", "MPIF_H"}, Entry{call, fortran + "_f08_", "MPI_F08"})
		switch {
		case call.has(func(p parameter) bool { return p.name == "baseptr" }):
			entries = append(entries, Entry{call, fortran + "_cptr_", "MPIF_H"})
		case call.has(func(p parameter) bool { return strings.HasSuffix(p.cType, "void *") }):
			entries = append(entries, Entry{call, fortran + "_f08ts_", "MPI_F08_DESCRIPTORS"})
		}
	}
	return entries
}

func (c *Call) has(such func(parameter) bool) bool { return slices.ContainsFunc(c.parameters, such) }

// IsFortran reports whether the entry is a subroutine.
func (e Entry) IsFortran() bool { return e.Binding != cBinding }

// NeedsResult reports whether any statement runs after the call.
func (e Entry) NeedsResult() bool { return len(e.statements["done"])+len(e.statements["after"]) > 0 }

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
	"int":          "*(int *)$0",
	"MPI_Comm":     "PMPI_Comm_f2c(*(MPI_Fint *)$0)",
	"MPI_Datatype": "PMPI_Type_f2c(*(MPI_Fint *)$0)",
	"MPI_Op":       "PMPI_Op_f2c(*(MPI_Fint *)$0)",
	"MPI_Win":      "PMPI_Win_f2c(*(MPI_Fint *)$0)",
}

var identifier = lazyregexp.New(`\w+`)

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
