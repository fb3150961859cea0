package trace

import "sync"

// maxCached is how many spans a Cache keeps, beside those of the two files that it read last.
const maxCached = 10_000_000

// A Cache holds the calls of files that have been read again for their threads' traces. The zero Cache is empty.
type Cache[K comparable, Calls any] struct {
	mu        sync.Mutex
	files     map[K]Calls
	spans     int
	last      K // of the file that was read last
	lastSpans int
}

// Use lends out the calls of a file, to one caller at a time. Read also returns their number.
func (c *Cache[K, Calls]) Use(file K, read func() (Calls, int, error), use func(Calls) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls, held := c.files[file]
	if !held {
		if c.files == nil {
			c.files = map[K]Calls{}
		} else if c.spans > maxCached { // another core may still be at the last one's threads
			c.files, c.spans = map[K]Calls{c.last: c.files[c.last]}, c.lastSpans
		}
		fresh, spans, err := read()
		if err != nil {
			return err
		}
		calls, c.files[file], c.spans = fresh, fresh, c.spans+spans
		c.last, c.lastSpans = file, spans
	}
	return use(calls)
}
