package headline

import (
	"math"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Recorded says in a sentence what was recorded. It is empty for a run that was recorded whole.
func Recorded(t *trial.Trial) string {
	s, partial := recorded.Of(t)
	if !partial {
		return ""
	}
	seconds := func(value float64) string { return humanize.Quantity(value, trial.Seconds) }
	var limits []string
	switch {
	case s.From > 0 && s.Until > 0:
		limits = append(limits, "from "+seconds(s.From)+" to "+seconds(s.Until)+" after the start")
	case s.From > 0:
		limits = append(limits, "from "+seconds(s.From)+" after the start")
	case s.Until > 0:
		limits = append(limits, "for the first "+seconds(s.Until))
	}
	if s.Paused {
		limits = append(limits, "outside the pauses of MPI_Pcontrol")
	}
	text := "Recorded only " + strings.Join(limits, ", and ")
	if s.Chosen {
		text = "This is the profile " + strings.Join(limits, ", and ")
	}
	if wall, err := strconv.ParseFloat(t.Metadata[wellknown.WallTimeKey], 64); err == nil && wall > 0 && !math.IsInf(wall, 0) {
		text += "; the run took " + seconds(wall)
	}
	return text + "."
}
