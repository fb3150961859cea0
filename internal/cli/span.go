package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/profile/cut"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/trial"
)

// A spanFlag is the spans of time that --span has named.
type spanFlag struct {
	texts []string
	spans []timeline.Span
	most  int
	taken int
}

const spanUsage = "only what ran in this `SPAN` of time since the start, as in 2s:5s, 1m: or :30s"

func (f *spanFlag) add(cmd *cobra.Command, most int, usage string) {
	f.most = most
	cmd.Flags().Var(f, "span", usage)
}

func (f *spanFlag) String() string { return strings.Join(f.texts, ",") }
func (f *spanFlag) Type() string   { return "string" }

func (f *spanFlag) Set(text string) error {
	if len(f.spans) == f.most {
		return errors.New("there are more spans than profiles")
	}
	from, until, found := strings.Cut(text, ":")
	span := timeline.Span{From: secondsOf(from, 0), Until: secondsOf(until, math.Inf(1))}
	switch {
	case !found || !(span.From >= 0) || !(span.Until >= 0):
		return errors.New("write two times with a colon between them, as in 2s:5s, or leave one out")
	case span.Length() == 0 || math.IsInf(span.From, 0):
		return errors.New("it must end after it begins")
	}
	f.texts, f.spans = append(f.texts, text), append(f.spans, span)
	return nil
}

// secondsOf returns NaN for a text that is neither seconds nor a duration.
func secondsOf(text string, absent float64) float64 {
	if text = strings.TrimSpace(text); text == "" {
		return absent
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		return seconds
	}
	if duration, err := time.ParseDuration(text); err == nil {
		return duration.Seconds()
	}
	return math.NaN()
}

// apply gives each profile the next span, and the last to any further ones.
func (f *spanFlag) apply(t *trial.Trial) (*trial.Trial, error) {
	if len(f.spans) == 0 {
		return t, nil
	}
	next := min(f.taken, len(f.spans)-1)
	f.taken++
	t, err := cut.Out(t, f.spans[next])
	if err != nil {
		return nil, fmt.Errorf("--span %s: %w", f.texts[next], err)
	}
	return t, nil
}
