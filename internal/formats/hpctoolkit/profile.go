package hpctoolkit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

const (
	profilesSection, tuplesSection = 0, 1

	valueSize, indexSize, idSize = 10, 12, 16

	firstGPUThread = 500 // as in the names of metric-db files
)

// A profile is one thread's or GPU stream's record in profile.db.
type profile struct {
	at       uint64
	id       trial.ThreadID
	host     string
	onGPU    bool
	tuple    []uint64 // its logical ids, outermost first
	metadata map[string]string
}

func readSparse(metaFile, profileFile *formats.File) (*trial.Trial, error) {
	t := trial.New()
	t.Shape = trial.FullTree
	metaHeader, err := openImage(metaFile, "_meta.db")
	if err != nil {
		return nil, err
	}
	m, err := readMeta(t, metaHeader.load(0, metaHeader.size()))
	if err != nil {
		return nil, err
	}
	header, err := openImage(profileFile, "_prof.db")
	if err != nil {
		return nil, err
	}
	db := header.loadSection(profilesSection)
	threads, summary := m.listProfiles(db, header.loadSection(tuplesSection))
	taken := map[trial.ThreadID]int{}
	for _, p := range threads {
		th := addThread(t, p.id, taken)
		if th.Metadata, th.Host = p.metadata, p.host; p.metadata["GPUSTREAM"] != "" {
			th.Kind = trial.GPUStream
		}
		m.readValues(db, p.at, th, m.columns)
	}
	if len(threads) == 0 && summary != 0 {
		t.Warn(onlySums, profileFile.Path)
		m.readValues(db, summary, t.AddThread(trial.ThreadID{}), m.summaries)
	}
	return t, db.err
}

// listProfiles returns the threads in order, and the position of the summary over them all.
func (m *meta) listProfiles(db, tuples *image) (threads []profile, summary uint64) {
	section := db.start
	lastThread := firstGPUThread - 1
	for at := range db.array(db.u64(section), db.u32(section+0x08), db.u8(section+0x0c)) {
		if tuple := db.u64(at + 0x20); tuple == 0 || db.u32(at+0x28)&1 != 0 {
			summary = cmp.Or(summary, at)
		} else {
			threads = append(threads, m.identify(tuples, at, tuple))
			lastThread = max(lastThread, threads[len(threads)-1].id.Thread)
		}
	}
	slices.SortStableFunc(threads, func(a, b profile) int { return slices.Compare(a.tuple, b.tuple) })
	streams := map[int]int{} // so far, by rank
	for i := range threads {
		if p := &threads[i]; p.onGPU {
			streams[p.id.Node]++
			p.id.Thread = lastThread + streams[p.id.Node]
		}
	}
	return threads, summary
}

func (m *meta) identify(db *image, at, tuple uint64) profile {
	p := profile{at: at, onGPU: true, metadata: map[string]string{}}
	for id := range db.array(tuple+0x08, db.u16(tuple), idSize) {
		kind, logical := db.u8(id), db.u32(id+0x04)
		if kind >= uint64(len(m.idNames)) {
			db.fail(id, "meta.db has no name for this kind of id")
			break
		}
		switch name := m.idNames[kind]; name {
		case "RANK":
			p.id.Node = int(logical)
		case "THREAD":
			p.id.Thread, p.onGPU = int(logical), false
		case "NODE":
			p.host = fmt.Sprintf("%08x", db.u64(id+0x08))
			fallthrough
		default:
			p.metadata[name] = strconv.FormatUint(logical, 10)
		}
		p.tuple = append(p.tuple, logical)
	}
	return p
}

// readValues loads one profile at a time, since profile.db can be far larger than
// its frames' values. The other contexts hold nothing that their frames do not.
func (m *meta) readValues(db *image, profile uint64, th *trial.Thread, columns []*column) {
	count, contexts := db.u64(profile), db.u32(profile+0x10)
	values := db.load(db.u64(profile+0x08), min(count, db.size())*valueSize)
	index := db.load(db.u64(profile+0x18), contexts*indexSize)
	for entry := range index.array(index.start, contexts, indexSize) {
		path, isFrame := m.frames[index.u32(entry)]
		if !isFrame {
			continue
		}
		first, end := index.u64(entry+4), count
		if next := entry + indexSize; next < index.start+contexts*indexSize {
			end = index.u64(next + 4)
		}
		if first > end || end > count {
			db.fail(entry, "the index of the values is out of order")
		}
		for at := range values.array(values.start+first*valueSize, end-first, valueSize) {
			number := math.Float64frombits(values.u64(at + 2))
			if c := columns[values.u16(at)]; math.IsNaN(number) || math.IsInf(number, 0) {
				db.fail(at, "a value is not a number")
			} else if c != nil {
				c.add(th, path, number)
			}
		}
	}
}
