// Package clock tells which clock a time metric was read from. Wall time and CPU
// time are both in seconds, but a ratio of the two says nothing of a change.
package clock

import (
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

// A Clock is what a time counts, in the words that messages use.
type Clock string

// The clocks that other packages name.
const (
	Wall Clock = "wall time"
	CPU  Clock = "CPU time"
)

// byName holds the names that tools give to their metrics. The first match decides.
var byName = []struct {
	clock Clock
	name  *lazyregexp.Regexp
}{
	{"GPU time", lazyregexp.New(`(?i)gpu|^gker|cupti\.activity`)},
	{Wall, lazyregexp.New(`(?i)wall|real|elapsed`)},
	{"blocked time", lazyregexp.New(`(?i)^delay\b|off.?cpu`)},
	{"user CPU time", lazyregexp.New(`(?i)^utime$|(\b|_)use?r(\b|_)`)},
	{"system CPU time", lazyregexp.New(`(?i)^stime$|(\b|_)sys(tem)?(\b|_)`)},
	{CPU, lazyregexp.New(`(?i)cpu|virtual|task.clock`)},
}

// Named returns the clock of a time metric, by its name and the format of the tool that measured it.
func Named(format, metric string) Clock {
	if format == "gprof" { // it calls its samples of CPU time "time"
		return CPU
	}
	for _, known := range byName {
		if known.name.MatchString(metric) {
			return known.clock
		}
	}
	return Wall
}

// Of returns the clock of a metric, or "" if it is no time.
func Of(t *trial.Trial, m *trial.Metric) Clock {
	switch {
	case m.Unit != trial.Seconds:
		return ""
	case strings.HasPrefix(m.Description, string(CPU)): // this outlasts an export to Cube
		return CPU
	case t.Origin != "":
		return Named(t.Origin, m.Name)
	}
	return Named(t.Format, m.Name)
}
