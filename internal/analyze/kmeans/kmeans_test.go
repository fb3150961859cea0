package kmeans

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// clouds returns points in the plane, with unit noise around centres that lie 30 apart.
func clouds(seed uint64, sizes ...int) (points *mat.Dense, planted []int) {
	random := rand.New(rand.NewPCG(seed, 1))
	var values []float64
	for group, size := range sizes {
		for range size {
			values = append(values, 30*float64(group%2)+random.NormFloat64(), 30*float64(group/2)+random.NormFloat64())
			planted = append(planted, group)
		}
	}
	return mat.NewDense(len(planted), 2, values), planted
}

// inOrder numbers the groups as they first appear.
func inOrder(of []int) (renumbered []int) {
	var seen []int
	for _, group := range of {
		if !slices.Contains(seen, group) {
			seen = append(seen, group)
		}
		renumbered = append(renumbered, slices.Index(seen, group))
	}
	return renumbered
}

func TestPlantedGroupsAreFound(t *testing.T) {
	for name, sizes := range map[string][]int{"noise alone": {500}, "two": {40, 60}, "four": {50, 20, 100, 30}, "one odd point": {2000, 1}} {
		for seed := range uint64(10) {
			points, planted := clouds(seed, sizes...)
			if g := Choose(points, 100, seed); !slices.Equal(inOrder(g.Of), planted) {
				t.Errorf("%s, seed %d: the groups have %v points, want %v", name, seed, g.Sizes, sizes)
			}
		}
	}
}

func TestARampIsOneGroup(t *testing.T) {
	ramp := make([]float64, 200)
	for i := range ramp {
		ramp[i] = float64(i)
	}
	if g := Choose(mat.NewDense(len(ramp), 1, ramp), 100, 1); len(g.Sizes) != 1 {
		t.Errorf("the groups have %v points", g.Sizes)
	}
}

func TestIntoFindsTheLeastSquares(t *testing.T) {
	// By hand, the best three groups leave 2 + 2 + 0.5, and there are only eight different points.
	points := mat.NewDense(9, 1, []float64{1, 2, 3, 10, 11, 12, 30, 31, 11})
	if g := Into(points, 3, 1); !slices.Equal(inOrder(g.Of), []int{0, 0, 0, 1, 1, 1, 2, 2, 1}) {
		t.Errorf("the groups are %v", g.Of)
	}
	if g := Into(points, 20, 1); len(g.Sizes) != 8 {
		t.Errorf("the groups have %v points", g.Sizes)
	}
}
