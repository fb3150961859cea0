package colours

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/timeseries"
)

// The expected values are those of X11's rgb.txt.
func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"magenta": "#ff00ff", "255 0 0": "#ff0000", " 1, 2,3 ": "#010203", "Light Sky Blue": "#87cefa", "green": "#00ff00", "Grey": "#bebebe",
		"gray60": "#999999", "#AbCdEf": "#abcdef", "256 0 0": "above 255", "megenta": `did you mean "magenta"`, "1 2": "R G B", "": "no colour",
	} {
		if got, err := Parse(text); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %q, %v; want %s", text, got, err, want)
		}
	}
}

const parameters = "\ufeffActiveThorns = \"papi\"\r\n# PAPI::mark = \"yes\"\r\npapi::MARK=no # off\r\n" +
	"  PAPI::evol_colour = \"255 0 0\"\r\nPAPI::initial_colour = magenta\r\nPAPI::prestep_colour = \"puce\"\r\nPAPI::evolve_colour = \"red\"\r\n"

func FuzzReadCactus(f *testing.F) {
	var p timeseries.Palette
	skipped, err := ReadCactus(&p, formats.NewMemoryFile("a.par", []byte(parameters)))
	if want := (timeseries.Palette{Colours: map[string]string{"evol": "#ff0000", "initial": "#ff00ff"}, Off: true}); err != nil || !reflect.DeepEqual(p, want) {
		f.Errorf("got %v, %v; want %v", p, err, want)
	}
	if got := fmt.Sprint(skipped); len(skipped) != 2 || !strings.Contains(got, `6: there is no colour "puce"`) || !strings.Contains(got, "7: there is no parameter PAPI::evolve_colour") {
		f.Errorf("skipped %s", got)
	}
	f.Add(parameters)
	f.Fuzz(func(t *testing.T, text string) {
		var p timeseries.Palette
		_, _ = ReadCactus(&p, formats.NewMemoryFile("a.par", []byte(text)))
		for _, colour := range p.Colours {
			if !hexColour.MatchString(colour) {
				t.Errorf("%q is taken for a colour", colour)
			}
		}
	})
}
