package native

import "github.com/stint/stint/trial"

// A seriesLayout is a time series whose nodes are still blocks.
type seriesLayout struct {
	trial.TimeSeries
	nodes []block
}

func (e *encoder) seriesLayout(l *seriesLayout) {
	if e.flag(l != nil); l == nil {
		return
	}
	e.pairs(l.Colours)
	e.flag(l.NoMarks)
	e.texts(l.Warnings)
	e.count(len(l.nodes))
	for _, b := range l.nodes {
		e.number(b.size)
	}
}

func (d *decoder) seriesLayout() *seriesLayout {
	if !d.flag() {
		return nil
	}
	l := &seriesLayout{TimeSeries: trial.TimeSeries{Colours: d.pairs(), NoMarks: d.flag(), Warnings: d.texts()}}
	d.each(func() { l.nodes = append(l.nodes, d.block(0)) })
	return l
}

// readings makes a row of the times and one of each track, all with the ids 0, 1, 2 and so on.
func (e *encoder) readings(node *trial.Readings) {
	ids := make([]trial.ID, len(node.Times))
	for i := range ids {
		ids[i] = trial.ID(i)
	}
	rows := []trial.Row{{IDs: ids, Values: node.Times}}
	e.flag(node.Unfinished)
	e.count(len(node.Tracks))
	for _, track := range node.Tracks {
		e.number(int64(track.Rank))
		e.text(track.Kind)
		e.text(track.Name)
		e.text(track.Colour)
		rows = append(rows, trial.Row{IDs: ids, Values: track.Values})
	}
	e.rows(rows, original{})
}

func (d *decoder) readings() *trial.Readings {
	node := &trial.Readings{Unfinished: d.flag()}
	d.each(func() {
		node.Tracks = append(node.Tracks, trial.Track{Rank: int(d.number()), Kind: d.text(), Name: d.text(), Colour: d.text()})
	})
	if rows := d.rows(1+len(node.Tracks), maxList, original{}); rows != nil {
		node.Times = rows[0].Values
		for i, row := range rows[1:] {
			node.Tracks[i].Values = row.Values
		}
	}
	return node
}

func (w *writer) series(t *trial.Trial) (*seriesLayout, error) {
	series, err := t.TimeSeries()
	if err != nil || len(series.Nodes)+len(series.Warnings) == 0 {
		return nil, err
	}
	l := &seriesLayout{TimeSeries: *series}
	for _, node := range series.Nodes {
		l.nodes = append(l.nodes, w.encode(func(e *encoder) { e.readings(node) }))
	}
	return l, nil
}

func (s *source) series(l *seriesLayout) (*trial.TimeSeries, error) {
	series := l.TimeSeries
	for _, b := range l.nodes {
		if err := s.decode(b, func(d *decoder) { series.Nodes = append(series.Nodes, d.readings()) }); err != nil {
			return nil, err
		}
	}
	return &series, nil
}
