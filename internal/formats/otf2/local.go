package otf2

import (
	"errors"
	"math"

	"github.com/stint/stint/internal/formats"
)

const (
	mappingDefinition     = 5
	clockOffsetDefinition = 6

	sparseMode = 1
)

// The kinds of id that a location may number in its own way.
const (
	stringMapping  = 0
	regionMapping  = 3
	metricMapping  = 5
	commMapping    = 6
	windowMapping  = 8
	contextMapping = 10
)

// local holds what turns a location's own ids and times into those of the archive.
type local struct {
	mappings [contextMapping + 1]mapping
	offsets  []clockOffset // from the start of the interval of the last time on
}

// A mapping leaves the ids that it lacks as they are.
type mapping struct {
	dense  []uint64
	sparse map[uint64]uint64
}

type clockOffset struct {
	time   uint64
	offset int64
}

func (l *local) readLocal(file *formats.File, chunkSize uint64) error {
	return eachRecord(file, chunkSize, func(kind byte, chunk *fields) error {
		f := chunk.record()
		switch kind {
		case mappingDefinition:
			if which := int(f.byte()); which < len(l.mappings) {
				l.mappings[which] = readMapping(&f)
			}
		case clockOffsetDefinition:
			next := clockOffset{f.full(), int64(f.number())}
			if n := len(l.offsets); n > 0 && next.time <= l.offsets[n-1].time && !f.broken {
				return errors.New("the clock's offsets are not in the order of time")
			}
			l.offsets = append(l.offsets, next)
		}
		return f.check()
	})
}

func readMapping(f *fields) mapping {
	size, mode := f.number(), f.byte()
	if mode != sparseMode {
		return mapping{dense: f.numbers(size)}
	}
	sparse := map[uint64]uint64{}
	for ; size > 0 && !f.broken; size-- {
		own := f.number()
		sparse[own] = f.number()
	}
	return mapping{sparse: sparse}
}

func (l *local) global(kind int, id uint64) uint64 {
	m := &l.mappings[kind]
	if id < uint64(len(m.dense)) {
		return m.dense[id]
	}
	if global, mapped := m.sparse[id]; mapped {
		return global
	}
	return id
}

// correct interpolates between the two offsets around a time, or extrapolates from the
// nearest two. As in the OTF2 library, a lone offset has no effect. Times must ascend.
func (l *local) correct(time uint64) int64 {
	if len(l.offsets) < 2 {
		return int64(time)
	}
	for len(l.offsets) > 2 && time > l.offsets[1].time {
		l.offsets = l.offsets[1:]
	}
	from, to := l.offsets[0], l.offsets[1]
	slope := float64(to.offset-from.offset) / float64(to.time-from.time)
	return int64(time) + from.offset + int64(math.RoundToEven(slope*float64(int64(time-from.time))))
}
