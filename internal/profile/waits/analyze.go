package waits

import (
	"math"
	"runtime"
	"strconv"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// An outcome is what the windows say of one call and the gap before it, in nanoseconds of the whole run.
type outcome struct {
	gap, criticalGap       float32
	time, criticalTransfer float32
	waits                  [kinds]float32
}

type analysis struct {
	threads  []*Thread
	outcomes [][]outcome // by thread and call

	replayed, real, ideal float64
	worstError            float64
}

// Store gives a trial the metrics and metadata that follow from the logs of its threads. The trial must have its times.
func Store(t *trial.Trial, threads []*Thread) error {
	if len(threads) < 2 || t.TimeMetric() == nil {
		return nil
	}
	a, clocks := &analysis{threads: threads}, 0
	for _, th := range threads {
		a.outcomes, clocks = append(a.outcomes, make([]outcome, len(th.Calls))), max(clocks, th.Clock+1)
	}
	covered, whole := coveredSpans(threads)
	// A few windows are replayed side by side, and then added in order, so that a run always reads the same.
	const sideBySide = 4
	windows, leads := make([]window, min(runtime.GOMAXPROCS(0), sideBySide)), leadsOf(threads)
	for i := range windows {
		windows[i] = window{threads: threads, leads: leads, clocks: make([]line, clocks)}
	}
	for first := 0; first < len(covered); first += len(windows) {
		batch := windows[:min(len(windows), len(covered)-first)]
		parallel.Do(len(batch), func(i int) { batch[i].examine(covered[first+i]) })
		for i := range batch {
			stood := span{covered[first+i].start, whole.end}
			if first+i+1 < len(covered) {
				stood.end = covered[first+i+1].start
			}
			a.add(&batch[i], stood)
		}
	}
	t.Metadata[wellknown.ReplayedKey] = formatShare(a.replayed / float64(max(whole.length(), 1)))
	if clocks > 1 {
		t.Metadata[wellknown.ClockErrorKey] = strconv.FormatFloat(a.worstError*1e-9, 'f', 9, 64)
	}
	if a.real < float64(whole.length())/2 { // too much of the run has no window to stand for it
		return nil
	}
	t.Metadata[wellknown.TransferEfficiencyKey] = formatShare(a.ideal / a.real)
	return a.store(t)
}

func formatShare(share float64) string { return strconv.FormatFloat(min(share, 1), 'f', 6, 64) }

// leadsOf marks the thread of each rank that spent most time in calls. Another may well idle between its own.
func leadsOf(threads []*Thread) []bool {
	type lead struct {
		thread int
		time   int64
	}
	byRank, leads := map[int]lead{}, make([]bool, len(threads))
	for i, th := range threads {
		own := lead{thread: i}
		for at := range th.Calls {
			own.time += th.Calls[at].End - th.Calls[at].Begin
		}
		if best, known := byRank[th.ID.Node]; !known || own.time > best.time {
			byRank[th.ID.Node] = own
		}
	}
	for _, l := range byRank {
		leads[l.thread] = true
	}
	return leads
}

// examine leaves the window empty if it is of no use.
func (w *window) examine(covered span) {
	w.load(covered)
	w.match()
	if w.alignClocks(); w.length() == 0 || !w.clocksSuffice() {
		w.span = span{}
		return
	}
	w.findCauses()
	w.ideal = min(w.idealLength(), w.length())
}

// add takes a window for the time that it stands for.
func (a *analysis) add(w *window, stood span) {
	if w.length() == 0 {
		return
	}
	weight := float64(stood.length()) / float64(w.length())
	weighed := func(s span) float32 { return float32(weight * float64(s.within(w.span).length())) }
	for i := range w.steps {
		s := &w.steps[i]
		o := &a.outcomes[s.thread][s.call]
		o.gap += weighed(span{s.after, s.begin})
		if s.end <= w.end && len(a.threads[s.thread].operationsOf(int(s.call))) > 0 { // or its partner is not known
			o.time += weighed(span{s.begin, s.end})
			o.waits[s.kind] += weighed(span{s.begin, w.waitsUntil(s)})
		}
	}
	w.criticalPath(
		func(s *step, work span) { a.outcomes[s.thread][s.call].criticalGap += weighed(work) },
		func(s *step, transfer span) { a.outcomes[s.thread][s.call].criticalTransfer += weighed(transfer) })
	a.replayed, a.real, a.ideal = a.replayed+float64(w.length()), a.real+float64(stood.length()), a.ideal+weight*float64(w.ideal)
	a.worstError = max(a.worstError, w.error)
}

// clocksSuffice compares the clocks' error with the length of the call in which a moment of MPI's time is likely to lie.
func (w *window) clocksSuffice() bool {
	var sum, squares float64
	for i := range w.steps {
		length := float64(w.steps[i].end - w.steps[i].begin)
		sum, squares = sum+length, squares+length*length
	}
	// Where calls take next to no time, so does any mistake about them.
	negligible := sum < 0.05*float64(w.length())*float64(len(w.threads))
	return !math.IsNaN(w.error) && (negligible || w.error <= squares/sum/2)
}
