// Package memo keeps results that are costly to work out.
package memo

import "sync"

// A Map holds a bounded number of results by key. The zero Map is empty.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]func() (V, error)
}

// Get calls compute once for a key. Those who ask meanwhile wait for that call.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	const maxKept = 64
	m.mu.Lock()
	result := m.results[key]
	if result == nil {
		if m.results == nil || len(m.results) == maxKept {
			m.results = map[K]func() (V, error){}
		}
		result = sync.OnceValues(compute)
		m.results[key] = result
	}
	m.mu.Unlock()
	return result()
}
