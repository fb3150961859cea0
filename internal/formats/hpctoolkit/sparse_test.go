package hpctoolkit_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/hpctoolkit"
	"github.com/stint/stint/trial"
)

type (
	u8  = uint8
	u16 = uint16
	u32 = uint32
	u64 = uint64
)

// A db is a file of format 4, laid out from the leaves up so that pointers are known.
type db struct{ content []byte }

func newDB(tag string) *db {
	return &db{append([]byte("HPCTOOLKIT"+tag+"\x04\x00"), make([]byte, 8*16)...)}
}

func (d *db) end() u64 { return u64(len(d.content)) }

// put appends fields and returns their position. A string stands for a pointer to it.
func (d *db) put(fields ...any) u64 {
	for i, field := range fields {
		if text, ok := field.(string); ok {
			fields[i], d.content = d.end(), append(d.content, text+"\x00"...)
		}
	}
	start := d.end()
	for _, field := range fields {
		d.content, _ = binary.Append(d.content, binary.LittleEndian, field) // all have a fixed size
	}
	return start
}

// section records that one reaches from start to the end so far.
func (d *db) section(index int, start u64) {
	binary.LittleEndian.PutUint64(d.content[0x10+0x10*index:], d.end()-start)
	binary.LittleEndian.PutUint64(d.content[0x18+0x10*index:], start)
}

const inclusiveID, exclusiveID u16 = 1, 2

// metaDB has the contexts 1 "main thread", 2 main, 3 a loop, and 4 a bare
// instruction that is called within it. With circular, the last is its own child.
func metaDB(circular bool) string {
	d := newDB("meta")
	d.section(0, d.put("heat", ""))
	d.section(1, d.put(d.put("RANK", "THREAD", "GPUSTREAM"), u8(3)))
	instances := d.put(d.put("execution"), inclusiveID, d.put("function"), exclusiveID)
	d.section(2, d.put(d.put("REALTIME (sec)", instances, u64(0), u16(2), u16(0)), u32(1), u8(28), u8(10), u8(0)))

	module, source := d.put(u64(0), "/lib/libm.so"), d.put(u64(0), "heat.c")
	function := d.put("main", u64(0), u64(0), source, u32(9))
	context := func(childBytes, children u64, id u32, flags, relation u8, words ...u64) u64 {
		return d.put(childBytes, children, id, flags, relation, u8(0), u8(len(words)), u64(0), words)
	}
	ownBytes := u64(0)
	if circular {
		ownBytes = 48
	}
	bare := context(ownBytes, d.end(), 4, 4, 1, module, 0x2a0)
	main := context(32, context(48, bare, 3, 0, 0), 2, 1, 1, function)
	d.section(3, d.put(d.put(u64(40), main, u32(1), u32(1), "main thread"), u16(1), u8(32)))
	return string(d.content) + "_meta.db"
}

// profileDB has the summary, thread 1 of rank 3, and a GPU stream of that rank.
func profileDB() string {
	d := newDB("prof")
	tuple := func(kind u8, id u32) u64 {
		return d.put(u64(2), u32(0), u32(3), u64(0), u32(kind), id, u64(0))
	}
	thread, stream := tuple(1, 1), tuple(2, 1)
	d.section(1, thread)
	values := d.put(inclusiveID, 5.0, inclusiveID, 5.0, exclusiveID, 2.0, inclusiveID, 4.0, inclusiveID, 3.0, exclusiveID, 3.0)
	index := d.put(u32(1), u64(0), u32(2), u64(1), u32(3), u64(3), u32(4), u64(4))
	section := d.put(d.end()+13, u32(3), u8(48))
	d.put(u64(6), values, u64(4), index, u64(0), u64(1))
	d.put(u64(0), u64(0), u64(0), u64(0), stream, u64(0))
	d.put(u64(6), values, u64(4), index, thread, u64(0))
	d.section(0, section)
	return string(d.content) + "_prof.db"
}

func database(meta, profile string) []*formats.File {
	return []*formats.File{formattest.Text("meta.db", meta), formattest.Text("profile.db", profile)}
}

func TestSparse(t *testing.T) {
	read := formattest.Read(t, hpctoolkit.Reader, database(metaDB(false), profileDB())...)
	formattest.CheckTable(t, read, `
		tree | 3.0.1   | main thread => main | | exclusive | 2
		tree | 3.0.1   | main thread => main => <unknown procedure> 0x2a0 [libm.so] | | inclusive | 3
		flat | 3.0.500 | main                | | inclusive | 0
		flat |         | main                | | inclusive | 5`)
	if main := read.Region(1); read.Name != "heat" || main.File != "heat.c" || main.Line != 9 || len(read.Threads()) != 2 {
		t.Errorf("got %q with %d threads and %+v", read.Name, len(read.Threads()), main)
	}
	if thread, stream := read.Threads()[0], read.Threads()[1]; thread.Kind == trial.GPUStream || stream.Kind != trial.GPUStream {
		t.Errorf("the thread is of kind %v, and the stream of kind %v", thread.Kind, stream.Kind)
	}
}

func TestTheHostIsTheNodesPhysicalID(t *testing.T) {
	file := func(name string) *formats.File {
		return formats.NewFile(formattest.Corpus(t, "hpctoolkit", "v4-mpi-threads", "data", name))
	}
	if got := formattest.Read(t, hpctoolkit.Reader, file("meta.db"), file("profile.db")).Threads()[5].Host; got != "660a9f21" {
		t.Errorf("got the host %q", got)
	}
}

func TestDamagedSparse(t *testing.T) {
	meta, profile := metaDB(false), profileDB()
	for want, files := range map[string][]*formats.File{
		"needs both meta.db and profile.db":            database(meta, profile)[:1],
		"profile.db: offset 99: the file is cut short": database(meta, profile[:99]),
		"point in a circle":                            database(metaDB(true), profile),
		"the format is version 5":                      database(strings.Replace(meta, "meta\x04", "meta\x05", 1), profile),
		"beyond the end of the file":                   database(meta, profile[:0x10]+"\xff\xff\xff\xff"+profile[0x14:]),
	} {
		formattest.CheckComplaint(t, hpctoolkit.Reader, want, files...)
	}
}

func FuzzMeta(f *testing.F) {
	formattest.FuzzBeside(f, hpctoolkit.Reader, formattest.Text("profile.db", profileDB()), "meta.db", metaDB(false))
}

func FuzzProfile(f *testing.F) {
	formattest.FuzzBeside(f, hpctoolkit.Reader, formattest.Text("meta.db", metaDB(false)), "profile.db", profileDB())
}
