package ledger

import (
	"github.com/stint/stint/internal/profile/wellknown"
)

// kindLockBlame hangs from a leaf that releases a lock. Its span is the time that other threads waited for it.
const kindLockBlame = 74

// addLockBlame makes the metric only where it matters, since nearly every threaded program waits a little.
func (d *decoder) addLockBlame() {
	var total uint64
	for i, n := range each[node](d.Image, kindLockBlame) {
		if d.parent(int(i)) != nil {
			total += n.Span / 2
		}
	}
	if d.seconds(total) < max(0.05*d.life().Seconds(), 0.01) {
		return
	}
	d.timeMetric() // it comes first
	column := d.blameColumn(wellknown.LockBlameMetric)
	for i, n := range each[node](d.Image, kindLockBlame) {
		if leaf := d.parent(int(i)); leaf != nil {
			column.Add(leaf.thread, leaf.path, d.seconds(n.Span/2))
		}
	}
}
