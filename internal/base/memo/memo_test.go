package memo

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestAResultIsWorkedOutOnceAndFewAreKept(t *testing.T) {
	var m Map[int, int]
	var calls atomic.Int64
	var askers sync.WaitGroup
	for i := range 100 {
		askers.Go(func() {
			if got, _ := m.Get(i%4, func() (int, error) { calls.Add(1); return 10 * (i % 4), nil }); got != 10*(i%4) {
				t.Errorf("key %d gives %d", i%4, got)
			}
		})
	}
	askers.Wait()
	for key := range 1000 {
		_, _ = m.Get(key, func() (int, error) { return 0, nil })
	}
	if calls.Load() != 4 || len(m.results) > 64 {
		t.Errorf("4 keys took %d calls, and %d results are kept", calls.Load(), len(m.results))
	}
}
