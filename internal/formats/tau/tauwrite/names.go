package tauwrite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// Application is TAU's name for the root of every thread.
const Application = ".TAU application"

var (
	lineBreaks = strings.NewReplacer("\n", " ", "\r", " ", "\x00", " ")
	// A group lies between quotes, and bars separate it from the next.
	groupBreaks = strings.NewReplacer("\n", " ", "\r", " ", "\x00", " ", `"`, "'", "|", "/")
	timeWord    = regexp.MustCompile(`(?i)(t)i(m)e`)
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
	for _, metric := range table.metrics {
		name := strings.TrimSpace(lineBreaks.Replace(metric.Name))
		switch {
		case metric.Unit != trial.Seconds:
			if IsTime(name) {
				name = timeWord.ReplaceAllString(name, "$1$2")
			}
		case IsTime(name):
		case metric == table.trial.TimeMetric() && table.trial.Metric("TIME") == nil:
			name = "TIME"
		default:
			name = strings.ReplaceAll(name, "/", "_") + "_TIME"
		}
		for name == "" || taken[oneWord(strings.ToUpper(name))] { // a file system may ignore case
			name += "_"
		}
		taken[oneWord(strings.ToUpper(name))] = true
		table.Metrics = append(table.Metrics, name)
		if name != metric.Name {
			table.Drop(fmt.Sprintf("the name of metric %q: it is written as %q, since TAU tells times by their names", metric.Name, name))
		}
		if metric.Rule != trial.Sum {
			table.Drop(fmt.Sprintf("that metric %q is a minimum or maximum: TAU adds it up", metric.Name))
		}
	}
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

func (table *Table) regionName(region *trial.Region) string {
	if region.Program {
		return Application
	}
	name := table.oneLine(region.Name)
	if strings.Contains(name, "=>") {
		table.Drop(`"=>" within names: it is written as "= >", since TAU would read a call path`)
		name = strings.ReplaceAll(name, "=>", "= >")
	}
	return name
}

func (table *Table) oneLine(name string) string {
	line := lineBreaks.Replace(name)
	if line != name {
		table.Drop("line breaks within names: they are written as spaces")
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
