package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/costs"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

func (r *report) costsHeading(s scope) string {
	if len(s.only) == 0 && s.mode == aggregate.Sum && len(r.t.Threads()) > 1 {
		return "Cost of a call by argument, over all " + r.names.Noun + "s"
	}
	return "Cost of a call by argument" + r.scopeText(s, trial.Sum)
}

func hasCosts(t *trial.Trial) bool {
	for id := range t.Len(trial.User) {
		if _, _, _, ok := costs.ParseEventName(t.RowName(trial.User, trial.ID(id))); ok {
			return true
		}
	}
	return false
}

// costs shows what MasterMind proxies recorded: a table for each numeric
// argument of each method, under a sentence on how the cost grows with it.
func (r *report) costs() body {
	wanted := r.Filter.Wanted(r.t, trial.User)
	return func(s scope) error {
		// A filter may hide an argument, but not that it is the cause.
		curves, all := costCurves(r.rankedUserRows(s, wanted)), costCurves(r.rankedUserRows(s, nil))
		if !hasCosts(r.t) {
			r.println("This profile has no costs by argument. A proxy from `stint proxy -m` records them.")
		} else if len(curves) == 0 {
			r.nothing("method")
		}
		shown, rest := cut(curves, cmp.Or(r.Top, flatRows))
		for i, c := range shown {
			if i > 0 {
				r.println()
			}
			if i == 0 || c.Method != shown[i-1].Method {
				r.println(r.paint(bold, terminal.Line(c.Method)))
				r.println()
			}
			r.println(terminal.Line(growthSentence(c)))
			if twins := shadowsOf(c, all); twins != "" {
				r.println(terminal.Line(fmt.Sprintf("But %s changed together with %s: either may be the cause.", c.Argument, twins)))
			}
			r.table(costTable(c))
		}
		r.notes(leftOutNote(len(rest), "argument", absent)...)
		return nil
	}
}

// costCurves gathers the events of each argument, with the dearest method first.
func costCurves(rows []userRow) []*costs.Curve {
	var curves []*costs.Curve
	byName, total := map[[2]string]*costs.Curve{}, map[*costs.Curve]float64{}
	methodTotal := map[string]float64{}
	for _, row := range rows {
		method, argument, bin, ok := costs.ParseEventName(row.name)
		if !ok || !(row.Count > 0) {
			continue
		}
		c := byName[[2]string{method, argument}]
		if c == nil {
			c = &costs.Curve{Method: method, Argument: argument}
			byName[[2]string{method, argument}], curves = c, append(curves, c)
		}
		c.Points = append(c.Points, costs.Point{Bin: bin, Samples: row.Samples})
		total[c] += row.Count * row.Mean
		methodTotal[method] = max(methodTotal[method], total[c])
	}
	for _, c := range curves {
		c.Tidy()
	}
	slices.SortFunc(curves, func(a, b *costs.Curve) int {
		return cmp.Or(cmp.Compare(methodTotal[b.Method], methodTotal[a.Method]), strings.Compare(a.Method, b.Method), strings.Compare(a.Argument, b.Argument))
	})
	return curves
}

func growthSentence(c *costs.Curve) string {
	switch trend, exponent := c.Growth(); {
	case len(c.Points) == 1:
		return fmt.Sprintf("%s was always %s.", c.Argument, c.Points[0].Bin)
	case trend == costs.Unknown:
		return fmt.Sprintf("%s had too few positive values to show a trend.", c.Argument)
	case trend == costs.Flat:
		return fmt.Sprintf("The cost hardly changes with %s.", c.Argument)
	case trend == costs.Erratic:
		return fmt.Sprintf("The cost follows no clear trend in %s.", c.Argument)
	default:
		verb, decimals := "grows", 1
		if exponent < 0 {
			verb, decimals = "falls", 2
		}
		return fmt.Sprintf("The cost %s as %s^%.1f: doubling %[2]s multiplies it by %.[4]*[5]f.", verb, c.Argument, exponent, decimals, math.Exp2(exponent))
	}
}

// shadowsOf lists the other arguments that could as well explain a curve's growth.
func shadowsOf(c *costs.Curve, curves []*costs.Curve) string {
	if trend, _ := c.Growth(); trend != costs.Power {
		return ""
	}
	var names []string
	for _, other := range curves {
		if other.Method == c.Method && other.Argument != c.Argument && c.Shadows(other) {
			names = append(names, other.Argument)
		}
	}
	return strings.Join(names, ", ")
}

func costTable(c *costs.Curve) *table {
	tb := &table{nameTitle: terminal.Line(c.Argument)}
	for _, p := range c.Points {
		tb.labels = append(tb.labels, label{name: p.String()})
	}
	tb.add("calls", essential, cellsOf(c.Points, func(p costs.Point) cell { return quantity(p.Count, trial.Count) }))
	add := func(title string, spare int, seconds func(costs.Point) float64) {
		tb.add(title, spare, cellsOf(c.Points, func(p costs.Point) cell { return quantity(seconds(p), trial.Seconds) }))
	}
	add("mean", essential, func(p costs.Point) float64 { return p.Mean })
	add("min", spareMin, func(p costs.Point) float64 { return p.Min })
	add("max", spareMax, func(p costs.Point) float64 { return p.Max })
	add("total", spareOther, func(p costs.Point) float64 { return p.Count * p.Mean })
	return tb
}
