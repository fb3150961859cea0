package sampled

import (
	"strconv"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// The trial's metadata that counts samples.
const (
	takenKey = "Samples"
	cutKey   = "Samples Cut"
	lostKey  = "Samples Lost"
)

// Counts are those of a whole run.
type Counts struct {
	Taken int // those that are in the profile
	Cut   int // those among them whose outer callers are unknown
	Lost  int
}

// CountsOf returns zeros for a trial that was not sampled.
func CountsOf(t *trial.Trial) Counts {
	number := func(key string) int {
		n, _ := strconv.Atoi(t.Metadata[key]) // absent is 0
		return n
	}
	return Counts{number(takenKey), number(cutKey), number(lostKey)}
}

// Scale leaves a trial so large a share of its counts.
func Scale(t *trial.Trial, share float64) {
	for _, key := range []string{takenKey, cutKey, lostKey} {
		if count, err := strconv.Atoi(t.Metadata[key]); err == nil {
			t.Metadata[key] = strconv.Itoa(int(share * float64(count)))
		}
	}
}

// A Summary gathers what all the processes of a run tell together.
type Summary struct {
	Counts
	Lines trial.Lines
	// Counters are the metrics that calls below sampled frames have, and those frames do not.
	Counters []*trial.Metric
}

// Store puts the summary into the trial, with a warning if enough went wrong to matter.
func (s *Summary) Store(t *trial.Trial) {
	for _, counter := range s.Counters {
		keepToTimers(t, counter)
	}
	if lines := s.Lines; len(lines.All()) > 0 { // a copy, so that the trial does not keep what holds s
		t.SetLines(func() (*trial.Lines, error) { return &lines, nil })
	}
	if s.Counts == (Counts{}) {
		return
	}
	t.Metadata[takenKey], t.Metadata[cutKey], t.Metadata[lostKey] = strconv.Itoa(s.Taken), strconv.Itoa(s.Cut), strconv.Itoa(s.Lost)
	all := s.Taken + s.Lost
	matters := func(count int) bool { return count >= max(10, all/20) }
	if matters(s.Lost) {
		t.Warn("%d of %d samples were lost, and their time stays with the open timer", s.Lost, all)
	}
	if matters(s.Cut) {
		t.Warn("%d of %d sampled stacks are cut short, by code without unwind tables or by deep recursion, so their outer callers have too little time", s.Cut, all)
	}
}

// keepToTimers gives sampled frames no inclusive count, since theirs would hold only that of their MPI calls.
func keepToTimers(t *trial.Trial, counter *trial.Metric) {
	derived, _ := t.Values(trial.Tree, trial.Inclusive, counter) // it is in memory
	stored := t.Store(trial.Tree, trial.Inclusive, counter)
	stored.Zeros = derived.Zeros
	for _, th := range t.Threads() {
		var kept trial.Row
		for i, id := range derived.Row(th).IDs {
			if !classify.IsSampled(t.Region(t.Path(id).Region)) {
				kept.IDs, kept.Values = append(kept.IDs, id), append(kept.Values, derived.Row(th).Values[i])
			}
		}
		stored.SetRow(th, kept)
	}
}
