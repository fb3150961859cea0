package perf

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sort"
)

// A history is what each process had mapped at any time, and what each thread was called.
type history struct {
	changes  []change
	kernel   *image
	images   map[int][]*image // by pid, in order of time
	commands map[int]string   // by tid, the last
}

// A change is a mapping, a new name or a fork.
type change struct {
	kind         uint32
	time         uint64
	task, parent taskID
	exec         bool // of a new name, and of a fork that perf made up for a process that was already running
	kernel       bool
	name         string
	mapping      mapping
	identity     identity
}

// A mapping is a part of a module in memory.
type mapping struct {
	start, end, offset uint64
	time               uint64
	module             *module
}

// An image is a process from its fork or exec to the next.
type image struct {
	born     uint64
	parent   *image // whose mappings it has, as they were when it was born
	mappings []mapping
	ranges   []addressRange
}

// An addressRange is the mappings that have the same bounds, in order of time.
type addressRange struct {
	start, end uint64
	reach      uint64 // the highest end of this range and those before it
	mappings   []mapping
}

func (h *history) add(r record, time uint64) error {
	const miscData, miscExec, miscBuildID = 1 << 13, 1 << 13, 1 << 14
	c := cursor{rest: r.body}
	ch := change{kind: r.kind, time: time, exec: r.misc&miscExec != 0, kernel: r.misc&modeMask == modeKernel}
	switch r.kind {
	case recordFork:
		ch.task.pid, ch.parent.pid, ch.task.tid, ch.parent.tid = c.id(), c.id(), c.id(), c.id()
	case recordComm:
		ch.task = taskID{c.id(), c.id()}
	case recordKernelSymbol:
		const unregistered = 1 << 16
		start, size := c.u64(), uint64(c.u32())
		if ch.mapping, ch.kernel = (mapping{start: start, end: start + size}), true; c.u32()&unregistered != 0 {
			return nil
		}
	default:
		ch.task = taskID{c.id(), c.id()}
		start, size := c.u64(), c.u64()
		ch.mapping = mapping{start: start, end: max(start+size, start), offset: c.u64()}
		if r.kind == recordMmap2 {
			ch.identity = readIdentity(&cursor{rest: c.take(32)}, r.misc&miscBuildID != 0)
		}
		if r.misc&miscData != 0 || !ch.kernel && r.misc&modeMask != modeUser {
			return nil
		}
	}
	if c.short {
		return errors.New("a record of a process or its memory is too short")
	}
	if r.kind != recordFork {
		ch.name = cString(c.rest)
	}
	h.changes = append(h.changes, ch)
	return nil
}

func readIdentity(c *cursor, isBuildID bool) identity {
	if !isBuildID {
		c.u64() // the device
		return identity{inode: c.u64(), generation: c.u64()}
	}
	size, id := int(uint8(c.u32())), c.take(20)
	return identity{buildID: hex.EncodeToString(id[:min(size, len(id))])}
}

func (h *history) replay(n *namer) {
	h.kernel, h.images, h.commands = &image{}, map[int][]*image{}, map[int]string{0: idleCommand}
	slices.SortStableFunc(h.changes, func(a, b change) int { return cmp.Compare(a.time, b.time) })
	for _, ch := range h.changes {
		switch ch.kind {
		case recordFork:
			h.fork(ch)
		case recordComm:
			if h.commands[ch.task.tid] = ch.name; ch.exec {
				h.images[ch.task.pid] = append(h.images[ch.task.pid], &image{born: ch.time})
			}
		default:
			into := h.kernel
			if !ch.kernel {
				into = h.latest(ch.task.pid)
			}
			ch.mapping.time, ch.mapping.module = ch.time, n.module(ch)
			into.mappings = append(into.mappings, ch.mapping)
		}
	}
	h.changes = nil
	h.kernel.index()
	for _, images := range h.images {
		for _, im := range images {
			im.index()
		}
	}
}

func (h *history) fork(ch change) {
	if command, known := h.commands[ch.parent.tid]; known && !ch.exec {
		h.commands[ch.task.tid] = command
	}
	if ch.task.pid == ch.parent.pid || ch.exec {
		return
	}
	parent := h.latest(ch.parent.pid)
	child := &image{born: ch.time, parent: parent}
	h.images[ch.task.pid] = append(h.images[ch.task.pid], child)
}

func (h *history) latest(pid int) *image {
	if len(h.images[pid]) == 0 {
		h.images[pid] = []*image{{}}
	}
	return h.images[pid][len(h.images[pid])-1]
}

func (h *history) command(tid int) string {
	return cmp.Or(h.commands[tid], fmt.Sprintf(":%d", tid)) // as perf shows a thread that it has no name for
}

// imageAt returns nil for a process of which nothing is known.
func (h *history) imageAt(pid int, time uint64) *image {
	images := h.images[pid]
	if len(images) == 0 {
		return nil
	}
	return images[max(sort.Search(len(images), func(i int) bool { return images[i].born > time })-1, 0)]
}

func (im *image) index() {
	slices.SortStableFunc(im.mappings, func(a, b mapping) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var reach uint64
	for first, next := 0, 0; first < len(im.mappings); first = next {
		m := im.mappings[first]
		for next < len(im.mappings) && im.mappings[next].start == m.start && im.mappings[next].end == m.end {
			next++
		}
		reach = max(reach, m.end)
		im.ranges = append(im.ranges, addressRange{m.start, m.end, reach, im.mappings[first:next]})
	}
}

// find returns the last mapping that had come to cover an address by some time, or nil.
func (im *image) find(address, time uint64) (found *mapping) {
	for ; im != nil && found == nil; im, time = im.parent, min(time, im.born) {
		at := sort.Search(len(im.ranges), func(i int) bool { return im.ranges[i].start > address }) - 1
		for ; at >= 0 && im.ranges[at].reach > address; at-- {
			r := &im.ranges[at]
			if address >= r.end {
				continue
			}
			last := sort.Search(len(r.mappings), func(i int) bool { return r.mappings[i].time > time }) - 1
			if last >= 0 && (found == nil || r.mappings[last].time > found.time) {
				found = &r.mappings[last]
			}
		}
	}
	return found
}
