package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/tags"
	"github.com/stint/stint/trial"
)

const ranksParameter, threadsParameter = "p", "threads"

var (
	namedNumber = lazyregexp.New(`([A-Za-z]+)[=_-]?(\d+(?:\.\d+)?(?:e-?\d{1,2})?)(?:([kKMG])B?(?:[^A-Za-z\d]|$))?`)
	tagLike     = lazyregexp.New(`^([a-z]\w*|[A-Z])$`) // stint's own keys are capitalised words
	repetition  = lazyregexp.New(`(?i)^(r|rep|repeat|run|trial|try|job|seed)$`)
)

var multipliers = map[string]float64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}

// parametersOf returns a run's numbers: those in its name, its metadata and its size.
// A word p in the name gives way to the number of ranks, unless the profile has only one.
func parametersOf(t *trial.Trial) map[string]float64 {
	values := map[string]float64{}
	for _, match := range namedNumber.FindAllStringSubmatch(t.Name, -1) {
		number, _ := strconv.ParseFloat(match[2], 64)
		values[match[1]] = number * multipliers[match[3]]
	}
	for key, text := range t.Metadata {
		if value, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && finite(value) {
			values[key] = value
		}
	}
	for name, count := range map[string]int{ranksParameter: headline.Ranks(t), threadsParameter: len(t.Threads())} {
		if _, named := values[name]; !named || max(len(t.Threads()), count) > 1 && name == ranksParameter {
			values[name] = float64(count)
		}
	}
	return values
}

// candidates are the numbers that every run has, each with its value in every run.
type candidates map[string][]float64

// placeRuns returns the parameters' names, and each run's values.
func placeRuns(runs []*trial.Trial, names []string) ([]string, [][]float64, error) {
	c := candidates{}
	for _, t := range runs {
		for name, value := range parametersOf(t) {
			c[name] = append(c[name], value)
		}
	}
	maps.DeleteFunc(c, func(_ string, values []float64) bool { return len(values) < len(runs) })
	if len(names) == 0 {
		names = c.usual(runs[0])
	}
	if err := c.check(names); err != nil {
		return nil, nil, err
	}
	places := make([][]float64, len(runs))
	for run := range places {
		for _, name := range names {
			places[run] = append(places[run], c[name][run])
		}
	}
	return names, places, nil
}

func (c candidates) check(names []string) error {
	choices := "these do: " + strings.Join(c.varying(), ", ")
	switch {
	case len(c.varying()) == 0:
		return errors.New("the runs have as many ranks, and no number in their tags or names differs; name their folders like size10 and size20")
	case len(names) == 0:
		return fmt.Errorf("name the parameter that varies between the runs, since the number of ranks does not; %s", choices)
	case len(names) > 2 || len(names) == 2 && names[0] == names[1]:
		return errors.New("a model has one parameter, or two different ones")
	}
	for _, name := range names {
		switch {
		case c[name] == nil:
			return fmt.Errorf("not every run has a number for %q in its tags or name; a parameter must vary, and %s", name, choices)
		case distinct(c[name]) == 1:
			return fmt.Errorf("%s is %v in every run; a parameter must vary, and %s", name, c[name][0], choices)
		case slices.Min(c[name]) <= 0:
			return fmt.Errorf("%s is %v in one run; a parameter must be above zero", name, slices.Min(c[name]))
		}
	}
	return nil
}

func (c candidates) varying() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(name string) bool { return distinct(c[name]) == 1 })
}

func distinct(values []float64) int { return len(slices.Compact(slices.Sorted(slices.Values(values)))) }

// usual takes the ranks, and a second parameter if it spans a grid with them: to
// average over it would mix different problems.
func (c candidates) usual(first *trial.Trial) []string {
	var chosen []string
	if distinct(c[ranksParameter]) > 1 {
		chosen = []string{ranksParameter}
	}
	// Tools fill the metadata with numbers that mean nothing here, such as process ids.
	meant := func(name string) bool {
		_, recorded := first.Metadata[name]
		_, isTag := tags.Of(first)[name]
		isTag = isTag || cmp.Or(first.Origin, first.Format) == "stint" && tagLike.MatchString(name) && name != "pid"
		return (!recorded || isTag) && !repetition.MatchString(name) && slices.Min(c[name]) > 0
	}
	names := slices.DeleteFunc(c.varying(), func(name string) bool { return !meant(name) || name == threadsParameter })
	if distinct(c[threadsParameter]) > 1 && len(chosen) == 0 {
		names = slices.Insert(names, 0, threadsParameter)
	}
	for _, name := range names {
		if len(chosen) == 0 || len(chosen) == 1 && c.cross(chosen[0], name) {
			chosen = append(chosen, name)
		}
	}
	return chosen
}

// cross reports whether each of two parameters varies while the other stays.
func (c candidates) cross(a, b string) bool {
	pairs := map[[2]float64]bool{}
	for run := range c[a] {
		pairs[[2]float64{c[a][run], c[b][run]}] = true
	}
	return len(pairs) > max(distinct(c[a]), distinct(c[b]))
}
