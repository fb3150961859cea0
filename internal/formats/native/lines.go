package native

import "github.com/stint/stint/trial"

// A linesLayout says where the source lines lie: their list, and then their seconds as a column's blocks.
type linesLayout struct {
	list    block
	seconds []block
}

func (e *encoder) linesLayout(l *linesLayout) {
	if e.flag(l != nil); l != nil {
		e.number(l.list.size)
		e.blocks(l.seconds)
	}
}

func (d *decoder) linesLayout(t *trial.Trial) *linesLayout {
	if !d.flag() {
		return nil
	}
	return &linesLayout{d.block(0), d.blocks(len(t.Threads()))}
}

func (e *encoder) lineList(lines *trial.Lines) {
	e.count(len(lines.All()))
	for _, line := range lines.All() {
		e.number(int64(line.Path + 1))
		e.text(line.Function)
		e.text(line.File)
		e.number(int64(line.Number))
	}
	if e.flag(lines.Summed != nil); lines.Summed != nil {
		e.rows([]trial.Row{*lines.Summed}, original{})
	}
}

func (d *decoder) lineList(paths int) *trial.Lines {
	lines := &trial.Lines{}
	d.each(func() {
		next := trial.ID(len(lines.All()))
		if line := (trial.Line{Path: trial.ID(d.below(paths+1) - 1), Function: d.text(), File: d.text(), Number: int(d.number())}); lines.Add(line) != next {
			d.fail("%s:%d comes twice", line.File, line.Number)
		}
	})
	if d.flag() {
		if rows := d.rows(1, len(lines.All()), original{}); rows != nil {
			lines.Summed = &rows[0]
		}
	}
	return lines
}

func (w *writer) lines(t *trial.Trial) (*linesLayout, error) {
	lines, err := t.Lines()
	if err != nil || len(lines.All()) == 0 && lines.Summed == nil {
		return nil, err
	}
	list := w.encode(func(e *encoder) { e.lineList(lines) })
	return &linesLayout{list, w.blocks(rowsOf(&lines.Seconds, t.Threads()), original{})}, nil
}

func (s *source) lines(l *linesLayout) (lines *trial.Lines, err error) {
	if err := s.decode(l.list, func(d *decoder) { lines = d.lineList(len(s.regions)) }); err != nil {
		return nil, err
	}
	rows, err := s.allRows(l.seconds, len(lines.All()), original{})
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		lines.Seconds.SetRow(s.threads[i], row)
	}
	return lines, nil
}
