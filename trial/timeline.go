package trial

import "fmt"

// A Timeline is what one thread did over the run, in bins of time. It does not tell the order within a bin.
type Timeline struct {
	// Edges are seconds since the run began. They ascend, and bin i lies between Edges[i] and Edges[i+1].
	Edges  []float64
	Shares []Share // in the order of their bins
}

// A Share is the exclusive time of one row of the view [Tree] within one bin.
type Share struct {
	Bin     int32
	Path    ID
	Seconds float32
	Calls   float32 // that began in the bin; 0 for a sampled frame
}

// SetTimelines gives the trial timelines. Load is called whenever one is needed, perhaps by several
// goroutines at once. It returns nil for a thread that has none.
// SetTimelines returns the function that load replaces, if any.
func (t *Trial) SetTimelines(load func(*Thread) (*Timeline, error)) (replaced func(*Thread) (*Timeline, error)) {
	replaced, t.timelines = t.timelines, load
	return replaced
}

// HasTimelines reports whether the trial was given timelines, without loading any.
func (t *Trial) HasTimelines() bool { return t.timelines != nil }

// Timeline returns a thread's timeline for reading. It has no bins if the thread has none.
func (t *Trial) Timeline(th *Thread) (*Timeline, error) {
	return loadFor(th, "timeline", t.timelines)
}

func loadFor[T any](th *Thread, what string, load func(*Thread) (*T, error)) (*T, error) {
	if load != nil {
		switch loaded, err := load(th); {
		case err != nil:
			return nil, fmt.Errorf("the %s of thread %v: %w", what, th.ID, err)
		case loaded != nil:
			return loaded, nil
		}
	}
	return new(T), nil
}
