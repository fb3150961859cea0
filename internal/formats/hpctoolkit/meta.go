package hpctoolkit

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// The offsets in this file and the next are those of HPCToolkit's doc/FORMATS.md, version 4.0.

// The sections of meta.db.
const (
	generalSection = iota
	idNamesSection
	metricsSection
	contextsSection
)

// The flags of a context, each of which adds words to it.
const (
	hasFunction = 1 << iota
	hasSourceLine
	hasPoint
)

// meta is what meta.db says about the numbers in profile.db.
type meta struct {
	*image
	trial *trial.Trial

	idNames   []string
	columns   []*column           // by value id in a thread's profile
	summaries []*column           // by value id in the summary profile
	frames    map[uint64]trial.ID // paths, by context id
}

func readMeta(t *trial.Trial, db *image) (*meta, error) {
	m := &meta{image: db, trial: t, frames: map[uint64]trial.ID{}}
	t.Name = m.text(m.section(generalSection))
	t.Metadata["Database version"] = fmt.Sprintf("4.%d", m.u8(magicSize+1))
	names := m.section(idNamesSection)
	for at := range m.array(m.u64(names), m.u8(names+0x08), 8) {
		m.idNames = append(m.idNames, m.text(at))
	}
	m.readMetrics(m.section(metricsSection))
	m.readContexts(m.section(contextsSection))
	return m, m.err
}

// scopes are the two of a metric's scopes that are wanted. That of a function leaves out inlined callees.
var scopes = map[string]trial.Kind{"execution": trial.Inclusive, "function": trial.Exclusive}

func (m *meta) readMetrics(section uint64) {
	count := m.u32(section + 0x08)
	if count > maxMetrics {
		m.fail(section, fmt.Sprintf("%d metrics are over the limit of %d", count, maxMetrics))
	}
	m.columns, m.summaries = make([]*column, 1<<16), make([]*column, 1<<16)
	for metric := range m.array(m.u64(section), count, m.u8(section+0x0c)) {
		name := m.text(metric)
		for instance := range m.array(m.u64(metric+0x08), m.u16(metric+0x18), m.u8(section+0x0d)) {
			if kind, wanted := scopes[m.text(m.u64(instance))]; wanted {
				m.columns[m.u16(instance+0x08)] = newColumn(m.trial, name, kind)
			}
		}
		for summary := range m.array(m.u64(metric+0x10), m.u16(metric+0x1a), m.u8(section+0x0e)) {
			isSum := m.text(summary+0x08) == "$$" && m.u8(summary+0x10) == 0
			if kind, wanted := scopes[m.text(m.u64(summary))]; wanted && isSum {
				m.summaries[m.u16(summary+0x12)] = newColumn(m.trial, name, kind)
			}
		}
	}
}

// siblingContexts are contexts that follow one another within one frame.
type siblingContexts struct {
	at, size uint64
	frame    trial.ID
}

func (m *meta) childrenOf(context uint64, frame trial.ID) siblingContexts {
	return siblingContexts{m.u64(context + 0x08), m.u64(context), frame}
}

func (m *meta) readContexts(section uint64) {
	var pending []siblingContexts
	for entry := range m.array(m.u64(section), m.u16(section+0x08), m.u8(section+0x0a)) {
		root := m.trial.AddPath(trial.None, m.trial.AddRegion(cmp.Or(m.text(entry+0x18), "unknown entry")))
		m.frames[m.u32(entry+0x10)] = root
		pending = append(pending, m.childrenOf(entry, root))
	}
	for len(pending) > 0 {
		s := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for at := s.at; at-s.at < s.size; {
			size, frame := 0x20+8*m.u8(at+0x17), s.frame
			if !m.visit(at, size) {
				return
			}
			if calledOrInlined := m.u8(at+0x15) != 0; calledOrInlined {
				frame = m.trial.AddPath(frame, formats.InternRegion(m.trial, m.region(at)))
				m.frames[m.u32(at+0x10)] = frame
			}
			pending, at = append(pending, m.childrenOf(at, frame)), at+size
		}
	}
}

// region describes a frame, which may be a bare line or instruction with no function.
func (m *meta) region(context uint64) (region trial.Region) {
	flags, word := m.u8(context+0x14), context+0x20
	var offset uint64
	if flags&hasFunction != 0 {
		if function := m.u64(word); function != 0 {
			region = trial.Region{Name: m.text(function), Module: m.path(function + 0x08), File: m.path(function + 0x18), Line: int(m.u32(function + 0x20))}
			offset = m.u64(function + 0x10)
		}
		word += 8
	}
	if flags&hasSourceLine != 0 {
		if region.File == "" {
			region.File, region.Line = m.path(word), int(m.u32(word+8))
		}
		word += 16
	}
	if flags&hasPoint != 0 && region.Module == "" {
		region.Module, offset = m.path(word), m.u64(word+8)
	}
	switch {
	case region.Name != "":
	case region.Module != "":
		region.Name = fmt.Sprintf("<unknown procedure> %#x [%s]", offset, filepath.Base(region.Module))
	default:
		region.Name = "<unknown procedure>"
	}
	return region
}

// path returns that of the module or source file that the pointer at a position leads to.
func (m *meta) path(at uint64) string {
	if record := m.u64(at); record != 0 {
		return m.text(record + 0x08)
	}
	return ""
}
