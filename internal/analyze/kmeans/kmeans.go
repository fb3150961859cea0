// Package kmeans groups points, and chooses how many groups they form.
//
// Usual scores such as the silhouette always find some groups, and overlook one odd
// point among thousands. Here a grouping counts only if there is a gap between every
// two of its groups, and the finest such grouping wins.
package kmeans

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// MaxGroups is the most groups that a user may ask for.
const MaxGroups = 64

// A Grouping gives each point a group.
type Grouping struct {
	Of      []int // by point
	Sizes   []int
	centres [][]float64
	squares []float64 // each point's squared distance from its centre
}

const maxGroups = 12

// Choose groups the rows of a matrix. Scale is the size of a typical point, against
// which a difference may be too small to matter.
func Choose(points *mat.Dense, scale float64, seed uint64) Grouping {
	random := rand.New(rand.NewPCG(seed, 0))
	count, _ := points.Dims()
	best := one(points)
	spread := math.Sqrt(floats.Sum(best.squares) / float64(count))
	for g := best; len(g.Sizes) < min(maxGroups, max(count/2, 2)); {
		before := floats.Sum(g.squares)
		finer, ok := g.split(points, random, func(g Grouping) bool { return g.distinct(points, scale, spread) })
		if g = finer; ok {
			best = g
		} else if floats.Sum(g.squares) >= 0.9*before { // more groups would only part noise
			break
		}
	}
	return best
}

// Into makes k groups, or fewer if there are fewer different points.
func Into(points *mat.Dense, k int, seed uint64) Grouping {
	random := rand.New(rand.NewPCG(seed, 0))
	g := one(points)
	for range k - 1 {
		g, _ = g.split(points, random, func(Grouping) bool { return false })
	}
	return g
}

func one(points *mat.Dense) Grouping { return settle(points, [][]float64{points.RawRowView(0)}) }

// split adds a centre. It tries the farthest point, which finds an outlier, and one
// drawn as k-means++ does, which finds a crowd. It keeps the result that is good,
// else the tighter.
func (g Grouping) split(points *mat.Dense, random *rand.Rand, good func(Grouping) bool) (best Grouping, ok bool) {
	farthest := floats.MaxIdx(g.squares)
	if g.squares[farthest] == 0 {
		return g, false
	}
	drawn := 0
	for rest := random.Float64() * floats.Sum(g.squares); drawn < len(g.squares)-1 && rest >= g.squares[drawn]; drawn++ {
		rest -= g.squares[drawn]
	}
	best = g
	for _, start := range slices.Compact([]int{farthest, drawn}) {
		tried := settle(points, append(slices.Clone(g.centres), points.RawRowView(start)))
		if slices.Contains(tried.Sizes, 0) {
			continue
		}
		if isGood := good(tried); isGood && !ok || isGood == ok && floats.Sum(tried.squares) < floats.Sum(best.squares) {
			best, ok = tried, isGood
		}
	}
	return best, ok
}

// settle is Lloyd's iteration. Real groups settle in a few rounds, and noise never does.
func settle(points *mat.Dense, centres [][]float64) Grouping {
	const maxRounds, minGain = 30, 0.002
	count, dimensions := points.Dims()
	g := Grouping{Of: make([]int, count), centres: centres, squares: make([]float64, count)}
	last := math.Inf(1)
	for range maxRounds {
		sums := make([][]float64, len(centres))
		for c := range sums {
			sums[c] = make([]float64, dimensions)
		}
		g.Sizes = make([]int, len(centres))
		total := 0.0
		for i := range count {
			point, nearest := points.RawRowView(i), math.Inf(1)
			for c, centre := range g.centres {
				if square := squareDistance(point, centre); square < nearest {
					g.Of[i], nearest = c, square
				}
			}
			floats.Add(sums[g.Of[i]], point)
			g.Sizes[g.Of[i]]++
			total += nearest
		}
		for c := range sums {
			floats.Scale(1/float64(max(g.Sizes[c], 1)), sums[c])
		}
		if g.centres = sums; total >= (1-minGain)*last {
			break
		}
		last = total
	}
	for i := range count {
		g.squares[i] = squareDistance(points.RawRowView(i), g.centres[g.Of[i]])
	}
	return g
}

func squareDistance(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return sum
}

// distinct reports whether every two groups are apart.
func (g Grouping) distinct(points *mat.Dense, scale, spread float64) bool {
	members := make([][]int, len(g.Sizes))
	for i, c := range g.Of {
		members[c] = append(members[c], i)
	}
	for a := range members {
		for b := range a {
			if !g.apart(points, members[a], members[b], scale, spread) {
				return false
			}
		}
	}
	return true
}

func (g Grouping) apart(points *mat.Dense, a, b []int, scale, spread float64) bool {
	const (
		// Halving a bell curve parts the centres by 2.6 deviations, and halving a ramp by 3.5.
		minGap = 4.4
		// In many dimensions, the centres of small groups lie far apart by chance.
		overChance = 3
		// A few points are no statistical evidence, so their difference must also be large.
		crowd, minForCrowds, minForFew = 8, 0.001, 0.03
		// Beside the spread of all points, a smaller distance is a detail.
		minOfSpread = 0.4
	)
	axis := floats.SubTo(make([]float64, len(g.centres[0])), g.centres[g.Of[a[0]]], g.centres[g.Of[b[0]]])
	distance := floats.Norm(axis, 2)
	threshold := minForFew
	if min(len(a), len(b)) >= crowd {
		threshold = minForCrowds
	}
	if floats.Norm(axis, 1) <= threshold*scale || distance < minOfSpread*spread {
		return false
	}
	var along, squares float64
	for _, i := range slices.Concat(a, b) {
		offset := (floats.Dot(points.RawRowView(i), axis) - floats.Dot(g.centres[g.Of[i]], axis)) / distance
		along, squares = along+offset*offset, squares+g.squares[i]
	}
	count := float64(len(a) + len(b))
	deviation := math.Sqrt(along/max(count-2, 1)) * (1 + 4/count) // few points often look tighter than they are
	chance := math.Sqrt(squares / max(count-2, 1) * (1/float64(len(a)) + 1/float64(len(b))))
	return distance >= minGap*deviation && distance >= overChance*chance
}
