package taupprof

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats/tau"
	"github.com/stint/stint/internal/formats/tau/tauwrite"
)

const (
	rule         = "---------------------------------------------------------------------------------------\n"
	eventColumns = "NumSamples   MaxValue   MinValue  MeanValue  Std. Dev.  Event Name\n"
)

// A printer's writer keeps its first error for the end.
type printer struct {
	*Report
	*bufio.Writer
	isTime    bool
	hasGroups bool // old files have none
}

// Print writes the report, which names prefix as its source.
func (r *Report) Print(w io.Writer, prefix string) error {
	p := printer{
		Report:    r,
		Writer:    bufio.NewWriterSize(w, 64<<10),
		isTime:    tauwrite.IsTime(tau.MetricName(r.tag)),
		hasGroups: slices.ContainsFunc(r.timers.list, func(n name) bool { return n.groups != "" }),
	}
	order := r.timers.sort()
	r.events.sort()
	if !r.options.Dump {
		fmt.Fprintf(p, "Reading Profile files in %s.*\n", prefix)
	}
	if r.options.ListNames {
		for _, timer := range order {
			fmt.Fprintln(p, r.timers.list[timer].text)
		}
		return p.Flush()
	}
	if r.options.Dump {
		p.dumpHeader()
	}
	for _, th := range r.threads {
		p.thread(th)
	}
	if r.summary.threads > 1 || r.options.SummaryOnly || r.options.Dump {
		p.summaries()
	}
	return p.Flush()
}

func (p printer) thread(th thread) {
	id := th.id
	events := slices.DeleteFunc(slices.Clone(th.events), func(e event) bool { return e.Count == 0 })
	slices.SortFunc(events, func(a, b event) int { return p.events.list[a.name].rank - p.events.list[b.name].rank })
	if p.options.Dump {
		who := fmt.Sprintf("%d,%d,%d", id.Node, id.Context, id.Thread)
		p.dumpTable(who, p.byName(th.table))
		if len(th.events) > 0 {
			p.dumpEvents(who, events)
		}
		return
	}
	heading := fmt.Sprintf("NODE %d;CONTEXT %d;THREAD %d:", id.Node, id.Context, id.Thread)
	eventHeading := fmt.Sprintf(" Profile :NODE %d, CONTEXT %d, THREAD %d", id.Node, id.Context, id.Thread)
	if p.Heading != "" {
		heading, eventHeading = p.Heading, ": "+p.Heading
	}
	p.table(heading, p.byName(th.table))
	if len(th.events) > 0 {
		fmt.Fprint(p, rule, "\nUSER EVENTS", eventHeading, "\n", rule, eventColumns, rule)
		for _, e := range events {
			p.event(e)
		}
		fmt.Fprint(p, rule)
	}
}

func (p printer) summaries() {
	show := func(title, who string, t table) {
		if p.options.Dump {
			p.dumpTable(who, t)
		} else {
			p.table("FUNCTION SUMMARY ("+title+"):", t)
		}
	}
	total := p.byName(p.summary.total)
	show("total", "t", total)
	if p.options.Extremes {
		show("min", "<", p.byName(p.summary.minima()))
		show("max", ">", p.byName(p.summary.max))
	}
	if p.formulaMean != nil {
		show("mean", "m", p.byName(*p.formulaMean))
		return
	}
	total.divide(p.summary.threads) // in place, so that ties keep the order of the totals
	show("mean", "m", total)
}

func (p printer) table(heading string, t table) {
	upper := "%Time    Exclusive    Inclusive       #Call      #Subrs  Inclusive "
	lower := "              msec   total msec                          usec/call "
	if !p.isTime {
		upper = "%Time   Exclusive   Inclusive       #Call      #Subrs Count/Call "
		lower = "           counts total counts" + strings.Repeat(" ", 28)
	}
	if p.hasDeviations {
		if !p.isTime {
			lower += " "
		}
		upper, lower = upper+"  Standard ", lower+" deviation "
	}
	fmt.Fprint(p, "\n", heading, "\n", rule, upper, "Name\n", lower, "\n", rule)

	shown, others := p.choose(t, p.options.Sort)
	for _, r := range shown {
		p.row(r, t.whole, p.timers.list[r.timer].text)
	}
	if others.calls > 0 {
		p.row(others, t.whole, "-others-")
	}
}

func (p printer) row(r row, whole float64, name string) {
	if r.inclusive > 0 {
		p.fullRow(r, whole, name)
		return
	}
	fmt.Fprintf(p, "  0.0            0            0 %11.6G %11.6G          0 ", r.calls, r.subroutines)
	p.endRow(r, name)
}

func (p printer) fullRow(r row, whole float64, name string) {
	fmt.Fprintf(p, "%5.1f %s %s %11.6G %11.6G %10.0f ",
		percent(r.inclusive, whole), p.value(r.exclusive), p.value(r.inclusive), r.calls, r.subroutines, r.inclusive/r.calls)
	p.endRow(r, name)
}

func (p printer) endRow(r row, name string) {
	if p.hasDeviations {
		fmt.Fprintf(p, "%10.4G ", r.deviation)
	}
	fmt.Fprintln(p, name)
}

func (p printer) event(e event) {
	fmt.Fprintf(p, "%10.4G %10.4G %10.4G %10.4G %10.4G  %s\n", e.Count, e.Max, e.Min, e.Mean, e.StdDev(), p.events.list[e.name].text)
}

func percent(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole * 100
}

func (p printer) value(v float64) string {
	switch {
	case !p.isTime && p.options.Dump:
		return fmt.Sprintf("%12.4G", v)
	case !p.isTime:
		return fmt.Sprintf(" %10.4G", v)
	case p.options.PlainTimes:
		return milliseconds(v)
	}
	return clock(v)
}

// milliseconds keeps about three digits of a short time.
func milliseconds(usec float64) string {
	decimals := 3
	for limit := 1e3; usec >= limit && decimals > 0; limit *= 10 {
		decimals--
	}
	return fmt.Sprintf("%12.*f", decimals, usec/1e3)
}

// clock cuts each field, where a reader might expect the last to be rounded.
func clock(usec float64) string {
	field := func(unit, wrap float64) int { return int(math.Mod(usec/unit, wrap)) }
	hours, minutes, seconds, msec := int64(usec/3600e6), field(60e6, 60), field(1e6, 60), field(1e3, 1000)
	switch {
	case usec < 1e3:
		return fmt.Sprintf("   %9.3G", usec/1e3)
	case hours > 0:
		return fmt.Sprintf("%2d:%02d:%02d.%03d", hours, minutes, seconds, msec)
	case minutes > 0:
		return fmt.Sprintf("%5d:%02d.%03d", minutes, seconds, msec)
	case seconds > 0:
		return fmt.Sprintf("%8d,%03d", seconds, msec)
	}
	return fmt.Sprintf("%12d", msec)
}
