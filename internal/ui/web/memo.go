package web

import "sync"

// A memo keeps what is costly to work out. The zero memo is empty.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]func() (V, error)
}

// get calls compute once for a key. Those who ask meanwhile wait for that call.
func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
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
