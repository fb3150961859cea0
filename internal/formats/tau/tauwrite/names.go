package tauwrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/clock"
	"github.com/stint/stint/trial"
)

// Application is TAU's name for the root of every thread.
const Application = ".TAU application"

var (
	lineBreaks = strings.NewReplacer("\n", " ", "\r", " ", "\x00", " ")
	// A group lies between quotes, and bars separate it from the next.
	groupBreaks = strings.NewReplacer("\n", " ", "\r", " ", "\x00", " ", `"`, "'", "|", "/")
	timeWord    = lazyregexp.New(`(?i)(t)i(m)e`)
)

// IsTime reports whether TAU takes a metric of this name for microseconds. A
// quotient that ParaProf derived, such as "PAPI_FP_OPS / TIME", is no time.
func IsTime(metric string) bool {
	return strings.Contains(strings.ToUpper(metric), "TIME") && !strings.Contains(metric, "/")
}

// nameMetrics renames the metrics whose unit TAU would get wrong, since it
// stores none and goes by the name.
func (table *Table) nameMetrics() {
	taken := map[string]bool{}
	var renamed, extremes []string
	for _, metric := range table.metrics {
		name := strings.TrimSpace(lineBreaks.Replace(metric.Name))
		switch {
		case metric.Unit != trial.Seconds:
			if IsTime(name) {
				name = timeWord.ReplaceAllString(name, "$1$2")
			}
		case metric == table.trial.TimeMetric() && clock.Of(table.trial, metric) == clock.CPU && (clock.Named("", name) != clock.CPU || !IsTime(name)):
			name = "CPU_TIME" // under another name it would pass for wall time
		case metric == table.trial.TimeMetric() && table.trial.Metric("TIME") == nil && (!IsTime(name) || !table.isMainByName(metric)):
			name = "TIME"
		case IsTime(name):
		default:
			name = strings.ReplaceAll(name, "/", "_") + "_TIME"
		}
		for name == "" || taken[oneWord(strings.ToUpper(name))] { // a file system may ignore case
			name += "_"
		}
		taken[oneWord(strings.ToUpper(name))] = true
		table.Metrics = append(table.Metrics, name)
		if name != metric.Name {
			renamed = append(renamed, fmt.Sprintf("%q as %q", metric.Name, name))
		}
		if metric.Rule != trial.Sum {
			extremes = append(extremes, name)
		}
		if metric.Unit == trial.Bytes {
			table.Drop("TAU stores no units, so bytes become plain counts")
		}
	}
	if len(renamed) > 0 {
		table.Drop("TAU tells a time by its name, so metrics are renamed: " + firstFew(renamed))
	}
	if len(extremes) > 0 {
		table.Drop("TAU will add up these minima and maxima: " + firstFew(extremes))
	}
}

// isMainByName reports whether a reader would take the metric for the main time
// without being told, whatever the order of the folders.
func (table *Table) isMainByName(main *trial.Metric) bool {
	named := trial.New()
	for _, metric := range table.metrics {
		if metric != main {
			named.AddMetric(trial.Metric{Name: metric.Name, Unit: metric.Unit})
		}
	}
	last := named.AddMetric(trial.Metric{Name: main.Name, Unit: main.Unit}) // the first of equals wins
	return named.TimeMetric() == last
}

func firstFew(list []string) string {
	const few = 3
	if len(list) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(list[:few], ", "), len(list)-few)
	}
	return strings.Join(list, ", ")
}

// Tag returns the word that names a metric at the top of a file.
func (table *Table) Tag(metric int) string {
	return "templated_functions_MULTI_" + oneWord(table.Metrics[metric])
}

// oneWord spells a metric for a tag or the name of a folder.
func oneWord(metric string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || strings.ContainsRune(`/\?%*:|"<>=`, r) {
			return '_'
		}
		return r
	}, metric)
}

func (table *Table) addTimer(name string, groups []string) int {
	index, ok := table.byName[name]
	if !ok {
		index = len(table.Timers)
		table.byName[name] = index
		table.Timers = append(table.Timers, Timer{name, groups})
	}
	return index
}

func (table *Table) nameRegions(keep func(*trial.Region) bool) []int {
	timers := make([]int, table.trial.Len(trial.Flat))
	for id := range timers {
		region := table.trial.Region(trial.ID(id))
		timers[id] = -1
		if keep != nil && !keep(region) {
			continue
		}
		timers[id] = table.addTimer(table.regionName(region), groups(region))
		if region.File != "" && !strings.Contains(region.Name, region.File) {
			table.Drop("source locations are left out")
		}
	}
	return timers
}

// maxPathName is within what TAU's readers take. Without it, the names of a deep
// recursion would grow as the square of its depth.
const maxPathName = 60_000

// namePaths gives a root no timer, since its flat row stands for it.
func (table *Table) namePaths(regions []int) []int {
	names := make([]string, table.trial.Len(trial.Tree))
	timers := make([]int, len(names))
	for id := range names {
		path := table.trial.Path(trial.ID(id))
		last := table.Timers[regions[path.Region]]
		timers[id] = -1
		switch {
		case path.Parent == trial.None:
			names[id] = cmp.Or(last.Name, " ")
		case names[path.Parent] == "" || len(names[path.Parent])+len(last.Name) > maxPathName:
			table.Drop(fmt.Sprintf("call paths whose names pass %d bytes are left out", maxPathName))
		default:
			names[id] = names[path.Parent] + trial.Separator + last.Name
			timers[id] = table.addTimer(names[id], append([]string{"TAU_CALLPATH"}, last.Groups...))
		}
	}
	return timers
}

func (table *Table) regionName(region *trial.Region) string {
	if region.Program {
		return Application
	}
	name := table.oneLine(region.Name)
	if strings.Contains(name, "=>") {
		table.Drop(`"=>" within a name is written as "= >", since TAU would read a call path`)
		name = strings.ReplaceAll(name, "=>", "= >")
	}
	return name
}

func (table *Table) oneLine(name string) string {
	line := lineBreaks.Replace(name)
	if line != name {
		table.Drop("line breaks within names are written as spaces")
	}
	return line
}

func groups(region *trial.Region) []string {
	var names []string
	add := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range region.Groups {
		add(groupBreaks.Replace(name))
	}
	if len(names) == 0 {
		add("TAU_DEFAULT")
	}
	if region.Phase {
		add("TAU_PHASE")
	}
	if region.Repeats && !strings.HasPrefix(region.Name, "[") { // samples and call sites are told by their names
		add("TAU_PARAM")
	}
	return names
}
