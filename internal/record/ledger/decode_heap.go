package ledger

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

const (
	kindHeap     = 80
	kindHeapSite = 81
)

// heap is the bytes of all sampled blocks.
type heap struct {
	Kind, _    uint32
	Live, Peak int64
	Limit      int64 // of ulimit -v or -d, or -1
	AgeAtPeak  uint64
	_          [3]uint64
}

// A heapSite is the bytes that were allocated from one stack.
type heapSite struct {
	Kind, Samples, Frame, _ uint32
	Allocated               uint64
	Live                    int64
	AtPeak, Peak            int64 // what was live when the heap's peak was that; at any later peak, it was Live
	// Each change to Live is added to these, times the process's age in ticks, and times its square.
	ByAge, ByAgeSquared float64
}

// An allocation is a site, and where its stack leads.
type allocation struct {
	*heapSite
	*call
}

// owner passes over the functions that allocate for their callers.
func (a allocation) owner() *call {
	c := a.call
	for c.function != nil && c.caller.function != unknownCallers && classify.IsLibrary(&c.function.region) {
		c = c.caller
	}
	return c
}

func (a allocation) atPeak(peak int64) int64 {
	if a.Peak != peak {
		return max(a.Live, 0)
	}
	return max(a.AtPeak, 0)
}

// A pile is what one function has not freed, and when that came about.
type pile struct{ samples, bytes, byAge, byAgeSquared float64 }

// isGrowing fits the span over which the bytes would have come at an even pace. That must be long, and reach to the end.
func (p pile) isGrowing(life float64) bool {
	mean := p.byAge / p.bytes / life
	half := math.Sqrt(3 * (p.byAgeSquared/p.bytes/life/life - mean*mean))
	return p.samples >= 8 && half >= 1.0/6 && mean+half >= 0.85 && mean+half <= 1.2
}

// grewUntilPeak is for bytes that are freed only as the program ends, as by a container's destructor. It takes back
// their freeing as if that had come right at the peak. Any later, and the span only seems to end sooner.
func (p pile) grewUntilPeak(atPeak, age, life float64) bool {
	freed := atPeak - p.bytes
	return freed > 0 && age >= 0.9*life && pile{p.samples, atPeak, p.byAge + freed*age, p.byAgeSquared + freed*age*age}.isGrowing(age)
}

// addHeap gives each function the bytes that it has allocated.
func (d *decoder) addHeap() {
	const fewest = 8 << 20 // of which there are some 16 samples
	var allocated uint64
	for _, a := range d.stacks.allocations {
		allocated += a.Allocated
	}
	if allocated < fewest {
		return
	}
	var peak int64
	var ageAtPeak float64
	for _, h := range each[heap](d.Image, kindHeap) {
		if peak, ageAtPeak = h.Peak, float64(h.AgeAtPeak); h.Limit > 0 {
			d.thread(0).SetMetadata(wellknown.MemoryLimitKey, strconv.FormatInt(h.Limit, 10))
		}
	}
	type placed struct {
		allocation
		thread *trial.Thread
		id     trial.ID
	}
	var all []placed
	piles, atPeaks, largest := map[trial.ID]pile{}, map[trial.ID]float64{}, map[trial.ID]int64{}
	for _, a := range d.stacks.allocations {
		thread := d.placeTrunk(a.trunk)
		id := d.pathOf(a.owner())
		all = append(all, placed{a, thread, id})
		region := d.t.Path(id).Region
		p := piles[region]
		piles[region] = pile{p.samples + float64(a.Samples), p.bytes + float64(a.Live), p.byAge + a.ByAge, p.byAgeSquared + a.ByAgeSquared}
		atPeaks[region] += float64(a.atPeak(peak))
		if held := cmp.Or(a.Live, a.atPeak(peak)); held > largest[id] {
			largest[id] = held
			d.noteLine(id, wellknown.AllocatedAtKey, a.Frame)
		}
	}
	life := float64(d.end-d.header().Started) - float64(d.ticks(d.timeOutsideScript()))
	for _, a := range all {
		live, atPeak, growth := max(a.Live, 0), a.atPeak(peak), int64(0)
		if region := d.t.Path(a.id).Region; piles[region].isGrowing(life) {
			growth = live
		} else if piles[region].grewUntilPeak(atPeaks[region], ageAtPeak, life) {
			growth = atPeak
		}
		at := tally{thread: a.thread, path: a.id}
		d.addBytes(at, wellknown.HeapAllocatedMetric, a.Allocated)
		d.addBytes(at, wellknown.HeapAtPeakMetric, uint64(atPeak))
		d.addBytes(at, wellknown.HeapNotFreedMetric, uint64(live))
		d.addBytes(at, wellknown.HeapGrowthMetric, uint64(growth))
	}
}

// placeTrunk gives a trunk its path, even if it has no time. A thread that has no row is shown as the first.
func (d *decoder) placeTrunk(t *trunk) *trial.Thread {
	for _, cell := range []uint64{uint64(t.timer), t.thread.Address} {
		if own := d.tallyAt(cell); own != nil {
			t.path = own.path
			return own.thread
		}
	}
	if t.path = d.rootPath(); d.sampledThreads[t.thread.Self] != nil {
		return d.sampledThreads[t.thread.Self]
	}
	return d.thread(0)
}

// noteLine gives a path an attribute with the innermost line of the program's own on a stack, if there is one.
func (d *decoder) noteLine(path trial.ID, key string, frame uint32) {
	for _, f := range d.framesFrom(frame) {
		in := d.stacks.instruction(f)
		for i, p := range slices.Backward(in.places) {
			if p.Line > 0 && in.functions[i].role != ours && !sampled.IsSystemFile(p.File) && !classify.IsLibrary(&in.functions[i].region) {
				d.setLine(path, key, p.File, p.Line)
				return
			}
		}
	}
}

// setLine keeps the path's other attributes.
func (d *decoder) setLine(path trial.ID, key, file string, line int) {
	attributes := map[string]string{}
	maps.Copy(attributes, d.t.PathAttributes(path))
	attributes[key] = file + ":" + strconv.Itoa(line)
	d.t.SetPathAttributes(path, attributes)
}
