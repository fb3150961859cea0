package web

import (
	"sync"

	"github.com/stint/stint/trial"
)

// keepTraces makes a trial hold on to the traces that it loads, since each zoom comes back to them.
func keepTraces(t *trial.Trial) {
	const room = 128 << 20 // steps and exchanges, which take about 1.5 GB
	if t.HasTraces() {
		c := &traceCache{room: room, kept: map[*trial.Thread]*keptTrace{}}
		c.load = t.SetTraces(c.get)
	}
}

type traceCache struct {
	load func(*trial.Thread) (*trial.Trace, error)

	mu   sync.Mutex
	room int // that is left
	kept map[*trial.Thread]*keptTrace
}

type keptTrace struct {
	get  func() (*trial.Trace, error)
	size int
}

func (c *traceCache) get(th *trial.Thread) (*trial.Trace, error) {
	c.mu.Lock()
	own := c.kept[th]
	if own == nil {
		own = &keptTrace{}
		own.get = sync.OnceValues(func() (*trial.Trace, error) {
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
