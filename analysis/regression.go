package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stint/stint/internal/analyze/ranktest"
	"github.com/stint/stint/internal/profile/humanize"
)

// A judge decides from the runs of both sides whether the candidate is worse.
type judge struct {
	*Verdict
	runs *series
	// worse is 1, or -1 for a metric of which more is better.
	worse float64
}

func (v *Verdict) test(runs *series) {
	if needed := ranktest.RunsFor(v.Alpha / 3); ranktest.MinP(v.BaselineRuns, v.CandidateRuns) >= v.Alpha/3 {
		v.Result, v.RunsNeeded = "inconclusive", needed
		v.Missing = append(v.Missing, fmt.Sprintf("Too few runs to tell a change from noise: %d of the baseline and %d of the candidate. Take at least %d of each, and better 10.",
			v.BaselineRuns, v.CandidateRuns, needed))
		return
	}
	j := judge{v, runs, 1}
	if !runs.additive && (v.Metric == "flops" || v.Metric == "ipc") { // a program's own count of flops is no rate
		j.worse = -1
	}
	j.testEach()
	if runs.additive {
		j.excuseMoves()
	}
	j.conclude()
}

func (j judge) sample(values []float64, weight float64) ranktest.Sample {
	return ranktest.Sample{A: values[:j.BaselineRuns], B: values[j.BaselineRuns:], Weight: weight}
}

func (j judge) testEach() {
	// The whole run has a third of the weight, which four runs a side can reach.
	const minShare, wholeWeight = 0.001, 0.5
	names, samples := []string{WholeRun}, []ranktest.Sample{j.sample(j.runs.totals, wholeWeight)}
	for row, share := range j.runs.shares() {
		if share >= minShare {
			names, samples = append(names, j.runs.names[row]), append(samples, j.sample(j.runs.values[row], share))
		}
	}
	interval := ranktest.Intervals(j.BaselineRuns, j.CandidateRuns, j.Alpha)
	untested, untestedShare := 0, 0.0
	for i, outcome := range ranktest.Family(samples, j.Alpha) {
		if !outcome.Tested {
			untested, untestedShare = untested+1, untestedShare+samples[i].Weight
			continue
		}
		low, high := interval(samples[i].A, samples[i].B)
		t := Test{Event: names[i], Result: "unchanged", Baseline: outcome.MedianA, Candidate: outcome.MedianB, Low: number(low), High: number(high), P: outcome.P}
		_, upper := j.bounds(t)
		switch change := j.change(t); {
		case t.P < j.Alpha && change >= j.LeastEffect:
			t.Result = "regressed"
		case t.P < j.Alpha && change <= -j.LeastEffect:
			t.Result = "improved"
		case upper >= j.LargeEffect, change >= j.LeastEffect && j.isWorse(t):
			t.Result = "unclear"
		}
		j.Tests = append(j.Tests, t)
	}
	if untested > 0 {
		j.Missing = append(j.Missing, fmt.Sprintf("Too few runs to test the smaller regions: %s with %s of the whole count only toward the whole run. More runs would test them.",
			humanize.Counted(untested, "region"), humanize.Percent(untestedShare)))
	}
	slices.SortStableFunc(j.Tests[1:], func(a, b Test) int {
		return cmp.Compare(math.Abs(b.Candidate-b.Baseline), math.Abs(a.Candidate-a.Baseline))
	})
}

// change and bounds are above 0 for the worse.
func (j judge) change(t Test) float64 { return j.worse * ranktest.Change(t.Baseline, t.Candidate) }

func (j judge) bounds(t Test) (lower, upper float64) {
	low, high := math.Inf(-1), math.Inf(1)
	if t.Low != nil {
		low = *t.Low
	}
	if t.High != nil {
		high = *t.High
	}
	return min(j.worse*low, j.worse*high), max(j.worse*low, j.worse*high)
}

func (j judge) isWorse(t Test) bool {
	lower, _ := j.bounds(t)
	return lower > 0
}

// partOfRun scales a change of some regions to one of the whole run.
func (j judge) partOfRun(change float64) float64 {
	return change / ranktest.Median(j.runs.wholes[:j.BaselineRuns])
}

