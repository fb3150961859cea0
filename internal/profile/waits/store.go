package waits

import (
	"math/bits"
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A total is the outcomes of many calls.
type total struct {
	time, criticalTransfer float64
	waits                  [kinds]float64
}

func (t *total) add(o *outcome) {
	t.time, t.criticalTransfer = t.time+float64(o.time), t.criticalTransfer+float64(o.criticalTransfer)
	for k, wait := range o.waits {
		t.waits[k] += float64(wait)
	}
}

// store applies each path's shares to its exact time.
func (a *analysis) store(t *trial.Trial) error {
	times, err := t.Values(trial.Tree, trial.Exclusive, t.TimeMetric())
	if err != nil {
		return err
	}
	column := func(name, description string) *trial.Column {
		return t.Store(trial.Tree, trial.Exclusive, t.AddMetric(trial.Metric{Name: name, Unit: trial.Seconds, Description: description}))
	}
	waits := [kinds]*trial.Column{
		column(wellknown.LateSenderMetric, "waiting for a message whose sender had not begun to send it"),
		column(wellknown.LateReceiverMetric, "waiting to send a message whose receiver was not ready"),
		column(wellknown.CollectiveWaitMetric, "waiting for other ranks to reach a collective"),
	}
	critical := column(wellknown.CriticalPathMetric, "time on the chain of work and messages that decides how long the run takes")

	// A path that no window has caught on one thread is taken to wait as it does on the others.
	pooled := make([]total, t.Len(trial.Tree))
	for i, th := range a.threads {
		for at := range th.Calls {
			pooled[th.Calls[at].Path].add(&a.outcomes[i][at])
		}
	}
	classes, own := classify.Regions(t), make([]total, len(pooled))
	for i, th := range a.threads {
		for at := range th.Calls {
			own[th.Calls[at].Path].add(&a.outcomes[i][at])
		}
		row := times.Row(th.Thread)
		var work trial.Row
		for at, path := range row.IDs {
			shares := own[path]
			if shares.time == 0 {
				shares = pooled[path]
			}
			switch seconds := row.Values[at]; {
			case classes[t.Path(path).Region].Activity == trial.Starting:
			case shares.time > 0 && !classify.Polls(classes[t.Path(path).Region]): // only the polls that succeed are logged
				for k, wait := range shares.waits {
					waits[k].Set(th.Thread, path, seconds*min(wait/shares.time, 1))
				}
				critical.Set(th.Thread, path, seconds*min(shares.criticalTransfer/shares.time, 1))
			default:
				work.IDs, work.Values = append(work.IDs, path), append(work.Values, seconds)
			}
		}
		for at, share := range criticalShares(th, a.outcomes[i], work) {
			critical.Set(th.Thread, work.IDs[at], share*work.Values[at])
		}
		for at := range th.Calls {
			own[th.Calls[at].Path] = total{}
		}
	}
	return nil
}

// A gapKind is the gaps before one call that are about equally long. The work in them is taken to be alike.
// So every sample of the run tells what is on the critical path, and not only the few that fell in a window.
type gapKind struct {
	before trial.ID
	length uint16
}

// kindOf keeps the power of two of the length, and its first four bits.
func kindOf(before trial.ID, length int64) gapKind {
	length = max(length, 8)
	power := bits.Len64(uint64(length))
	return gapKind{before, uint16(power<<8 | int(length>>(power-4)))}
}

// widened returns the kind, then that of all gaps within a factor of two, then that of any length.
func (k gapKind) widened() [3]gapKind {
	return [3]gapKind{k, {k.before, k.length &^ 0xff}, {k.before, 0}}
}

type ratio struct{ part, whole float64 }

func (r ratio) plus(part, whole float64) ratio { return ratio{r.part + part, r.whole + whole} }

// criticalShares returns how much of each path's work on a thread lies on the critical path.
func criticalShares(th *Thread, outcomes []outcome, work trial.Row) []float64 {
	shares := make([]float64, len(work.IDs))
	if !slices.ContainsFunc(outcomes, func(o outcome) bool { return o.criticalGap > 0 && o.gap > 0 }) {
		return shares
	}
	fine, gaps, all := map[gapKind]ratio{}, map[gapKind]ratio{}, ratio{}
	var met []gapKind // so that sums have one order, and a run always reads the same
	for at, o := range outcomes {
		if c := &th.Calls[at]; o.gap > 0 {
			kind := kindOf(c.Path, c.Begin-c.After)
			r, known := fine[kind]
			if fine[kind] = r.plus(float64(o.criticalGap), float64(o.gap)); !known {
				met = append(met, kind)
			}
		}
	}
	for _, kind := range met {
		r := fine[kind]
		for _, wider := range kind.widened() {
			gaps[wider] = gaps[wider].plus(r.part, r.whole)
		}
		all = all.plus(r.part, r.whole)
	}
	byPath := map[trial.ID]ratio{}
	for _, s := range th.Samples {
		known := all
		for _, kind := range kindOf(s.Before, s.Gap).widened() {
			if r := gaps[kind]; r.whole > 0 {
				known = r
				break
			}
		}
		byPath[s.Path] = byPath[s.Path].plus(s.Seconds*known.part/known.whole, s.Seconds)
	}
	var left, unsampled float64
	for at, path := range work.IDs {
		left += work.Values[at] * all.part / all.whole
		if r := byPath[path]; r.whole > 0 {
			shares[at] = min(r.part/r.whole, 1)
			left -= shares[at] * work.Values[at]
		} else {
			unsampled += work.Values[at]
		}
	}
	// What the samples leave of the path is in the time that has none, such as a sleep.
	for at, path := range work.IDs {
		if byPath[path].whole == 0 && unsampled > 0 {
			shares[at] = min(max(left, 0)/unsampled, 1)
		}
	}
	return shares
}
