package native

import (
	"math"

	"github.com/stint/stint/trial"
)

// This file is the part of the index that describes threads, and the ranks that a run lacks.

func (e *encoder) threadID(id trial.ThreadID) {
	e.number(int64(id.Node))
	e.number(int64(id.Context))
	e.number(int64(id.Thread))
}

func (d *decoder) threadID() trial.ThreadID {
	return trial.ThreadID{Node: int(d.number()), Context: int(d.number()), Thread: int(d.number())}
}

func (e *encoder) threads(t *trial.Trial) {
	e.number(int64(t.OriginalThreads()))
	e.count(len(t.Threads()))
	halts := haltEncoder{e, map[*trial.Communicator]int{}}
	for _, th := range t.Threads() {
		e.threadID(th.ID)
		if e.flag(th.Metadata != nil); th.Metadata != nil { // Finish tells nil from empty
			e.pairs(th.Metadata)
		}
		if e.flag(th.Halt != nil); th.Halt != nil {
			halts.halt(th.Halt)
		}
		e.text(th.Host)
		e.number(int64(th.Kind))
		if e.flag(th.Parent != nil); th.Parent != nil {
			e.threadID(*th.Parent)
		}
	}
}

func (d *decoder) threads(t *trial.Trial) {
	original := d.below(math.MaxInt)
	var last *trial.Thread
	halts := haltDecoder{decoder: d, paths: t.Len(trial.Tree)}
	d.each(func() {
		th := t.AddThread(d.threadID())
		if last != nil && last.ID.Compare(th.ID) >= 0 {
			d.fail("thread %s is out of order", th.ID)
		}
		last = th
		if d.flag() {
			if th.Metadata = d.pairs(); th.Metadata == nil {
				th.Metadata = map[string]string{}
			}
		}
		if d.flag() {
			th.Halt = halts.halt()
		}
		if d.version2 {
			return
		}
		th.Host, th.Kind = d.text(), trial.ThreadKind(d.below(int(trial.GPUStream)+1))
		if d.flag() {
			parent := d.threadID()
			th.Parent = &parent
		}
	})
	if original != len(t.Threads()) {
		t.SetOriginalThreads(original)
	}
}

func (e *encoder) absences(absences []trial.Absence) {
	e.count(len(absences))
	for _, a := range absences {
		e.text(a.Host)
		e.float(a.Seconds)
		e.text(a.Reason)
		e.ranks(a.Ranks)
	}
}

func (d *decoder) absences() (absences []trial.Absence) {
	d.each(func() {
		absences = append(absences, trial.Absence{Host: d.text(), Seconds: d.float(), Reason: d.text(), Ranks: d.ranks()})
	})
	return absences
}

func (e *encoder) ranks(ranges []trial.RankRange) {
	e.count(len(ranges))
	for _, r := range ranges {
		e.number(int64(r.First))
		e.number(int64(r.Last))
	}
}

func (d *decoder) ranks() (ranges []trial.RankRange) {
	d.each(func() { ranges = append(ranges, trial.RankRange{First: int(d.number()), Last: int(d.number())}) })
	return ranges
}
