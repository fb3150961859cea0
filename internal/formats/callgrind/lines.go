package callgrind

import (
	"slices"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A lineCost is the first event's at a source line. A part may list a line several times.
type lineCost struct {
	activation, number int32
	file               *string
	cost               float64
}

// addLine merges a line with one shortly before, as those of a statement's instructions lie close together.
func (p *part) addLine(line lineCost) {
	const near = 8
	for i := len(p.lines) - 1; i >= max(len(p.lines)-near, 0); i-- {
		if known := &p.lines[i]; known.number == line.number && known.file == line.file && known.activation == line.activation {
			known.cost += line.cost
			return
		}
	}
	p.lines = append(p.lines, line)
}

// partLines are kept as they were read, since adding them up takes as long as all the rest.
type partLines struct {
	thread  *trial.Thread
	event   event
	regions []trial.ID // by activation
	lines   []lineCost
}

// knowsLines is false for a tool that gives each function's whole cost to its first line.
func (p partLines) knowsLines() bool {
	first := map[int32]int32{}
	return slices.ContainsFunc(p.lines, func(line lineCost) bool {
		if first[line.activation] == 0 {
			first[line.activation] = line.number
		}
		return first[line.activation] != line.number
	})
}

func attachLines(t *trial.Trial, parts []partLines) {
	if !slices.ContainsFunc(parts, partLines.knowsLines) {
		return
	}
	if main := t.Metrics()[0]; main.Unit != trial.Seconds {
		t.Metadata[wellknown.LinesMetricKey] = main.Name
	}
	t.SetLines(func() (*trial.Lines, error) {
		lines := &trial.Lines{}
		for _, p := range parts {
			for _, line := range p.lines {
				id := lines.Add(trial.Line{Path: trial.None, Function: t.Region(p.regions[line.activation]).Name, File: *line.file, Number: int(line.number)})
				lines.Seconds.Add(p.thread, id, p.event.scale(line.cost))
			}
		}
		return lines, nil
	})
}
