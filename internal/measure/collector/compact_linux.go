package collector

import (
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/record/ledger"
)

// Compact merges the ledgers of short processes by program, so that a script may start any number.
// The caller gives the ledgers of ended processes by path. Compact keeps that map up to date.
//
// A merged ledger names the files that it replaces, so a kill before they are removed counts nothing twice.
func (m *Member) Compact(ended map[string]ledger.Image) {
	const (
		minBatch, maxBatch = 32, 256 // the names of a batch fit one attribute
		largest            = 1 << 20 // bytes; a larger ledger would be copied again and again
	)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.left || !m.locks.tryLock(packLock) {
		return
	}
	defer m.locks.unlock(packLock)
	var processes []run.Process
	for _, path := range slices.Sorted(maps.Keys(ended)) {
		processes = append(processes, run.NewProcess(ended[path]))
		processes[len(processes)-1].File = filepath.Base(path)
	}
	if node := m.node; m.spool.Clip(&node, processes) != nil { // a merged ledger cannot be clipped any more
		return
	}
	elapsed := time.Since(m.node.Run.Started)
	processes = slices.DeleteFunc(run.WithoutReplaced(processes), func(p run.Process) bool {
		return !p.IsShort(elapsed) || len(p.Image.Bytes()) > largest
	})
	for _, program := range run.ByProgram(processes) {
		for batch := range slices.Chunk(program, maxBatch) {
			if len(batch) >= minBatch {
				m.spool.replaceByMerged(batch, ended)
			}
		}
	}
}

// replaceByMerged leaves the ledgers as they are if there is no room for the new one.
func (s spool) replaceByMerged(processes []run.Process, ended map[string]ledger.Image) {
	var files []string
	for _, p := range processes {
		files = append(files, p.File)
		s.removeReplaced(p, ended) // what a killed collector has left, and only this ledger names
	}
	all := run.Merge(processes, map[string]string{run.ReplacesAttribute: strings.Join(files, " ")})
	path := s.Path("merged-" + rand.Text()[:8] + ledger.Extension)
	if replace(path, all.Image.Bytes(), 0o600) == nil {
		ended[path] = all.Image
		s.removeReplaced(all, ended)
	}
}

func (s spool) removeReplaced(p run.Process, ended map[string]ledger.Image) {
	for _, file := range p.Replaces() {
		_ = os.Remove(s.Path(filepath.Base(file))) // readers pass over it anyway
		_ = os.Remove(s.Path(filepath.Base(file) + ledger.TimelineExtension))
		delete(ended, s.Path(file))
	}
}
