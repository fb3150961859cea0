package taurows

import (
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// metadata keeps an attribute once for as long as all threads agree on it. TAU
// repeats a hundred of them in every file.
type metadata struct {
	attributes map[string]*attribute
	described  map[*trial.Thread]bool
	last       *trial.Thread
}

type attribute struct {
	key, value string
	varies     bool
	holders    []*trial.Thread // those that have the value, until it varies
}

// MetricKey is the attribute that names a file's metric. It says nothing of the thread.
const MetricKey = "Metric Name"

// SetMetadata records an attribute of a thread.
func (b *Builder) SetMetadata(th *trial.Thread, key, value string) {
	if key == MetricKey {
		return
	}
	m := &b.metadata
	if m.attributes == nil {
		m.attributes, m.described = map[string]*attribute{}, map[*trial.Thread]bool{}
	}
	if th != m.last {
		m.described[th], m.last = true, th
	}
	a := m.attributes[key]
	if a == nil {
		a = &attribute{key: strings.Clone(key), value: strings.Clone(value)}
		m.attributes[a.key] = a
	}
	if value != a.value {
		a.distribute()
		a.value = strings.Clone(value)
	}
	if a.varies {
		th.SetMetadata(a.key, a.value)
	} else if n := len(a.holders); n == 0 || a.holders[n-1] != th {
		a.holders = append(a.holders, th)
	}
}

func (a *attribute) distribute() {
	for _, th := range a.holders {
		th.SetMetadata(a.key, a.value)
	}
	a.varies, a.holders = true, nil
}

// finish gives the trial the attributes on which all processes agree. Older
// versions of TAU describe only a process's first thread in full.
func (m *metadata) finish(t *trial.Trial) {
	processes := 0
	for th := range m.described {
		if th.ID.Thread == 0 {
			processes++
		}
	}
	var counted []*trial.Thread // most attributes have the same holders
	holders := map[*trial.Thread]bool{}
	for _, a := range m.attributes {
		if a.varies {
			continue
		}
		if !slices.Equal(a.holders, counted) {
			clear(holders)
			for _, th := range a.holders {
				if th.ID.Thread == 0 {
					holders[th] = true
				}
			}
			counted = a.holders
		}
		if _, taken := t.Metadata[a.key]; !taken && processes > 0 && len(holders) == processes {
			t.Metadata[a.key] = a.value
		} else {
			a.distribute()
		}
	}
}
