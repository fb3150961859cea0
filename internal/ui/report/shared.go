package report

import (
	"github.com/stint/stint/internal/formats/tabular"
	"github.com/stint/stint/trial"
)

// This file holds what the web page must word and work out as a report does.

// Subject returns a report's title: the program, and its ranks and threads.
func Subject(t *trial.Trial) (program, extent string) { return programName(t), size(t) }

// UsualThreads returns how a report combines a metric's threads unless it is told.
func UsualThreads(t *trial.Trial, metric *trial.Metric) tabular.Threads {
	return (&report{t: t}).usualThreads(metric)
}

// Matcher returns the test that the filter's Name puts names to.
func (f Filter) Matcher() func(name string) bool { return f.matcher() }

// HasPeers reports whether a trial says which ranks exchanged messages.
func HasPeers(t *trial.Trial) bool { return len(peerEvents(t)) > 0 }

// A Flow is what one rank sent to another.
type Flow struct {
	From, To        int
	Bytes, Messages float64
}

// Flows returns the traffic between each pair of ranks that had any.
func Flows(t *trial.Trial) []Flow {
	all, _ := sent(t, t.Threads())
	flows := make([]Flow, len(all))
	for i, pair := range all {
		flows[i] = Flow{pair.from, pair.to, pair.bytes, pair.messages}
	}
	return flows
}

// EventUnit returns the unit of a user event's values, where its name tells.
func EventUnit(name string) trial.Unit { return userRow{name: name}.unit() }

// Deviation returns a user event's standard deviation.
func Deviation(s trial.Samples) float64 { return deviation(s) }
