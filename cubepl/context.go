package cubepl

import (
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

// A contextVariable tells a formula what it is being evaluated for.
type contextVariable struct {
	traits traits
	at     func(m *machine, i int) value
	length string // the variable that holds its size, if that is not 1
}

// locationKind is Cube's number for a location, among the kinds of system elements.
const locationKind = 7

var contextVariables = map[string]*contextVariable{
	"calculation::metric::id":      scalar(0, func(m *machine) int { return m.target.id }),
	"calculation::callpath::state": scalar(0, func(m *machine) int { return int(truth(m.kind == trial.Exclusive)) }),
	"calculation::callpath::id": {byRow, func(m *machine, i int) value {
		if only, several := m.paths(); several == nil && only != trial.None && i == 0 {
			return integer(only)
		} else if i >= 0 && i < len(several) {
			return integer(several[i])
		}
		return number(-1)
	}, "calculation::callpath::#elements"},
	"calculation::callpath::#elements": scalar(byRow, func(m *machine) int {
		only, several := m.paths()
		return max(len(several), int(truth(only != trial.None)))
	}),
	"calculation::region::id":        scalar(byRow, func(m *machine) int { return int(m.region()) }),
	"calculation::region::#elements": scalar(byRow, func(m *machine) int { return int(truth(m.region() != trial.None)) }),

	"calculation::sysres::id":        ofLocation(func(e *cubemodel.Element) int { return e.ID }),
	"calculation::sysres::sysid":     ofLocation(func(e *cubemodel.Element) int { return e.SysID }),
	"calculation::sysres::kind":      ofLocation(func(*cubemodel.Element) int { return locationKind }),
	"calculation::sysres::#elements": ofLocation(func(*cubemodel.Element) int { return 1 }),
	"calculation::sysres::state":     scalar(0, func(*machine) int { return 0 }),
}

func scalar(depends traits, get func(*machine) int) *contextVariable {
	return &contextVariable{traits: depends, at: func(m *machine, i int) value {
		if i != 0 {
			return unset
		}
		return integer(get(m))
	}}
}

// ofLocation is 0 for all threads together, as in Cube.
func ofLocation(get func(*cubemodel.Element) int) *contextVariable {
	return scalar(byIdentity, func(m *machine) int {
		if m.thread == nil {
			return 0
		}
		return get(m.report.world.locationOf()[m.thread])
	})
}

// paths returns the call path of the present row, or those that it is the sum of.
func (m *machine) paths() (only trial.ID, several []trial.ID) {
	w := m.report.world
	switch {
	case m.ids == nil: // in an init program or an aggregation expression
		return trial.None, nil
	case m.ids[m.lane] == trial.None:
		return trial.None, w.roots()
	case m.view == trial.Tree || w.trial.Shape == trial.FlatList:
		return m.ids[m.lane], nil
	case w.trial.Shape == trial.CutPaths:
		return trial.ID(w.trial.Len(trial.Tree)) + m.ids[m.lane], nil
	}
	return trial.None, w.pathsOf()[m.ids[m.lane]]
}

func (m *machine) region() trial.ID {
	if m.view == trial.Flat {
		return m.ids[m.lane]
	}
	path, several := m.paths()
	if len(several) > 0 {
		path = several[0]
	}
	if path == trial.None {
		return trial.None
	}
	return m.report.world.path(int(path)).Region
}
