package timeseries

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Palette is the user's choice of colours for phases.
type Palette struct {
	Colours map[string]string `json:"colours,omitempty"` // #rrggbb, by a phase's name in lower case
	Off     bool              `json:"off,omitempty"`     // marks are not shown
}

// CactusPhases are in the order of a time step.
var CactusPhases = []string{"initial", "prestep", "evol", "poststep", "analysis", DefaultMark}

// usualColours are Okabe and Ito's, which colour-blind readers can tell apart. The first are those of the CactusPhases.
var usualColours = []string{"#cc79a7", "#56b4e9", "#2f77c0", "#e69f00", "#009e73", "#98a2b0", "#d55e00", "#e4d43c"}

// stage orders phases: Cactus's, then all others.
func stage(name string) int {
	if i := slices.Index(CactusPhases, strings.ToLower(name)); i >= 0 {
		return i
	}
	return len(CactusPhases)
}

// colour prefers the user's choice to the program's.
func (p Palette) colour(mark Total, place int) string {
	others := []int{2, 3, 4, 0, 1, 6, 7}
	usual := usualColours[others[max(place-1, 0)%len(others)]]
	if i := stage(mark.Name); i < len(CactusPhases) {
		usual = usualColours[i]
	}
	chosen := cmp.Or(p.Colours[strings.ToLower(mark.Name)], mark.Colour)
	// A stored colour goes into a page, so it must be one.
	if len(chosen) != len("#rrggbb") || strings.TrimRight(chosen, "0123456789abcdef") != "#" {
		return usual
	}
	return chosen
}

// over returns the palette with what it leaves open taken from another.
func (p Palette) over(base Palette) Palette {
	colours := map[string]string{}
	maps.Copy(colours, base.Colours)
	maps.Copy(colours, p.Colours)
	return Palette{colours, p.Off || base.Off}
}
