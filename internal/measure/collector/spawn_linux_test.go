package collector

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
)

func TestWorldsSpawnedAtOnceGetEachNumberOnce(t *testing.T) {
	const parents, worlds = 3, 12
	random, folder := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	var mu sync.Mutex
	var ranks sync.WaitGroup
	var numbers []int
	for world := range worlds {
		size := 1 + random.IntN(5)
		for rank := range size {
			ranks.Go(func() {
				first, err := ClaimRanks(folder, "job", strconv.Itoa(world), parents, size)
				if err != nil {
					t.Error(err)
				}
				mu.Lock()
				defer mu.Unlock()
				numbers = append(numbers, first+rank)
			})
		}
	}
	ranks.Wait()
	slices.Sort(numbers)
	for i, number := range numbers {
		if number != parents+i {
			t.Fatalf("the spawned ranks are %v", numbers)
		}
	}
}
