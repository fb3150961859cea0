package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

const (
	smallMessage = 1024 // bytes, below which latency outweighs bandwidth on any cluster's network
	floodOf      = 1000 // messages a rank
	// No small message takes longer to deliver. More time than this is waiting,
	// which merging messages would not save.
	longestLatency = 200e-6
)

// A flood is the small messages of one family of calls.
type flood struct {
	messages, bytes float64
	top             trial.ID // the call that sends most
	topMessages     float64
	all             float64 // messages of any size
}

// smallMessages looks at point-to-point calls and at collective ones.
func (e *examiner) smallMessages(counts trial.Row) error {
	if !e.UsesMPI() {
		return nil
	}
	sizes, err := e.messageSizes(counts)
	if err != nil {
		return err
	}
	var direct, collective flood
	for i, id := range counts.IDs {
		size, known := sizes[id]
		f := &collective
		if isDirect(e.Classes[id]) {
			f = &direct
		}
		if !known {
			continue
		}
		count := counts.Values[i]
		if f.all += count; size <= smallMessage {
			f.messages, f.bytes = f.messages+count, f.bytes+count*size
			if count > f.topMessages {
				f.top, f.topMessages = id, count
			}
		}
	}
	e.flood(direct, direct.messages/max(direct.all, 1), func(id trial.ID) bool { return isDirect(e.Classes[id]) })
	e.flood(collective, 1, func(id trial.ID) bool {
		size, known := sizes[id]
		return known && size <= smallMessage && !isDirect(e.Classes[id])
	})
	return nil
}

func isDirect(c trial.Class) bool {
	return c.IsMPI() && (c.Role == trial.RolePointToPoint || c.Role == trial.RoleRMA || c.Role == trial.RoleAtomic)
}

// flood charges the messages with a share of the time in some calls.
func (e *examiner) flood(f flood, share float64, charged func(trial.ID) bool) {
	spent, ranks := 0.0, 1
	for id, s := range e.OverRanks() {
		if charged(trial.ID(id)) {
			spent, ranks = spent+s.Sum, max(ranks, s.Present)
		}
	}
	spent = share * spent / float64(ranks)
	perRank := f.messages / float64(ranks)
	// What the busiest rank does not spend in MPI is for imbalance to explain.
	saving := min(spent, perRank*longestLatency, e.transferLoss()) - e.overhead.Mean()
	if perRank < floodOf || !e.matters(saving) {
		return
	}
	e.add(Finding{
		Kind: "small-messages", Saving: saving, Event: e.Trial.Region(f.top).Name, Source: e.sourceOf(f.top), Command: e.callers(f.top),
		Title: fmt.Sprintf("A flood of small messages, %sfrom %s", map[bool]string{true: "most "}[f.topMessages < f.messages], e.name(f.top)),
		Evidence: append([]string{
			fmt.Sprintf("A rank sends %s messages of %s on average, and spends %s on them.",
				humanize.Quantity(math.Round(perRank), trial.Count), humanize.Quantity(math.Round(f.bytes/f.messages), trial.Bytes), seconds(spent)),
		}, e.callerEvidence(f.top)...),
	})
	e.explainedMPI, e.explainedTransfer = e.explainedMPI+saving, e.explainedTransfer+saving
}

// sizeEvents are TAU's user events, by the word in a call's name that they cover.
var sizeEvents = []struct{ word, event string }{
	{"send", "Message size sent to all nodes"},
	{"allreduce", "Message size for all-reduce"},
	{"allgather", "Message size for all-gather"},
	{"alltoall", "Message size for all-to-all"},
	{"bcast", "Message size for broadcast"},
	{"reduce", "Message size for reduce"},
	{"gather", "Message size for gather"},
	{"scatter", "Message size for scatter"},
}

// messageSizes returns the mean size for each call that sends, where the profile
// tells: by a metric, as stint, Score-P and IPM do, or by user events, as TAU and mpiP do.
func (e *examiner) messageSizes(calls trial.Row) (map[trial.ID]float64, error) {
	t := e.Trial
	var bytes trial.Row
	if metric := cmp.Or(t.Metric(wellknown.SentMetric), t.Metric("bytes_sent"), t.Metric("bytes")); metric != nil {
		column, err := t.Values(trial.Flat, trial.Exclusive, metric)
		if err != nil {
			return nil, err
		}
		bytes = column.Total()
	}
	sizes := map[trial.ID]float64{}
	for i, id := range calls.IDs {
		class := e.Classes[id]
		if !classify.Sends(class) || calls.Values[i] < floodOf {
			continue
		}
		if sent, ok := bytes.At(id); ok && sent > 0 {
			sizes[id] = sent / calls.Values[i]
		} else if samples := e.sizeSamples(class.Call); samples.Count > 0 && !math.IsNaN(samples.Mean) {
			sizes[id] = samples.Mean
		}
	}
	return sizes, nil
}

func (e *examiner) sizeSamples(call string) (all trial.Samples) {
	event := ""
	for _, known := range sizeEvents {
		if event == "" && strings.Contains(strings.ToLower(call), known.word) {
			event = known.event
		}
	}
	for id := range trial.ID(e.Trial.Len(trial.User)) {
		name := e.Trial.RowName(trial.User, id)
		if name != event && (!strings.HasPrefix(name, "Sent bytes : ") || !strings.HasSuffix(name, " "+call)) {
			continue
		}
		for _, th := range e.Trial.Threads() {
			if samples, ok := e.Trial.Samples(th, id); ok {
				all = all.Merge(samples)
			}
		}
	}
	return all
}
