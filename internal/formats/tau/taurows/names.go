package taurows

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats/tau/tauwrite"
	"github.com/stint/stint/trial"
)

// normalise trims a name and collapses its runs of spaces.
func normalise(name string) string {
	name = strings.TrimSpace(name)
	for strings.Contains(name, "  ") {
		name = strings.ReplaceAll(name, "  ", " ")
	}
	return name
}

// frames splits a row's name at each "=>" but that of C++'s operator<=>.
func frames(name string) []string {
	var names []string
	start := 0
	for at := 0; ; {
		next := strings.Index(name[at:], "=>")
		if next < 0 {
			return append(names, normalise(name[start:]))
		}
		if at += next + 2; !strings.HasSuffix(name[:at], "operator<=>") {
			names, start = append(names, normalise(name[start:at-2])), at
		}
	}
}

var (
	// location matches [{file} {line,col}-{line,col}] and its shorter forms.
	location  = lazyregexp.New(`\[\{([^{}]*)\} ?\{(\d+)(?:, ?\d+)?\}(?:-\{(\d+)(?:, ?\d+)?\})?\]`)
	parameter = lazyregexp.New(`\[ <.*> = <.*> \]`)
	// repeatTags begin the names of rows whose values a plain timer already counts.
	repeatTags = []string{"[CONTEXT]", "[SAMPLE]", "[UNWIND]", "[SUMMARY]", "[CALLSITE]"}
)

// newRegion reads what a timer's name says of it.
func newRegion(name string) trial.Region {
	region := trial.Region{Name: strings.Clone(name), Program: name == tauwrite.Application}
	region.Repeats = parameter.MatchString(name) ||
		slices.ContainsFunc(repeatTags, func(tag string) bool { return strings.HasPrefix(name, tag) })
	if match := location.FindStringSubmatch(region.Name); match != nil {
		region.File = match[1]
		region.Line, _ = strconv.Atoi(match[2]) // 0 stands for unknown
		region.EndLine, _ = strconv.Atoi(match[3])
	}
	return region
}

// addGroups gives a region the groups in a list that bars separate.
func addGroups(region *trial.Region, list string) {
	for group := range strings.SplitSeq(list, "|") {
		group = strings.TrimSpace(group)
		if group == "" || group == "TAU_CALLPATH" || slices.Contains(region.Groups, group) {
			continue
		}
		region.Groups = append(region.Groups, strings.Clone(group))
		region.Phase = region.Phase || group == "TAU_PHASE"
		region.Repeats = region.Repeats || group == "TAU_PARAM"
	}
}
