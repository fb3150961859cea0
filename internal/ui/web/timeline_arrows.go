package web

import (
	"slices"
	"sort"

	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/internal/profile/waits"
	"github.com/stint/stint/trial"
)

// maxArrows is more than anyone can follow.
const maxArrows = 400

// An arrow is a message, from the start of the call that sent it to the end of the call that received it.
type arrow struct {
	Rows  [2]int   `json:"rows"`
	Times [2]exact `json:"times"`
	Bytes uint64   `json:"bytes"`
}

// addArrows draws the messages that have both ends in the picture.
func (sc *scope) addArrows(p *timelinePicture, rows []timelineRow) error {
	type stretch struct{ first, end int }
	shown, count := make([]stretch, len(rows)), 0
	for i, row := range rows {
		if row.trace != nil {
			before := func(step int) int {
				return sort.Search(len(row.trace.Exchanges), func(e int) bool { return int(row.trace.Exchanges[e].Step) >= step })
			}
			shown[i] = stretch{before(timeline.StepAt(row.trace, row.span.From)), before(timeline.StepAt(row.trace, row.span.Until) + 1)}
			count += shown[i].end - shown[i].first
		}
	}
	const exchangesAMessage = 4 // where neither end blocks
	if p.Crowded = count > exchangesAMessage*maxArrows; p.Crowded {
		return nil
	}
	sent, received := map[uint64]arrow{}, map[uint64]arrow{}
	var order []uint64
	for i, row := range rows {
		if shown[i].first == shown[i].end {
			continue
		}
		operations, err := sc.operationsOf(row.thread)
		if err != nil {
			return err
		}
		for at := shown[i].first; at < shown[i].end; at++ {
			e, op := row.trace.Exchanges[at], operations[at]
			call := timeline.StepSpan(row.trace, int(e.Step))
			end := arrow{[2]int{i, i}, [2]exact{exact(call.From), exact(call.Until)}, e.Bytes}
			if e.Kind == trial.SendOperation && op.Posts {
				sent[op.Match], order = end, append(order, op.Match)
			} else if e.Kind == trial.ReceiveOperation && op.Completes {
				received[op.Match] = end
			}
		}
	}
	for _, match := range order {
		if to, ok := received[match]; ok {
			from := sent[match]
			p.Arrows = append(p.Arrows, arrow{[2]int{from.Rows[0], to.Rows[1]}, [2]exact{from.Times[0], to.Times[1]}, from.Bytes})
		}
	}
	if p.Crowded = len(p.Arrows) > maxArrows; p.Crowded {
		p.Arrows = []arrow{}
	}
	return nil
}

// operationsOf matches the exchanges of all threads of a rank together, since they share its channels.
func (p *profile) operationsOf(th *trial.Thread) ([]waits.Operation, error) {
	all, rank := p.t.Threads(), th.ID.Node
	threads := all[sort.Search(len(all), func(i int) bool { return all[i].ID.Node >= rank }):sort.Search(len(all), func(i int) bool { return all[i].ID.Node > rank })]
	operations, err := p.operations.Get(rank, func() ([][]waits.Operation, error) {
		traces := make([]*trial.Trace, len(threads))
		for i, own := range threads {
			var err error
			if traces[i], err = p.t.Trace(own); err != nil {
				return nil, err
			}
		}
		return waits.NewMatcher(p.t).Match(rank, traces), nil
	})
	if err != nil {
		return nil, err
	}
	return operations[slices.Index(threads, th)], nil
}
