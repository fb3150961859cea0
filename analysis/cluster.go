package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"github.com/stint/stint/internal/analyze/kmeans"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// ClusterOptions are the choices of [Cluster].
type ClusterOptions struct {
	Metric string
	K      int // the number of groups, up to 64; 0 lets the data decide
	Seed   uint64
}

// A Clustering sorts threads into groups that behave alike.
type Clustering struct {
	Metric       string        `json:"metric"`
	Unit         trial.Unit    `json:"unit"`
	Values       string        `json:"values"` // exclusive, or inclusive if the run has no others
	Threads      int           `json:"threads"`
	Groups       []Group       `json:"groups"`  // the largest first
	Regions      []Distinction `json:"regions"` // those that tell the groups apart, the most telling first
	Components   []Component   `json:"components"`
	Correlations []Correlation `json:"correlations"` // the strongest first
	Missing      []string      `json:"missing"`
}

// A Group is some threads that behave alike.
type Group struct {
	Name    string   `json:"name"`    // such as "ranks 0-63,128"; a long list is cut short
	Threads []string `json:"threads"` // as node.context.thread
}

// A Distinction is a region in which the groups differ.
type Distinction struct {
	Event string    `json:"event"`
	Means []float64 `json:"means"` // the exclusive value, by group
	Share float64   `json:"share"` // of all variance between the groups
}

// A Component is a direction in which the threads vary.
type Component struct {
	Share    float64   `json:"share"`    // of the variance over all regions
	Loadings []Loading `json:"loadings"` // the largest in size first
	Scores   []float64 `json:"scores"`   // each thread's place along it, in the trial's order
}

// A Loading is a region's part in a component. The squares of all add up to 1.
type Loading struct {
	Event  string  `json:"event"`
	Weight float64 `json:"weight"`
}

// A Correlation says how two regions vary together over threads: B ≈ Intercept + Slope × A.
type Correlation struct {
	A         string  `json:"a"`
	B         string  `json:"b"`
	R         float64 `json:"r"` // Pearson's
	Slope     float64 `json:"slope"`
	Intercept float64 `json:"intercept"`
}

// A spread is the threads' exclusive values in the regions that vary most.
type spread struct {
	points   *mat.Dense // a row a thread, less the region's mean
	names    []string
	stats    []Stats
	variance float64 // over all regions
	whole    float64 // a thread's mean
}

// Cluster groups the threads by k-means on their exclusive values, which are not
// scaled: a second counts the same in every region. It looks at up to 48 regions, those
// with the largest deviation or range. Threads without a gap between them are one group.
func Cluster(t *trial.Trial, o ClusterOptions) (*Clustering, error) {
	if o.K < 0 || o.K > kmeans.MaxGroups {
		return nil, fmt.Errorf("there can be from 1 to %d groups", kmeans.MaxGroups)
	}
	b, err := newBasis([]*trial.Trial{t}, o.Metric)
	if err != nil {
		return nil, err
	}
	metric := b.metrics[0]
	column, err := t.Values(trial.Flat, b.kind, metric)
	if err != nil {
		return nil, err
	}
	c := &Clustering{
		Metric: metric.Name, Unit: metric.Unit, Values: b.kind.String(), Threads: len(t.Threads()),
		Groups: []Group{}, Regions: []Distinction{}, Components: []Component{}, Correlations: []Correlation{}, Missing: []string{},
	}
	if c.Threads == 1 {
		c.Missing = append(c.Missing, "No groups: the profile has one thread.")
		return c, nil
	}
	s := newSpread(t, column)
	if s == nil {
		c.addGroups(t, kmeans.Grouping{Of: make([]int, c.Threads), Sizes: []int{c.Threads}})
		c.Missing = append(c.Missing, "No components or correlations: all threads have the same values.")
		return c, nil
	}
	var grouping kmeans.Grouping
	if o.K == 0 {
		grouping = kmeans.Choose(s.points, s.whole, o.Seed)
	} else {
		grouping = kmeans.Into(s.points, o.K, o.Seed)
	}
	c.distinguish(s, c.addGroups(t, grouping))
	if c.Threads < 3 {
		c.Missing = append(c.Missing, "No components or correlations: any two threads lie on a line.")
		return c, nil
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, s.points, nil)
	c.correlate(s, &covariance)
	return c, c.addComponents(s, &covariance)
}

// newSpread returns nil if no region varies. The range brings in a region where one thread is odd.
func newSpread(t *trial.Trial, column *trial.Column) *spread {
	const byEach = 24
	s, stats := &spread{}, describeRows(aggregate.All(t), trial.Flat, column)
	var varying []trial.ID
	for id, own := range stats {
		if !t.Region(trial.ID(id)).Repeats && finite(own.StdDev) {
			s.whole, s.variance = s.whole+math.Abs(own.Mean), s.variance+own.StdDev*own.StdDev
			if own.Max-own.Min > 1e-9*math.Abs(own.Mean) {
				varying = append(varying, trial.ID(id))
			}
		}
	}
	if len(varying) == 0 {
		return nil
	}
	slices.SortStableFunc(varying, func(a, b trial.ID) int { return cmp.Compare(stats[b].StdDev, stats[a].StdDev) })
	rest := varying[min(byEach, len(varying)):]
	slices.SortStableFunc(rest, func(a, b trial.ID) int { return cmp.Compare(stats[b].Max-stats[b].Min, stats[a].Max-stats[a].Min) })
	chosen := varying[:min(2*byEach, len(varying))]
	s.points = mat.NewDense(len(t.Threads()), len(chosen), nil)
	for _, id := range chosen {
		s.names, s.stats = append(s.names, t.Region(id).Name), append(s.stats, stats[id])
	}
	for i, th := range t.Threads() {
		point := s.points.RawRowView(i)
		for j, id := range chosen {
			if value, counts := aggregate.Own(column, th, id); counts {
				point[j] = value - stats[id].Mean
			}
		}
	}
	return s
}

