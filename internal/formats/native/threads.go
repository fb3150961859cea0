package native

import (
	"math"
	"slices"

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
	for _, th := range t.Threads() {
		e.threadID(th.ID)
		if e.flag(th.Metadata != nil); th.Metadata != nil { // Finish tells nil from empty
			e.pairs(th.Metadata)
		}
		if e.flag(th.Halt != nil); th.Halt != nil {
			e.halt(th.Halt)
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
			th.Halt = d.halt(t)
		}
		if d.version2 {
			return
		}
		th.Host, th.Kind = d.text(), trial.ThreadKind(d.below(int(trial.MergedProcesses)+1))
		if d.flag() {
			parent := d.threadID()
			th.Parent = &parent
		}
	})
	if original != len(t.Threads()) {
		t.SetOriginalThreads(original)
	}
}

func (e *encoder) halt(h *trial.Halt) {
	e.text(h.Reason)
	e.number(int64(h.Path + 1))
	e.float(h.Seconds)
	e.number(int64(h.Cause.Kind))
	e.number(int64(h.Cause.Code))
	var frames []*trial.Frame
	for f := h.Stack; f != nil; f = f.Caller {
		frames = append(frames, f)
	}
	e.count(len(frames))
	for _, f := range slices.Backward(frames) {
		e.text(f.Function)
		e.text(f.File)
		e.number(int64(f.Line))
	}
}

func (d *decoder) halt(t *trial.Trial) *trial.Halt {
	h := &trial.Halt{Reason: d.text(), Path: trial.ID(d.below(t.Len(trial.Tree)+1) - 1), Seconds: d.float()}
	if !d.version2 {
		h.Cause = trial.Cause{Kind: trial.CauseKind(d.below(int(trial.CollectorKilled) + 1)), Code: int(d.number())}
		d.each(func() {
			h.Stack = &trial.Frame{Function: d.text(), File: d.text(), Line: int(d.number()), Caller: h.Stack}
		})
	}
	return h
}

func (e *encoder) absences(absences []trial.Absence) {
	e.count(len(absences))
	for _, a := range absences {
		e.text(a.Host)
		e.float(a.Seconds)
		e.text(a.Reason)
		e.count(len(a.Ranks))
		for _, r := range a.Ranks {
			e.number(int64(r.First))
			e.number(int64(r.Last))
		}
	}
}

func (d *decoder) absences() (absences []trial.Absence) {
	d.each(func() {
		a := trial.Absence{Host: d.text(), Seconds: d.float(), Reason: d.text()}
		d.each(func() { a.Ranks = append(a.Ranks, trial.RankRange{First: int(d.number()), Last: int(d.number())}) })
		absences = append(absences, a)
	})
	return absences
}