// excuseMoves finds the regions whose growth is no loss to the run. Renaming, inlining
// and outlining move time between functions, and faster ranks wait longer for the others.
func (j judge) excuseMoves() {
	whole := j.Tests[0]
	if whole.Result == "regressed" || !slices.ContainsFunc(j.Tests, func(t Test) bool { return t.Result == "regressed" }) {
		return
	}
	net := j.sample(j.changedTogether(), 0)
	before, after := ranktest.Median(net.A), ranktest.Median(net.B)
	offset := ranktest.Change(before, after) < j.LeastEffect || net.P() >= j.Alpha
	// The time may also have come from a large region, in which the noise hides it. Then the run falls
	// short of that growth: by more than its noise or, if it is no slower at all, by a fair amount.
	_, upper := j.bounds(whole)
	gain, seen := j.partOfRun(after-before), j.change(whole)
	absent := upper < gain && seen < gain/2 || seen <= 0 && gain-seen >= j.LeastEffect/2
	for i, t := range j.Tests {
		needsSlowerRun := t.Baseline == 0 || t.Event == Waiting
		if t.Result == "regressed" && (offset || absent || needsSlowerRun && !j.isWorse(whole)) {
			j.Tests[i].Result = "moved"
		}
	}
}

// changedTogether adds up, for each run, the regions that seem to have grown or shrunk.
// It asks less proof than a regression takes, as time may come from many small regions.
func (j judge) changedTogether() []float64 {
	proven := map[string]bool{}
	for _, t := range j.Tests {
		proven[t.Event] = t.P < j.Alpha
	}
	sums := make([]float64, len(j.runs.totals))
	for row, values := range j.runs.values {
		s := j.sample(values, 0)
		change := ranktest.Change(ranktest.Median(s.A), ranktest.Median(s.B))
		if change < 0 && proven[j.runs.names[row]] || math.Abs(change) >= j.LeastEffect && s.P() < j.Alpha {
			for run, value := range values {
				sums[run] += value
			}
		}
	}
	return sums
}

func (j judge) conclude() {
	if slices.ContainsFunc(j.Tests, func(t Test) bool { return t.Result == "regressed" }) {
		j.Result = "fail"
		return
	}
	whole := j.Tests[0]
	_, upper := j.bounds(whole)
	at := slices.IndexFunc(j.Tests, func(t Test) bool {
		// A region casts doubt if its median rose far, and the whole run may have risen by as much.
		gain := j.partOfRun(t.Candidate - t.Baseline)
		return t.Result == "unclear" && (t.Event == WholeRun || j.runs.additive && j.change(t) >= j.LargeEffect && gain >= j.LeastEffect && gain <= upper && j.change(whole) >= gain/2)
	})
	if at < 0 {
		return
	}
	doubtful, name := j.Tests[at], "the whole run"
	if doubtful.Event != WholeRun {
		name = "a large region"
	}
	j.Result, j.RunsNeeded = "inconclusive", j.runsToSettle(doubtful)
	j.Missing = append(j.Missing, fmt.Sprintf("The noise is too high to tell whether %s regressed. Take about %d runs of each side, or use a quieter machine.", name, j.RunsNeeded))
}

// runsToSettle estimates the runs a side that would show a change of the size that was seen, or
// else rule out a large one. An interval narrows with the square root of the number of runs.
func (j judge) runsToSettle(t Test) int {
	// A change is found nine times in ten once it is this many times the half-width of a 95% interval.
	const margin = (1.96 + 1.28) / 1.96
	const maxRuns = 10_000
	taken := max(j.BaselineRuns, j.CandidateRuns)
	lower, upper := j.bounds(t)
	halfWidth := math.Abs(math.Log1p(j.worse*upper)-math.Log1p(j.worse*lower)) / 2
	seen := j.worse * math.Log1p(j.worse*j.change(t))
	distance := max(seen, math.Log1p(j.LargeEffect)-seen)
	perSide := 2 / (1/float64(j.BaselineRuns) + 1/float64(j.CandidateRuns))
	tooWide := margin * halfWidth / distance
	needed := perSide * tooWide * tooWide
	if !finite(needed) { // some runs lack the region
		return 2 * taken
	}
	return int(math.Ceil(max(min(needed, maxRuns), 1.5*float64(taken))))
}