// addGroups returns the positions of each group's threads.
func (c *Clustering) addGroups(t *trial.Trial, g kmeans.Grouping) [][]int {
	members := make([][]int, len(g.Sizes))
	for i, group := range g.Of {
		members[group] = append(members[group], i)
	}
	slices.SortFunc(members, func(a, b []int) int { return cmp.Or(len(b)-len(a), a[0]-b[0]) })
	all := t.Threads()
	for _, positions := range members {
		threads, ids := make([]*trial.Thread, len(positions)), make([]string, len(positions))
		for i, position := range positions {
			threads[i], ids[i] = all[position], all[position].ID.String()
		}
		c.Groups = append(c.Groups, Group{humanize.NamingFor(all).List(threads), ids})
	}
	return members
}

func (c *Clustering) distinguish(s *spread, members [][]int) {
	const minShare = 0.01
	if len(members) == 1 {
		return
	}
	between := 0.0
	for j, name := range s.names {
		d := Distinction{Event: name}
		for _, positions := range members {
			offset := 0.0
			for _, i := range positions {
				offset += s.points.At(i, j) / float64(len(positions))
			}
			d.Share += float64(len(positions)) * offset * offset
			// Rounding must not turn a group's zeros into a small number.
			if mean := s.stats[j].Mean + offset; math.Abs(mean) > 1e-9*math.Abs(offset) {
				d.Means = append(d.Means, mean)
			} else {
				d.Means = append(d.Means, 0)
			}
		}
		c.Regions, between = append(c.Regions, d), between+d.Share
	}
	for i := range c.Regions {
		c.Regions[i].Share /= cmp.Or(between, 1)
	}
	// A region that parts one thread from thousands has little of the variance.
	apart := func(d Distinction) float64 { return slices.Max(d.Means) - slices.Min(d.Means) }
	slices.SortStableFunc(c.Regions, func(a, b Distinction) int { return cmp.Compare(apart(b), apart(a)) })
	widest := apart(c.Regions[0])
	c.Regions = slices.DeleteFunc(c.Regions, func(d Distinction) bool { return d.Share < minShare && apart(d) < widest/5 })
}

func (c *Clustering) addComponents(s *spread, covariance *mat.SymDense) error {
	const maxComponents, minShare, minWeight = 3, 0.01, 0.1
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) {
		return errors.New("the values have no principal components that can be computed")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for j, variance := range slices.Backward(eigen.Values(nil)) {
		component := Component{Share: min(variance/s.variance, 1)}
		if len(c.Components) == maxComponents || component.Share < minShare {
			break
		}
		weights := mat.Col(nil, j, &vectors)
		// A direction's sign is arbitrary, so let its largest weight be positive.
		sign := math.Copysign(1, slices.MaxFunc(weights, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) }))
		for i := range weights {
			if weights[i] *= sign; math.Abs(weights[i]) >= minWeight {
				component.Loadings = append(component.Loadings, Loading{s.names[i], weights[i]})
			}
		}
		slices.SortStableFunc(component.Loadings, func(a, b Loading) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
		component.Scores = make([]float64, c.Threads)
		mat.NewVecDense(c.Threads, component.Scores).MulVec(s.points, mat.NewVecDense(len(weights), weights))
		c.Components = append(c.Components, component)
	}
	return nil
}

// correlate lists the pairs that vary together by more than chance would have any of them.
func (c *Clustering) correlate(s *spread, covariance *mat.SymDense) {
	const maxRegions, minR, alpha = 16, 0.5, 0.05
	regions := 0 // those that vary enough to matter, which come first
	for regions < min(len(s.names), maxRegions) && s.stats[regions].StdDev >= s.stats[0].StdDev/20 {
		regions++
	}
	pairs, freedom := float64(regions*(regions-1)/2), float64(c.Threads-2)
	for a := range regions {
		for b := a + 1; b < regions; b++ {
			r := max(-1, min(1, covariance.At(a, b)/math.Sqrt(covariance.At(a, a)*covariance.At(b, b))))
			if p := mathext.RegIncBeta(freedom/2, 0.5, 1-r*r); math.Abs(r) >= minR && p*pairs < alpha {
				slope := covariance.At(a, b) / covariance.At(a, a)
				c.Correlations = append(c.Correlations, Correlation{s.names[a], s.names[b], r, slope, s.stats[b].Mean - slope*s.stats[a].Mean})
			}
		}
	}
	slices.SortStableFunc(c.Correlations, func(a, b Correlation) int { return cmp.Compare(math.Abs(b.R), math.Abs(a.R)) })
}
