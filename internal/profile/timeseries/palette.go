package timeseries

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"

	"github.com/stint/stint/internal/base/spell"
	"github.com/stint/stint/internal/record/ledger"
)

// A Palette is the user's choice of colours for phases.
type Palette struct {
	Colours map[string]string `json:"colours,omitempty"` // #rrggbb, by a phase's name in lower case
	Off     bool              `json:"off,omitempty"`     // marks are not shown
}

// cactusPhases are in the order of a time step.
var cactusPhases = []string{"initial", "prestep", "evol", "poststep", "analysis", ledger.DefaultMark}

// usualColours are Okabe and Ito's, which colour-blind readers can tell apart. The first are those of the cactusPhases.
var usualColours = []string{"#cc79a7", "#56b4e9", "#2f77c0", "#e69f00", "#009e73", "#98a2b0", "#d55e00", "#e4d43c"}

// stage orders phases: Cactus's, then all others.
func stage(name string) int {
	if i := slices.Index(cactusPhases, strings.ToLower(name)); i >= 0 {
		return i
	}
	return len(cactusPhases)
}

// colour prefers the user's choice to the program's.
func (p Palette) colour(mark ledger.Total, place int) string {
	others := []int{2, 3, 4, 0, 1, 6, 7}
	usual := usualColours[others[max(place-1, 0)%len(others)]]
	if i := stage(mark.Name); i < len(cactusPhases) {
		usual = usualColours[i]
	}
	// A stored colour goes into a page, so it must be one.
	chosen, _ := ParseColour(cmp.Or(p.Colours[strings.ToLower(mark.Name)], mark.Colour, usual))
	return cmp.Or(chosen, usual)
}

// Over returns the palette with what it leaves open taken from another.
func (p Palette) Over(base Palette) Palette {
	colours := map[string]string{}
	maps.Copy(colours, base.Colours)
	maps.Copy(colours, p.Colours)
	return Palette{colours, p.Off || base.Off}
}

// Set gives a phase a colour that [ParseColour] knows.
func (p *Palette) Set(phase, colour string) error {
	rgb, err := ParseColour(colour)
	if err != nil {
		return err
	}
	if p.Colours == nil {
		p.Colours = map[string]string{}
	}
	p.Colours[strings.ToLower(phase)] = rgb
	return nil
}

// x11Colours are those in which X11's list, which Cactus uses, departs from the web's.
var x11Colours = map[string]string{"green": "#00ff00", "gray": "#bebebe", "maroon": "#b03060", "purple": "#a020f0", "navyblue": "#000080", "violetred": "#d02090"}

var (
	hexColour  = regexp.MustCompile(`^#[0-9a-f]{6}$`)
	greyLevel  = regexp.MustCompile(`^gray(\d\d?|100)$`)
	threeParts = regexp.MustCompile(`^\s*(\d+)[\s,]+(\d+)[\s,]+(\d+)\s*$`)
)

// ParseColour takes a name, "R G B" from 0 to 255, or #rrggbb, and returns the last.
func ParseColour(text string) (string, error) {
	if parts := threeParts.FindStringSubmatch(text); parts != nil {
		rgb := "#"
		for _, part := range parts[1:] {
			level, err := strconv.ParseUint(part, 10, 8)
			if err != nil {
				return "", fmt.Errorf("the colour %q has a part above 255", text)
			}
			rgb += fmt.Sprintf("%02x", level)
		}
		return rgb, nil
	}
	name := strings.NewReplacer(" ", "", "grey", "gray").Replace(strings.ToLower(text))
	web, isWeb := colornames.Map[name]
	switch level := greyLevel.FindStringSubmatch(name); {
	case hexColour.MatchString(name):
		return name, nil
	case x11Colours[name] != "":
		return x11Colours[name], nil
	case isWeb:
		return fmt.Sprintf("#%02x%02x%02x", web.R, web.G, web.B), nil
	case level != nil:
		percent, _ := strconv.Atoi(level[1])
		return "#" + strings.Repeat(fmt.Sprintf("%02x", (255*percent+50)/100), 3), nil
	}
	if nearest := spell.Nearest(name, colornames.Names); nearest != "" {
		return "", fmt.Errorf("there is no colour %q; did you mean %q?", text, nearest)
	}
	return "", fmt.Errorf(`there is no colour %q; give a name such as magenta, or "R G B" from 0 to 255`, text)
}
