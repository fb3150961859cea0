package native

import (
	"slices"

	"github.com/stint/stint/trial"
)

// This file is the part of the index that says where threads halted. A communicator
// is written once, where it first occurs, since every rank of a large job may name it.

type haltEncoder struct {
	*encoder
	communicators map[*trial.Communicator]int
}

type haltDecoder struct {
	*decoder
	paths         int
	communicators []*trial.Communicator
}

func (e haltEncoder) halt(h *trial.Halt) {
	e.place(h)
	e.count(len(h.Others))
	for _, other := range h.Others {
		e.place(other)
	}
	e.count(len(h.Pending))
	for _, op := range h.Pending {
		e.operation(op)
		if e.flag(op.Stray != nil); op.Stray != nil {
			e.operation(*op.Stray)
		}
	}
}

func (d *haltDecoder) halt() *trial.Halt {
	h := d.place()
	if d.version2 {
		return h
	}
	d.each(func() { h.Others = append(h.Others, d.place()) })
	d.each(func() {
		op := d.operation()
		if d.flag() {
			stray := d.operation()
			op.Stray = &stray
		}
		h.Pending = append(h.Pending, op)
	})
	return h
}

func (e haltEncoder) place(h *trial.Halt) {
	e.text(h.Reason)
	e.number(int64(h.Path + 1))
	e.float(h.Seconds)
	e.number(int64(h.Cause.Kind))
	e.number(int64(h.Cause.Code))
	e.stack(h.Stack)
	e.number(int64(h.State))
	e.text(h.Detail)
	e.float(h.Seen)
}

func (d *haltDecoder) place() *trial.Halt {
	h := &trial.Halt{Reason: d.text(), Path: trial.ID(d.below(d.paths+1) - 1), Seconds: d.float()}
	if !d.version2 {
		h.Cause = trial.Cause{Kind: trial.CauseKind(d.below(int(trial.OutOfMemory) + 1)), Code: int(d.number())}
		h.Stack, h.State, h.Detail, h.Seen = d.stack(), trial.State(d.below(int(trial.StateFailed)+1)), d.text(), d.float()
	}
	return h
}

func (e haltEncoder) stack(innermost *trial.Frame) {
	var frames []*trial.Frame
	for f := innermost; f != nil; f = f.Caller {
		frames = append(frames, f)
	}
	e.count(len(frames))
	for _, f := range slices.Backward(frames) {
		e.text(f.Function)
		e.text(f.File)
		e.number(int64(f.Line))
		e.flag(f.Library)
	}
}

func (d *haltDecoder) stack() (innermost *trial.Frame) {
	d.each(func() {
		innermost = &trial.Frame{Function: d.text(), File: d.text(), Line: int(d.number()), Library: d.flag(), Caller: innermost}
	})
	return innermost
}

func (e haltEncoder) operation(op trial.Operation) {
	for _, n := range []int{int(op.Kind), op.Peer, op.Tag, op.Number} {
		e.number(int64(n))
	}
	e.flag(op.Matched)
	e.communicator(op.Communicator)
}

func (d *haltDecoder) operation() trial.Operation {
	return trial.Operation{
		Kind: trial.OperationKind(d.below(int(trial.FinalizeOperation) + 1)), Peer: int(d.number()), Tag: int(d.number()), Number: int(d.number()),
		Matched: d.flag(), Communicator: d.communicator(),
	}
}

func (e haltEncoder) communicator(c *trial.Communicator) {
	if number, known := e.communicators[c]; known || c == nil {
		e.number(int64(number))
		return
	}
	e.communicators[c] = len(e.communicators) + 1
	e.number(int64(e.communicators[c]))
	e.text(c.Name)
	e.ranks(c.Ranks)
	e.count(len(c.Collectives))
	for _, each := range c.Collectives {
		e.number(int64(each.Number))
		e.text(each.Call)
		e.number(int64(each.Root))
		e.ranks(each.Ranks)
		e.stack(each.Stack)
	}
}

func (d *haltDecoder) communicator() *trial.Communicator {
	switch number := d.below(len(d.communicators) + 2); {
	case number == 0:
		return nil
	case number <= len(d.communicators):
		return d.communicators[number-1]
	}
	c := &trial.Communicator{Name: d.text(), Ranks: d.ranks()}
	d.each(func() {
		c.Collectives = append(c.Collectives, trial.Collective{Number: int(d.number()), Call: d.text(), Root: int(d.number()), Ranks: d.ranks(), Stack: d.stack()})
	})
	d.communicators = append(d.communicators, c)
	return c
}
