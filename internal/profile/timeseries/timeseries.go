// Package timeseries records and plots how a run goes over time, as the perfometer did.
//
// A node's collector notes running totals, never rates. So any two readings give the exact
// mean rate between them, and a long run stays small by just dropping readings.
package timeseries

import (
	"math"

	"github.com/stint/stint/trial"
)

// A Total names something that only grows as a process runs, so that two readings give a rate.
type Total struct {
	Kind   string
	Name   string
	Colour string // of a mark, as #rrggbb
}

// The kinds of Total. Files and SQL hold these words.
const (
	Lifetime       = "time" // in seconds, as are the next four
	InMPI          = "mpi"  // or in OpenSHMEM
	Busy           = "busy" // CPU time, by the samples
	InMark         = "mark"
	MachineSeconds = "clock"
	BytesSent      = "sent"
	Counted        = "own" // by the program
	MachineCounted = "machine"
	Triggers       = "triggers"
	TriggeredSum   = "sum"
	// Resident is a size in a Reading. Its track adds that up over time, in byte-seconds.
	Resident = "resident"
)

const (
	// DefaultMark is the phase before the first mark.
	DefaultMark = "default"
	// OtherMarks stands for the marks that are over a limit.
	OtherMarks = "(others)"
)

func totalOf(track trial.Track) Total { return Total{track.Kind, track.Name, track.Colour} }

// Start returns when the first process began, in seconds since 1970.
func Start(series *trial.TimeSeries) float64 {
	start := math.Inf(1)
	for _, node := range series.Nodes {
		start = min(start, node.Times[0])
	}
	return start
}

// End returns the time of a node's last reading.
func End(node *trial.Readings) float64 { return node.Times[len(node.Times)-1] }
