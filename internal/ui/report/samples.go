package report

import (
	"fmt"

	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

// sampledMark stands before the name of a sampled frame.
const sampledMark = "~"

func markOf(region *trial.Region) string {
	if classify.IsSampled(region) {
		return sampledMark
	}
	return ""
}

// samplesNote explains the mark, and says how far the samples can be trusted.
func (r *report) samplesNote() string {
	counts := sampled.CountsOf(r.source)
	note := sampledMark + " Estimated from " + humanize.Counted(counts.Taken, "sample")
	if counts.Cut+counts.Lost > 0 {
		note += fmt.Sprintf(" (%s cut short, %s more lost)", humanize.Grouped(counts.Cut), humanize.Grouped(counts.Lost))
	}
	if r.source.Metadata[sampled.ServerKey] != "" {
		note += ", without the server's idle time"
	}
	return note + "; see --hide-sampled."
}

func isSampledRow(sh *sheet, id trial.ID) bool { return classify.IsSampled(sh.region(id)) }

// onlyCalls is true of a sampled function in which no sample fell.
func (sh *sheet) onlyCalls(id trial.ID) bool {
	return isSampledRow(sh, id) && sh.values[trial.Exclusive].Value(id) == 0
}

// samplesAside points to the samples that the main time metric lacks.
func (r *report) samplesAside() {
	if len(r.Metrics) == 0 && r.t.Metric(sampled.AsideMetric) != nil {
		r.notes("For the hot functions: --metric " + shell.Quote(sampled.AsideMetric) + ".")
	}
}
