package pprof

import (
	"debug/elf"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/pprof/profile"

	"github.com/stint/stint/internal/formats/symtab"
)

// modules finds the executables and libraries of a run, and reads each once for all ranks.
type modules struct {
	given []string // by the user

	mu     sync.Mutex
	tables map[string]*symtab.Table // nil where the file cannot be read
}

func (m *modules) open(path string) *symtab.Table {
	m.mu.Lock()
	defer m.mu.Unlock()
	table, tried := m.tables[path]
	if !tried {
		if m.tables == nil {
			m.tables = map[string]*symtab.Table{}
		}
		table, _ = symtab.Open(path) // symbolize says which modules stay without names
		m.tables[path] = table
	}
	return table
}

// A module is a file whose code lies where a mapping says.
type module struct {
	table *symtab.Table
	bias  uint64 // what loading added to its addresses
}

// find looks among the given files, beside the profile, and where the program had the file.
func (m *modules) find(mapping *profile.Mapping, profilePath string) *module {
	name := filepath.Base(mapping.File)
	paths := []string{filepath.Join(filepath.Dir(profilePath), name), mapping.File}
	for _, path := range slices.Concat(m.given, paths) {
		table := m.open(path)
		if table == nil || mapping.BuildID != "" && len(table.Notes) > 0 && !strings.HasSuffix(hex.EncodeToString(table.Notes), mapping.BuildID) {
			continue
		}
		for _, segment := range table.Code {
			if symtab.IsMappedAt(segment, mapping.Start, mapping.Limit, mapping.Offset) {
				return &module{table, mapping.Start - mapping.Offset + segment.Off - segment.Vaddr}
			}
		}
	}
	return nil
}

// symbolize names the locations that have only an address, and returns a warning
// for each module that it could not find.
func (m *modules) symbolize(p *profile.Profile, profilePath string) (warnings []string) {
	found := map[*profile.Mapping]*module{}
	functions := map[*elf.Symbol]*profile.Function{}
	for _, location := range p.Location {
		mapping := location.Mapping
		if len(location.Line) > 0 || mapping == nil || mapping.File == "" || mapping.File[0] == '[' {
			continue
		}
		if _, tried := found[mapping]; !tried {
			if found[mapping] = m.find(mapping, profilePath); found[mapping] == nil {
				warnings = append(warnings, fmt.Sprintf("%s is missing or another build, so its functions are shown as addresses; put it beside the profile", mapping.File))
			}
		}
		if symbol := found[mapping].symbol(location.Address); symbol != nil {
			if functions[symbol] == nil {
				functions[symbol] = &profile.Function{Name: symtab.Demangle(symbol.Name)}
			}
			location.Line = []profile.Line{{Function: functions[symbol]}}
		}
	}
	return warnings
}

func (m *module) symbol(address uint64) *elf.Symbol {
	if m == nil {
		return nil
	}
	address -= m.bias
	if i := m.table.Before(address); i >= 0 && address-m.table.Functions[i].Value < m.table.Functions[i].Size {
		return &m.table.Functions[i]
	}
	return nil
}
