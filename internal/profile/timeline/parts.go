package timeline

import (
	"sync"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/trial"
)

// A Part is what one thread did in a span.
type Part struct {
	Seconds, Calls trial.Row // by call path; the seconds are exclusive
	Extent         Span      // of all that the thread did
}

// Total returns the seconds in all call paths.
func (p Part) Total() (seconds float64) {
	for _, value := range p.Seconds.Values {
		seconds += value
	}
	return seconds
}

func partOf(t *trial.Trial, th *trial.Thread, span Span, sums *Sums) (p Part, _ error) {
	const fewestBins = 4
	switch line, trace, err := Finest(t, th, span, fewestBins); {
	case err != nil:
		return p, err
	case trace != nil:
		sums.AddTrace(t, trace, span)
		p.Extent = ExtentOfTrace(trace)
	default:
		sums.AddTimeline(line, span)
		p.Extent = Extent(line)
	}
	p.Seconds, p.Calls = sums.Rows()
	return p, nil
}

// Parts returns what each of some threads did in a span.
func Parts(t *trial.Trial, threads []*trial.Thread, span Span) ([]Part, error) {
	parts, errs := make([]Part, len(threads)), make([]error, len(threads))
	pool := sync.Pool{New: func() any { return new(Sums) }}
	parallel.Do(len(threads), func(i int) {
		sums := pool.Get().(*Sums)
		parts[i], errs[i] = partOf(t, threads[i], span, sums)
		pool.Put(sums)
	})
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}
