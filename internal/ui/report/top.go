package report

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/activity"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

// A Moment is one screen of `stint top`.
type Moment struct {
	Trial    *trial.Trial
	Running  bool
	Quantity timeseries.Quantity
	Plot     timeseries.Plot
	Absences []string // of ranks that the places lack, or lag behind
	activity.Now
}

// Top prints a run's rate, where its ranks are, and its busiest regions.
func Top(w io.Writer, m Moment, screen terminal.Screen) error {
	r := newReport(newPrinter(w, screen), m.Trial, Options{})
	state, when := "running", "now"
	if !m.Running {
		if state, when = "finished", "over the run"; m.Trial.Incomplete {
			state = "cut short"
		}
	}
	if len(m.Plot.Times) > 0 {
		state += map[bool]string{true: " for ", false: " after "}[m.Running] + humanize.Quantity(m.Plot.Times[len(m.Plot.Times)-1], trial.Seconds)
	}
	r.title(state)
	r.rate(m)
	if m.Hang != "" {
		r.println()
		r.wrap("", 0, alarm, m.Hang)
	}
	r.places(m.Places)
	for _, absence := range m.Absences {
		r.wrap("", 2, yellow, absence)
	}
	if len(m.Busiest) > 0 {
		tb := &table{nameTitle: "busiest regions " + when}
		for _, b := range m.Busiest {
			tb.labels = append(tb.labels, regionLabel(b.Region))
		}
		tb.add("share", essential, cellsOf(m.Busiest, func(b activity.Busy) cell { return percent(b.Share) }))
		r.println()
		r.table(tb)
	}
	return r.Flush()
}

func (p *printer) rate(m Moment) {
	values := m.Plot.Values
	if len(values) == 0 {
		return
	}
	last, text := len(values)-1, rateText(m.Plot.Mean, m.Quantity.Unit)+" on average"
	if m.Running {
		text = rateText(values[last], m.Quantity.Unit) + " now, " + text
	}
	p.println()
	p.println(p.paint(bold, terminal.Line(m.Quantity.Name)), ": ", text)
	p.println(p.paint(green, sparkline(values[max(len(values)-min(max(p.screen.Width, 60), 120), 0):])))
	var parts []string
	for _, phase := range m.Plot.Phases {
		if m.Running {
			phase.Share = phase.Shares[last]
		}
		if phase.Share >= 0.0005 {
			parts = append(parts, humanize.Percent(phase.Share)+" "+phase.Name)
		}
	}
	if len(parts) > 0 {
		const lead = "Phases: "
		p.wrap(lead, len(lead), plain, strings.Join(parts, ", "))
	}
}

// rateText leaves out a unit that the quantity's name has.
func rateText(value float64, unit string) string {
	switch unit {
	case "share":
		return percent(value).String()
	case "bytes", "bytes/s":
		return quantity(value, trial.Bytes).String()
	}
	return quantity(value, "").String()
}

func sparkline(values []float64) string {
	levels, line := []rune("▁▂▃▄▅▆▇█"), []rune(spaces(len(values)))
	largest := slices.Max(append(slices.DeleteFunc(slices.Clone(values), math.IsNaN), math.SmallestNonzeroFloat64))
	for i, value := range values {
		if value >= 0 {
			line[i] = levels[int(math.Round(value/largest*float64(len(levels)-1)))]
		}
	}
	return string(line)
}

func (p *printer) places(places []activity.Place) {
	const widest = 28
	lead := 0
	for _, place := range places {
		lead = max(lead, min(width(place.Threads), widest))
	}
	if len(places) > 0 {
		p.println()
	}
	for _, place := range places {
		start := place.Threads + spaces(lead-width(place.Threads)) + gap
		state, path := place.State+" ", terminal.Line(place.Path)
		if p.screen.Width > 0 { // the end of a path says the most
			path = humanize.Elide(path, p.screen.Width-width(start+state), 0)
		}
		if place.Stuck {
			state = p.paint(yellow, state)
		}
		p.println(strings.TrimRight(p.paint(bold, start)+state+path, " "))
	}
}
