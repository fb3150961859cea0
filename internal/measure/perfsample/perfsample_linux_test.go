package perfsample

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// The test writes as perf_event_open(2) says that the kernel does, so that records end at every place in the ring.
func TestRecordsComeWholeAcrossTheRingsEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := &ring{control: &unix.PerfEventMmapPage{}, data: make([]byte, 256)}
	for round := range 500 {
		var bodies [][]byte
		for range random.IntN(5) {
			body := bytes.Repeat([]byte{byte(random.Int())}, 8*random.IntN(8))
			header := binary.NativeEndian.AppendUint32(nil, uint32(round))
			header = binary.NativeEndian.AppendUint16(binary.NativeEndian.AppendUint16(header, 0), uint16(8+len(body)))
			for _, b := range append(header, body...) {
				r.data[r.control.Data_head%256] = b
				r.control.Data_head++
			}
			bodies = append(bodies, body)
		}
		records := r.drain(nil)
		if len(records) != len(bodies) || r.control.Data_tail != r.control.Data_head {
			t.Fatalf("round %d: got %d of %d records", round, len(records), len(bodies))
		}
		for i, got := range records {
			if got.kind != uint32(round) || !bytes.Equal(got.body, bodies[i]) {
				t.Fatalf("round %d: got %+v, want the body %v", round, got, bodies[i])
			}
		}
	}
}

func TestALaterMappingHidesAnEarlierOne(t *testing.T) {
	old, fresh := newFile(describe("/no/old.so")), newFile(describe("/no/new.so"))
	space := addressSpace{{start: 0x1000, end: 0x5000, file: old}, {start: 0x2000, end: 0x3000, offset: 0x100, file: fresh}}
	for _, c := range []struct {
		pc, address uint64
		path        string
	}{{0x1fff, 0xfff, "/no/old.so"}, {0x2010, 0x110, "/no/new.so"}, {0x3000, 0x2000, "/no/old.so"}, {0x5000, 0, ""}} {
		if site, _ := space.locate(c.pc); site.Module.Path != c.path || site.Address != c.address {
			t.Errorf("%#x is at %+v, want %#x in %q", c.pc, site, c.address, c.path)
		}
	}
}

func TestTheRemedyFitsTheCause(t *testing.T) {
	for _, c := range []struct {
		err            error
		paranoia, want string
	}{{errNoBuffer, "2", "ulimit -l"}, {unix.EACCES, "4", "lowered from 4 to 2"}, {unix.EPERM, "2", "container"}, {unix.ENOSYS, "", "a kernel that has perf events"}} {
		if got := remedy(c.err, c.paranoia); !strings.Contains(got, c.want) {
			t.Errorf("%v at level %s: %s", c.err, c.paranoia, got)
		}
	}
}

func FuzzFollow(f *testing.F) {
	for kind := range uint32(unix.PERF_RECORD_SAMPLE + 1) {
		f.Add(kind, bytes.Repeat([]byte{1}, 64))
	}
	f.Fuzz(func(t *testing.T, kind uint32, body []byte) {
		r := record{kind: kind, body: body}
		if r.time(); len(r.body) != len(body) {
			t.Error("reading the time consumes the record")
		}
		newFollower(t.TempDir()).follow(r)
	})
}
