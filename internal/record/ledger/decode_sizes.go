package ledger

import "github.com/stint/stint/internal/profile/sizeclass"

// A size class is laid out as a node, and hangs from a call's. It has the bytes in Sent.
const (
	kindSizeClass = 26
	sizeClassFlag = 1 << 30 // its id is this, the communicator's id shifted by classBits, and the class
	classBits     = 5
)

// addSizeClasses adds up each thread's classes over the call paths.
func (d *decoder) addSizeClasses() {
	var names map[uint32]string
	for i, n := range each[node](d.Image, kindSizeClass) {
		call := d.parent(int(i))
		if n.Calls == 0 || call == nil {
			continue
		}
		if names == nil {
			names = map[uint32]string{}
			for id, c := range d.communicators() {
				names[id] = c.String()
			}
		}
		class := classOfSize(d.timer(as[node](&d.cells[n.Parent]).ID).name, n.ID)
		class.Communicator = names[n.ID&^sizeClassFlag>>classBits]
		class.Add(d.t, call.thread, float64(n.Calls), d.seconds(n.Span/2), float64(n.Sent))
	}
}

// classOfSize takes an id whose lowest bits are the class.
func classOfSize(call string, id uint32) sizeclass.Class {
	class := sizeclass.Class{Call: call}
	if power := min(id%(1<<classBits), 21); power > 0 {
		class.Least, class.Most = 1<<(3*power-3)+min(uint64(power-1), 1), 1<<(3*power)
	}
	return class
}
