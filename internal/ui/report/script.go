package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/source"
	"github.com/stint/stint/trial"
)

// scriptLines names the lines at which a Python program computes most. Its largest regions are mostly those of libraries.
func (p *printer) scriptLines(t *trial.Trial) {
	const most, least, leastSeconds = 3, 0.05, 0.05
	users := classify.Users(t)
	if users == nil {
		return
	}
	lines := source.NewLocator(t, t.TimeMetric(), aggregate.All(t)).On(func(id trial.ID) bool {
		return id != trial.None && classify.IsSampled(t.Region(t.Path(id).Region)) && !classify.IsInstalled(t.Region(t.Path(users[id]).Region))
	})
	uncalled := uncalledComputing(t, users)
	whole := uncalled
	byLine := map[sampled.Source]float64{} // a lambda shares its line with another function
	for _, line := range lines {
		whole += line.Seconds
		byLine[sampled.Source{File: line.File, Line: line.Line}] += line.Seconds
	}
	hottest := slices.SortedFunc(maps.Keys(byLine), func(a, b sampled.Source) int {
		return cmp.Or(cmp.Compare(byLine[b], byLine[a]), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	var parts []string
	for _, line := range hottest[:min(len(hottest), most)] {
		if byLine[line] >= max(least*whole, leastSeconds) {
			parts = append(parts, fmt.Sprintf("%s at %s:%d", humanize.Percent(byLine[line]/whole), path.Base(line.File), line.Line))
		}
	}
	if len(parts) == 0 {
		return
	}
	text := strings.Join(parts, ", ") + ", of the computing"
	if uncalled >= max(least*whole, leastSeconds) {
		text += "; " + humanize.Percent(uncalled/whole) + " is in libraries, below no line of yours"
	}
	p.field("Lines", text)
}

// uncalledComputing is that of libraries with none of the program's functions above them, as in their pools of threads or processes.
func uncalledComputing(t *trial.Trial, users []trial.ID) (seconds float64) {
	column, err := t.Values(trial.Tree, trial.Exclusive, t.TimeMetric())
	if err != nil { // the summary has reported it
		return 0
	}
	total, classes := column.Total(), classify.Regions(t)
	for i, id := range total.IDs {
		if class := classes[t.Path(id).Region]; class.Sampled && class.Activity == trial.Computing && classify.IsInstalled(t.Region(t.Path(users[id]).Region)) {
			seconds += total.Values[i]
		}
	}
	return seconds
}
