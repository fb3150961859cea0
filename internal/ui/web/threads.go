package web

import (
	"errors"
	"fmt"
	"math"
	"sort"
	"strings"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

// parseThreads reads a list such as "0-63,128", "2.0.1" or "0.0.1-7". A bare rank
// stands for all of its threads, and an empty list for the whole run.
func (p *profile) parseThreads(list string) ([]aggregate.Span, error) {
	all, items := p.t.Threads(), strings.FieldsFunc(list, isListSeparator)
	if len(items) == 0 {
		return []aggregate.Span{{To: len(all)}}, nil
	}
	var spans []aggregate.Span
	for _, item := range items {
		low, high, err := parseRange(item)
		if err != nil {
			return nil, err
		}
		s := aggregate.Span{
			From: sort.Search(len(all), func(i int) bool { return all[i].ID.Compare(low) >= 0 }),
			To:   sort.Search(len(all), func(i int) bool { return all[i].ID.Compare(high) > 0 }),
		}
		if s.From < s.To {
			spans = append(spans, s)
		}
	}
	if len(spans) == 0 {
		if len(all) == 0 {
			return nil, errors.New("the run has no threads yet")
		}
		return nil, fmt.Errorf("the run has nothing in %s; its %ss go from %s to %s", list, p.naming.Noun, p.naming.ID(all[0]), p.naming.ID(all[len(all)-1]))
	}
	return spans, nil
}

func isListSeparator(r rune) bool { return r == ',' || r == ' ' }

func parseRange(item string) (low, high trial.ThreadID, err error) {
	start, end, isRange := strings.Cut(item, "-")
	if !isRange {
		end = start
	}
	if dot := strings.LastIndex(start, "."); !strings.Contains(end, ".") {
		end = start[:dot+1] + end
	}
	low, errLow := trial.ParseThreadID(start)
	high, errHigh := trial.ParseThreadID(end)
	if errLow != nil || errHigh != nil {
		return low, high, fmt.Errorf("%q is no rank, thread or range; write such as 3, 0-63,128 or 2.0.1", item)
	}
	if !strings.Contains(end, ".") {
		high.Context, high.Thread = math.MaxInt, math.MaxInt
	}
	return low, high, nil
}

// An axis is the chosen threads in bins, a few pixels each.
type axis struct {
	First []string `json:"first"` // the name of each bin's first thread
	Last  []string `json:"last"`
	bins  [][]*trial.Thread
}

func (sc *scope) axis(q query) axis { return sc.axisOf(q.whole("bins", usualBins, 1, maxBins)) }

func (sc *scope) axisOf(bins int) axis {
	var a axis
	count := min(bins, len(sc.threads))
	for i := range count {
		bin := sc.threads[i*len(sc.threads)/count : (i+1)*len(sc.threads)/count]
		a.bins, a.First, a.Last = append(a.bins, bin), append(a.First, sc.naming.ID(bin[0])), append(a.Last, sc.naming.ID(bin[len(bin)-1]))
	}
	return a
}
