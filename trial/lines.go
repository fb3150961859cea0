package trial

import (
	"errors"
	"fmt"
	"math"
	"sync"
)

// A Line is a line of source code, as reached on one call path.
type Line struct {
	// Path is the call path whose exclusive time holds the line's. It is None where
	// that is not known, as in every flat list.
	Path     ID
	Function string // the one that the line is written in, which may have been inlined
	File     string
	Number   int
}

// Lines hold the sampled time at each source line, by thread and call path. The zero value has none.
//
// A profile without time may have another metric here instead, such as Callgrind's
// count of instructions. The trial's metadata "Metric Of Source Lines" then names it.
type Lines struct {
	// Seconds has a row for each thread. Its ids are places in [Lines.All].
	Seconds Column
	// Summed, if set, stands in for Seconds, where the source has only the sums over all threads.
	// It is empty in a part of such a trial, since a sum cannot be taken apart.
	Summed *Row

	all []Line
	ids map[Line]ID
}

// Add returns a line's id, adding the line if it is new.
func (l *Lines) Add(line Line) ID {
	id, known := l.ids[line]
	if !known {
		if l.ids == nil {
			l.ids = map[Line]ID{}
		}
		id = ID(len(l.all))
		l.all, l.ids[line] = append(l.all, line), id
	}
	return id
}

// All returns the lines by id. The slice aliases them.
func (l *Lines) All() []Line { return l.all }

// SetLines gives the trial source lines. Load is called once, when they are first needed.
func (t *Trial) SetLines(load func() (*Lines, error)) {
	t.lines = sync.OnceValues(func() (*Lines, error) {
		lines, err := load()
		if err == nil {
			err = t.checkLines(lines)
		}
		if err != nil {
			return nil, fmt.Errorf("source lines: %w", err)
		}
		return lines, nil
	})
}

// HasLines reports whether the trial was given source lines, without loading them.
func (t *Trial) HasLines() bool { return t.lines != nil }

// Lines returns the source lines for reading. They are empty if the trial has none.
func (t *Trial) Lines() (*Lines, error) {
	if t.lines == nil {
		return &Lines{}, nil
	}
	return t.lines()
}

func (t *Trial) checkLines(lines *Lines) error {
	for _, line := range lines.all {
		if line.Path < None || int(line.Path) >= len(t.paths) {
			return fmt.Errorf("%s:%d is on a call path that does not exist", line.File, line.Number)
		}
	}
	check := func(row Row) error {
		valid := len(row.IDs) == len(row.Values)
		for i := 0; valid && i < len(row.IDs); i++ {
			valid = row.IDs[i] >= 0 && int(row.IDs[i]) < len(lines.all) && !math.IsNaN(row.Values[i])
		}
		if !valid {
			return errors.New("a time is not a number, or its line does not exist")
		}
		return nil
	}
	if lines.Summed != nil {
		return check(*lines.Summed)
	}
	for i := range lines.Seconds.rows {
		if err := check(lines.Seconds.rows[i].settle(Sum)); err != nil {
			return err
		}
	}
	return nil
}
