// Package symbols turns sampled addresses into functions, files and lines. It runs
// on the node that has the program's files.
package symbols

import (
	"debug/elf"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/stint/stint/internal/record/ledger"
)

// A Resolver reads each file once, and keeps it open, so a program can be rebuilt while
// it runs. The zero Resolver is ready, and its methods may be called concurrently.
type Resolver struct {
	mu      sync.Mutex
	modules map[ledger.Module]*module
}

// Functions is a [ledger.Namer] that reads only symbol tables, and so is quick.
func (r *Resolver) Functions(m ledger.Module, address uint64) ([]ledger.Place, error) {
	return r.resolve(m, address, false)
}

// Places is a [ledger.Namer] that adds lines and inlined functions, where there is debug information.
func (r *Resolver) Places(m ledger.Module, address uint64) ([]ledger.Place, error) {
	return r.resolve(m, address, true)
}

func (r *Resolver) resolve(m ledger.Module, address uint64, withLines bool) (places []ledger.Place, err error) {
	if !strings.HasPrefix(m.Path, "/") {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.modules == nil {
		r.modules = map[ledger.Module]*module{}
	}
	mod := r.modules[m]
	if mod == nil {
		mod = &module{answers: map[question][]ledger.Place{}}
		r.modules[m] = mod
		mod.err = Guard(func() error { return mod.open(m) })
	}
	q := question{address, withLines}
	places, asked := mod.answers[q]
	if !asked && mod.err == nil {
		mod.err = Guard(func() error { places = mod.markedPlaces(q); return nil })
		mod.answers[q] = places
	}
	if mod.err != nil {
		return places, fmt.Errorf("the functions of %s are shown as offsets: %w", m.Path, mod.err)
	}
	return places, nil
}

// Guard turns a panic into an error. The debug packages may panic on a damaged file, as their
// documentation says, and the run would be lost with the collector.
func Guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the file is damaged: %v", cause)
		}
	}()
	return read()
}

// Open opens a module's file, unless that is no longer the one that ran.
func Open(m ledger.Module) (*elf.File, error) {
	if info, err := os.Stat(m.Path); err != nil || !info.Mode().IsRegular() || info.Size() != m.Size || info.ModTime().Unix() != m.Modified {
		return nil, errChanged
	}
	return elf.Open(m.Path)
}
