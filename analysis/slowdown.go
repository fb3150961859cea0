package analysis

import (
	"cmp"
	"fmt"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/analyze/pace"
	"github.com/stint/stint/internal/profile/align"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/trial"
)

// A Slowdown says that the steps of a run come to take longer. It is no finding, since the later steps may have more to do.
type Slowdown struct {
	At      float64  `json:"at"`     // in seconds since the run began
	Before  float64  `json:"before"` // the seconds of a step
	After   float64  `json:"after"`
	Step    string   `json:"step"`              // the region whose calls count the steps
	Event   string   `json:"event"`             // the region in which a step has grown most
	Threads string   `json:"threads,omitempty"` // where it has, unless that is on most ranks
	Text    string   `json:"text"`              // all this in words
	Command []string `json:"command"`           // as in a Finding
}

func slowdownOf(b *breakdown.Breakdown) (*Slowdown, error) {
	found, err := pace.Find(b)
	if found == nil || found.Thread == nil || err != nil {
		return nil, err
	}
	seconds := func(value float64) string { return humanize.Quantity(value, trial.Seconds) }
	name := func(region trial.ID) string {
		const room = 44
		return humanize.Shorten(cmp.Or(b.Classes[region].Call, align.WithoutLocation(b.Trial.Region(region).Name)), room)
	}
	flag := func(span timeline.Span) string { return fmt.Sprintf("%.4g:%.4g", span.From, span.Until) }
	s := &Slowdown{
		At: found.After.From, Before: found.Pace()[0], After: found.Pace()[1], Step: b.Trial.Region(found.Beat).Name, Event: b.Trial.Region(found.Region).Name,
		Command: []string{"summary", "--span", flag(found.After)},
	}
	where := ""
	if found.Alone {
		s.Threads = humanize.ThreadList([]*trial.Thread{found.Thread})
		where = " on " + s.Threads
	}
	s.Text = fmt.Sprintf("From %s on, a step takes %s instead of %s, by the calls of %s. Its time in %s%s has grown from %s to %s.",
		seconds(s.At), seconds(s.After), seconds(s.Before), name(found.Beat), name(found.Region), where, seconds(found.Costs[0]), seconds(found.Costs[1]))
	return s, nil
}
