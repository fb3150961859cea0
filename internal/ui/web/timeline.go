package web

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/internal/profile/cut"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/trial"
)

// The picture of a timeline has so many lines and columns at most, whatever the run's size.
const (
	maxLines, maxColumns = 400, 600
	maxLinesARow         = 24
	colouredRegions      = 6
)

// A shade is what a pixel of a timeline stands for.
type shade struct {
	Name     string `json:"name"`
	Activity string `json:"activity"`
	Colour   int    `json:"colour"` // its place among the run's largest regions, or -1
}

// A timelinePicture has a row of some lines for each thread that it shows. A column's lines divide its time.
type timelinePicture struct {
	axis
	Count   int     `json:"count"` // of the chosen threads
	From    exact   `json:"from"`
	Until   exact   `json:"until"`
	End     exact   `json:"end"` // of the run
	Columns int     `json:"columns"`
	Shades  []shade `json:"shades"`
	// Lines has pairs of a shade, or -1 for none, and the columns that it fills.
	Lines     [][]int32 `json:"lines"`
	Traced    bool      `json:"traced"` // some rows show single calls
	HasTraces bool      `json:"hasTraces"`
	Arrows    []arrow   `json:"arrows"`
	Crowded   bool      `json:"crowded"` // there are too many messages to draw
}

func (sc *scope) timeline(q query) (any, error) {
	if !timeline.Has(sc.t) {
		return nil, timeline.ErrNone
	}
	end, err := sc.end()
	if err != nil {
		return nil, err
	}
	span, err := timeline.ParseSpan(cmp.Or(q.Get("span"), ":"))
	if span = span.Within(timeline.Span{Until: end}); err != nil || span.Length() < 1e-9 {
		return nil, cmp.Or(err, errors.New("nothing ran in that span"))
	}
	p := &timelinePicture{
		axis: sc.axisOf(maxLines), Count: len(sc.threads), From: exact(span.From), Until: exact(span.Until), End: exact(end),
		Columns: q.whole("bins", maxColumns, 1, maxColumns), HasTraces: sc.t.HasTraces(), Shades: []shade{}, Arrows: []arrow{},
	}
	brush, err := sc.newBrush(q.Get("shade") == "waiting")
	if err != nil {
		return nil, err
	}
	rows, errs := make([]timelineRow, len(p.bins)), make([]error, len(p.bins))
	parallel.Do(len(rows), func(i int) {
		rows[i] = timelineRow{thread: p.bins[i][0], span: span, columns: p.Columns, lines: make([][]int32, min(maxLines/len(rows), maxLinesARow))}
		errs[i] = rows[i].paint(brush)
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	p.gather(rows, brush)
	if len(rows) == p.Count {
		err = sc.addArrows(p, rows)
	}
	return p, err
}

// gather numbers the shades that the rows have used.
func (p *timelinePicture) gather(rows []timelineRow, b *brush) {
	numbers := map[int32]int32{noShade: -1}
	for _, row := range rows {
		p.Traced = p.Traced || row.trace != nil
		for _, line := range row.lines {
			for i := 0; i < len(line); i += 2 {
				number, known := numbers[line[i]]
				if !known {
					number, numbers[line[i]] = int32(len(p.Shades)), int32(len(p.Shades))
					p.Shades = append(p.Shades, b.describe(line[i]))
				}
				line[i] = number
			}
			p.Lines = append(p.Lines, line)
		}
	}
}

// during returns the profile of the span that a question names.
func (p *profile) during(q query) (*profile, error) {
	span, err := timeline.ParseSpan(q.Get("span"))
	if err != nil {
		return nil, err
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	t, err := cut.Out(p.t, span)
	if err != nil {
		return nil, err
	}
	return newProfile(t), nil
}

// endOf looks at as many threads as a picture has room for, since a run's threads end at much the same time.
func endOf(t *trial.Trial) (float64, error) {
	threads := t.Threads()
	ends, errs := make([]float64, min(len(threads), maxLines)), make([]error, min(len(threads), maxLines))
	parallel.Do(len(ends), func(i int) {
		line, trace, err := timeline.Finest(t, threads[i*len(threads)/len(ends)], timeline.Span{Until: math.MaxFloat32}, 0)
		if errs[i] = err; trace != nil {
			ends[i] = timeline.ExtentOfTrace(trace).Until
		} else if err == nil {
			ends[i] = timeline.Extent(line).Until
		}
	})
	return slices.Max(append(ends, 0)), cmp.Or(errs...)
}
