// Package recorded says which part of a run a trial's values cover, if the user or the program limited the recording.
package recorded

import (
	"math"
	"strconv"

	"github.com/stint/stint/trial"
)

// The metadata of a run that was recorded in part. Stored trials hold these names.
const (
	lengthKey = "Recorded Time (s)"
	fromKey   = "Recorded From (s)"
	untilKey  = "Recorded Until (s)"
	pausedKey = "Recording Paused By"
	chosenKey = "Cut From A Timeline"
)

// A Span is the part of a run that was recorded, in seconds.
type Span struct {
	Length      float64 // on the rank that recorded most; 0 if that is not known
	From, Until float64 // since the program's start; each is 0 if it was no limit
	Paused      bool    // the program also paused the recording itself
	Chosen      bool    // more was recorded, and this was cut out of it
}

// Of reports false for a run that was recorded whole.
func Of(t *trial.Trial) (s Span, partial bool) {
	_, partial = t.Metadata[lengthKey]
	return Span{number(t, lengthKey), number(t, fromKey), number(t, untilKey), t.Metadata[pausedKey] != "", t.Metadata[chosenKey] != ""}, partial
}

func number(t *trial.Trial, key string) float64 {
	if value, err := strconv.ParseFloat(t.Metadata[key], 64); err == nil && value > 0 && !math.IsInf(value, 0) {
		return value
	}
	return 0
}

// Store marks a trial as recorded in part.
func (s Span) Store(t *trial.Trial) {
	for key, seconds := range map[string]float64{lengthKey: s.Length, fromKey: s.From, untilKey: s.Until} {
		if seconds > 0 || key == lengthKey {
			t.Metadata[key] = strconv.FormatFloat(seconds, 'f', 6, 64)
		}
	}
	if s.Paused {
		t.Metadata[pausedKey] = "MPI_Pcontrol"
	}
	if s.Chosen {
		t.Metadata[chosenKey] = "yes"
	}
}
