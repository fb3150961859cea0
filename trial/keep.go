package trial

import "sync"

// KeepTraces makes the trial hold on to the traces that it loads, up to so many steps and
// exchanges. That suits a caller who comes back to them. Call it before reading from several goroutines.
func (t *Trial) KeepTraces(room int) {
	if t.traces != nil {
		t.traces = (&traceCache{load: t.traces, room: room, kept: map[*Thread]*keptTrace{}}).get
	}
}

type traceCache struct {
	load func(*Thread) (*Trace, error)

	mu   sync.Mutex
	room int // that is left
	kept map[*Thread]*keptTrace
}

type keptTrace struct {
	get  func() (*Trace, error)
	size int
}

func (c *traceCache) get(th *Thread) (*Trace, error) {
	c.mu.Lock()
	own := c.kept[th]
	if own == nil {
		own = &keptTrace{}
		own.get = sync.OnceValues(func() (*Trace, error) {
			trace, err := c.load(th)
			if trace != nil {
				c.admit(own, len(trace.Times)+len(trace.Exchanges))
			}
			return trace, err
		})
		c.kept[th] = own
	}
	c.mu.Unlock()
	return own.get()
}

// admit drops others at random, since a caller goes over the threads in turn and would find none of the latest.
func (c *traceCache) admit(own *keptTrace, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.room -= size
	for th, other := range c.kept {
		if c.room >= 0 {
			break
		}
		if other.size > 0 {
			c.room += other.size
			delete(c.kept, th)
		}
	}
	own.size = size
}
