package timeline

import (
	"slices"

	"github.com/stint/stint/trial"
)

// A Draft is a timeline as it was read from a running thread. A bin has only a few samples,
// so their times add up neither to the length of the bin nor to what the profile says.
type Draft struct {
	trial.Timeline
	Alive []float32 // how long the thread lived in each bin, or 0 where that is not known
	// Estimated has the timed paths whose own time is what samples leave of it.
	Estimated []trial.ID
}

// Halve merges each two neighbouring bins.
func (d *Draft) Halve(sums *Sums) {
	half := Draft{Timeline: trial.Timeline{Edges: []float64{d.Edges[0]}}, Estimated: d.Estimated}
	for pair := range slices.Chunk(d.Alive, 2) {
		bin := len(half.Alive)
		half.Edges, half.Alive = append(half.Edges, d.Edges[2*bin+len(pair)]), append(half.Alive, pair[0]+pair[len(pair)-1]*float32(len(pair)-1))
		sums.AddTimeline(&d.Timeline, Bin(&half.Timeline, bin))
		half.Shares = sums.Take(half.Shares, bin)
	}
	*d = half
}

// A fitting scales each path to its total and each bin to its length, by turns, which is known as raking.
type fitting struct {
	*trial.Timeline
	alive  []float32
	totals trial.Row
	places []int32 // of each share's path in totals
	exact  []bool  // by place
}

// Fit returns a timeline that agrees with the thread's exclusive times. What was timed keeps its place, and samples fill the rest of each bin.
func (d *Draft) Fit(totals trial.Row, isSampled func(trial.ID) bool) *trial.Timeline {
	f := fitting{Timeline: &trial.Timeline{Edges: d.Edges}, alive: d.Alive, totals: totals, exact: make([]bool, len(totals.IDs))}
	seen, samples := make([]bool, len(totals.IDs)), make([][]trial.Share, len(d.Alive))
	for _, s := range d.Shares {
		if place, found := slices.BinarySearch(totals.IDs, s.Path); found && s.Seconds > 0 {
			seen[place] = true
		}
		if isSampled(s.Path) {
			samples[s.Bin] = append(samples[s.Bin], s)
		}
	}
	var unseen []trial.ID // as the reader of a source may work a path's time out from others
	for place, path := range totals.IDs {
		if f.exact[place] = seen[place] && !isSampled(path) && !slices.Contains(d.Estimated, path); !seen[place] && totals.Values[place] > Extent(&d.Timeline).Length()/1000 {
			unseen = append(unseen, path)
		}
	}
	var sums Sums
	var latest []trial.Share
	for bin := range d.Alive {
		sums.AddTimeline(&d.Timeline, Bin(&d.Timeline, bin))
		for _, path := range unseen {
			sums.Add(path, Bin(&d.Timeline, bin).Length(), 0)
		}
		// A bin may have no sample by chance, so it borrows the latest. If the thread really slept, the fitting takes that back.
		const part = 0.01
		if len(samples[bin]) > 0 {
			latest = samples[bin]
		} else if d.Alive[bin] > 0 {
			for _, s := range latest {
				sums.Add(s.Path, part*float64(s.Seconds), 0)
			}
		}
		f.Shares = sums.Take(f.Shares, bin)
	}
	f.Shares = slices.DeleteFunc(f.Shares, func(s trial.Share) bool {
		place, found := slices.BinarySearch(totals.IDs, s.Path)
		if found {
			f.places = append(f.places, int32(place))
		}
		return !found
	})
	const rounds = 6
	for range rounds {
		f.fitPaths()
		f.fitBins()
	}
	f.Shares = slices.DeleteFunc(f.Shares, func(s trial.Share) bool { return !(s.Seconds+s.Calls > 0) })
	return f.Timeline
}

func (f *fitting) fitPaths() {
	sums := make([]float64, len(f.totals.IDs))
	for i, s := range f.Shares {
		sums[f.places[i]] += float64(s.Seconds)
	}
	for i, place := range f.places {
		if sums[place] > 0 {
			f.Shares[i].Seconds = float32(float64(f.Shares[i].Seconds) * f.totals.Values[place] / sums[place])
		}
	}
}

func (f *fitting) fitBins() {
	for first, end := 0, 0; first < len(f.Shares); first = end {
		bin, exact, estimated := int(f.Shares[first].Bin), 0.0, 0.0
		for ; end < len(f.Shares) && int(f.Shares[end].Bin) == bin; end++ {
			if f.exact[f.places[end]] {
				exact += float64(f.Shares[end].Seconds)
			} else {
				estimated += float64(f.Shares[end].Seconds)
			}
		}
		room := float64(f.alive[bin]) - exact
		if f.alive[bin] == 0 {
			room = min(estimated, Bin(f.Timeline, bin).Length()-exact)
		}
		for i := first; i < end && estimated > 0; i++ {
			if !f.exact[f.places[i]] {
				f.Shares[i].Seconds = float32(float64(f.Shares[i].Seconds) * max(room, 0) / estimated)
			}
		}
	}
}
