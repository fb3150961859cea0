//go:build !amd64 || purego || race

package stint

import "github.com/stint/stint/internal/record/goroutine"

// The hot path. probe_amd64.s does the same in fewer instructions.

func startQuickly(t *Timer) {
	number, now := goroutine.Probe()
	if s := recentSlot(number); s != nil {
		if path := s.tree.Find(t.key.Load()); path != nil {
			s.tree.Enter(path, now)
			s.handOver()
			return
		}
	}
	startSlowly(t)
}

func stopQuickly(t *Timer) {
	number, now := goroutine.Probe()
	if s := recentSlot(number); s != nil && s.tree.TryStop(t.key.Load(), now) {
		s.leave()
		return
	}
	stopSlowly(t)
}
