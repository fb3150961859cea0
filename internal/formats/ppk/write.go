package ppk

import (
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/tau/tauwrite"
	"github.com/stint/stint/trial"
)

// Writer writes a packed profile.
var Writer = formats.Writer{Name: "ppk", Title: "a packed profile, for ParaProf and PerfExplorer", Extension: ".ppk", Foreign: true, File: write}

type packer struct {
	encoder
	*tauwrite.Table
}

func write(w io.Writer, t *trial.Trial, metrics []*trial.Metric) (dropped []string, err error) {
	table, err := tauwrite.NewTable(t, metrics, nil)
	if err != nil {
		return nil, err
	}
	p := packer{Table: table}
	p.header(t)
	p.definitions()
	p.int(len(t.Threads()))
	packed := gzip.NewWriter(w)
	for _, th := range t.Threads() {
		p.thread(th)
		if _, err := packed.Write(p.data); err != nil {
			return nil, err
		}
		p.data = p.data[:0]
	}
	if p.cut {
		p.Drop(fmt.Sprintf("names and attributes are cut at %d bytes", maxString))
	}
	return p.Dropped, packed.Close()
}

func (p *packer) header(t *trial.Trial) {
	p.int(0) // bytes for a reader to skip
	p.attributes(t.Metadata)
	p.int(len(t.Threads()))
	for _, th := range t.Threads() {
		p.int(th.ID.Node, th.ID.Context, th.ID.Thread)
		p.attributes(th.Metadata)
	}
	block := p.data
	p.data = []byte(magic)
	p.int(version, 1, len(block)) // a reader of version 1 skips the block
	p.data = append(p.data, block...)
}

func (p *packer) attributes(metadata map[string]string) {
	p.int(len(metadata))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		p.string(key)
		p.string(metadata[key])
	}
}

func (p *packer) definitions() {
	p.strings(p.Metrics)
	var groups []string
	index := map[string]int{}
	for _, timer := range p.Timers {
		for _, group := range timer.Groups {
			if _, ok := index[group]; !ok {
				index[group], groups = len(groups), append(groups, group)
			}
		}
	}
	p.strings(groups)
	p.int(len(p.Timers))
	for _, timer := range p.Timers {
		p.string(timer.Name)
		p.int(len(timer.Groups))
		for _, group := range timer.Groups {
			p.int(index[group])
		}
	}
	p.strings(p.Events)
}

func (p *packer) thread(th *trial.Thread) {
	rows := p.Rows(th)
	p.int(th.ID.Node, th.ID.Context, th.ID.Thread, len(rows))
	for _, row := range rows {
		p.int(row.Timer)
		p.float(row.Calls, row.Subroutines)
		for m := range p.Metrics {
			p.float(row.Exclusive[m], row.Inclusive[m])
		}
	}
	events := maps.Collect(p.Samples(th))
	p.int(len(events))
	for _, id := range slices.Sorted(maps.Keys(events)) {
		s := events[id]
		if s.Count > math.MaxInt32 {
			p.Drop(fmt.Sprintf("counts of user events stop at %d", math.MaxInt32))
		}
		p.int(id, int(min(s.Count, math.MaxInt32)))
		p.float(s.Min, s.Max, s.Mean, s.SumSqr)
	}
}
