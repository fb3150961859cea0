package timeseries

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// A Quantity is something to plot: how much one total grows in a second, or for each unit of another.
type Quantity struct {
	Name    string
	Meaning string
	Unit    string // MFLOP/s, share, bytes, bytes/s, cores, or empty for a plain number

	of, per Total
	scale   float64
	order   int
}

var flopNames = []string{"papi_fp_ops", "papi_dp_ops", "papi_sp_ops", "flop", "flops", "fp_ops"}

// Quantities returns what a time series can show, the best measure of progress first.
func Quantities(series *trial.TimeSeries) (all []Quantity) {
	totals := map[Total]bool{}
	for _, node := range series.Nodes {
		for _, track := range node.Tracks {
			totals[totalOf(track)] = true
		}
	}
	for total := range maps.Keys(totals) {
		all = append(all, quantitiesOf(total)...)
	}
	slices.SortFunc(all, func(a, b Quantity) int { return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.Name, b.Name)) })
	return all
}

func quantitiesOf(total Total) []Quantity {
	const hardwareFlops, ownFlops, ownCounts, machineCounts, inMPI, ownEvents, traffic, busy, memory, messageEvents = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	rate := func(order int, name, meaning, unit string) Quantity {
		return Quantity{Name: name, Meaning: meaning, Unit: unit, of: total, scale: 1, order: order}
	}
	flops := slices.Index(flopNames, strings.ToLower(total.Name))
	events := ownEvents
	if strings.HasPrefix(total.Name, "Message size") {
		events = messageEvents
	}
	switch total.Kind {
	case Counted, MachineCounted:
		q, whose := rate(ownCounts, total.Name+" per second", "", ""), "as the program itself counts them"
		if total.Kind == MachineCounted {
			q.order, whose = machineCounts, "as the machine counts them"
		}
		if q.Meaning = total.Name + " per second, " + whose; flops >= 0 {
			q.Name, q.Meaning, q.Unit, q.scale = "MFLOP/s ("+total.Name+")", "Floating-point operations, "+whose, "MFLOP/s", 1e-6
			if q.order = ownFlops; total.Kind == MachineCounted {
				q.order = hardwareFlops - len(flopNames) + flops
			}
		}
		return []Quantity{q}
	case MachineSeconds:
		return []Quantity{rate(machineCounts, total.Name+" per second", "Cores in use, by the counter "+total.Name, "cores")}
	case InMPI:
		q := rate(inMPI, "Share of time in MPI", "The share of the time that is spent in MPI or OpenSHMEM", "share")
		q.per = Total{Kind: Lifetime}
		return []Quantity{q}
	case BytesSent:
		return []Quantity{rate(traffic, "Bytes sent per second", "What is sent to other ranks", "bytes/s")}
	case Busy:
		return []Quantity{rate(busy, "Cores in use", "CPU time per second, by the samples", "cores")}
	case Resident:
		return []Quantity{rate(memory, "Resident memory", "The memory that the processes hold, added up", "bytes")}
	case Triggers:
		return []Quantity{rate(events, total.Name+": events per second", "How often the user event "+total.Name+" is triggered in a second", "")}
	case TriggeredSum:
		mean := rate(events, total.Name+": mean value", "The mean of the values of the user event "+total.Name, "")
		mean.per = Total{Kind: Triggers, Name: total.Name}
		return []Quantity{mean, rate(events, total.Name+": sum per second", "The values of the user event "+total.Name+", added up over a second", "")}
	case Lifetime:
		return []Quantity{rate(messageEvents+1, "Processes running", "Measured processes that are running", "")}
	}
	return nil
}
