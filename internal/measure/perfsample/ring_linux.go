package perfsample

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// stackCopy is how much of its stack comes with a sample. Callers beyond it are cut.
	stackCopy = 16 << 10
	// largestRing is what the kernel grants each user for each core, unless told otherwise.
	largestRing  = 512 << 10
	smallestRing = 4 * stackCopy
)

var errNoBuffer = errors.New("the kernel grants no memory for the samples")

// A ring is the buffer in which the kernel leaves the records of one core.
type ring struct {
	cpu, fd int
	memory  []byte
	control *unix.PerfEventMmapPage
	data    []byte
}

// A record is a copy of what perf_event_open(2) describes, without its header.
type record struct {
	kind uint32
	misc uint16
	body fields
}

func openEvent(attributes unix.PerfEventAttr, tid, cpu int) (int, error) {
	attributes.Size, attributes.Type, attributes.Clockid = uint32(unsafe.Sizeof(attributes)), unix.PERF_TYPE_SOFTWARE, unix.CLOCK_MONOTONIC
	// Leaving out the kernel is what an ordinary user is allowed.
	attributes.Bits |= unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv | unix.PerfBitUseClockID
	if !mayAttempt() {
		return -1, os.NewSyscallError("perf_event_open", unix.EPERM)
	}
	fd, err := unix.PerfEventOpen(&attributes, tid, cpu, -1, unix.PERF_FLAG_FD_CLOEXEC)
	return fd, os.NewSyscallError("perf_event_open", err)
}

// follow opens an event that samples a thread and its descendants while they run on the ring's core.
func (r *ring) follow(tid int, period time.Duration) (int, error) {
	fd, err := openEvent(unix.PerfEventAttr{
		Config: unix.PERF_COUNT_SW_TASK_CLOCK, Sample: uint64(period),
		Sample_type: unix.PERF_SAMPLE_TID | unix.PERF_SAMPLE_TIME | unix.PERF_SAMPLE_PERIOD |
			unix.PERF_SAMPLE_CALLCHAIN | unix.PERF_SAMPLE_REGS_USER | unix.PERF_SAMPLE_STACK_USER,
		Bits: unix.PerfBitInherit | unix.PerfBitExcludeCallchainKernel | unix.PerfBitMmap | unix.PerfBitTask | unix.PerfBitComm |
			unix.PerfBitCommExec | unix.PerfBitSampleIDAll,
		Sample_regs_user: machine.Mask(), Sample_stack_user: stackCopy,
	}, tid, r.cpu)
	if err != nil {
		return 0, err
	}
	if err := unix.IoctlSetInt(fd, unix.PERF_EVENT_IOC_SET_OUTPUT, r.fd); err != nil {
		unix.Close(fd)
		return 0, err
	}
	return fd, nil
}

// openRing ties the buffer to an event that counts nothing, so that it outlasts the programs.
func openRing(cpu int) (*ring, error) {
	fd, err := openEvent(unix.PerfEventAttr{Config: unix.PERF_COUNT_SW_DUMMY, Bits: unix.PerfBitDisabled}, os.Getpid(), cpu)
	if err != nil {
		return nil, err
	}
	page := os.Getpagesize()
	for size := largestRing; size >= max(smallestRing, page); size /= 2 {
		if memory, err := unix.Mmap(fd, 0, page+size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED); err == nil {
			return &ring{cpu, fd, memory, (*unix.PerfEventMmapPage)(unsafe.Pointer(&memory[0])), memory[page:]}, nil
		}
	}
	unix.Close(fd)
	return nil, errNoBuffer
}

func (r *ring) close() {
	_ = unix.Munmap(r.memory) // it is a whole mapping
	unix.Close(r.fd)
}

func (r *ring) drain(records []record) []record {
	const headerSize = 8
	head, tail, size := atomic.LoadUint64(&r.control.Data_head), r.control.Data_tail, uint64(len(r.data))
	first := r.data[tail%size : min(tail%size+head-tail, size)]
	unread := slices.Concat(first, r.data[:head-tail-uint64(len(first))])
	atomic.StoreUint64(&r.control.Data_tail, head)
	for len(unread) >= headerSize {
		length := int(binary.NativeEndian.Uint16(unread[6:]))
		if length < headerSize || length > len(unread) {
			break
		}
		records = append(records, record{binary.NativeEndian.Uint32(unread), binary.NativeEndian.Uint16(unread[4:]), unread[headerSize:length]})
		unread = unread[length:]
	}
	return records
}

// time follows the ids in a sample, and ends any other record.
func (r record) time() uint64 {
	rest := r.body
	if r.kind == unix.PERF_RECORD_SAMPLE {
		rest.take(8)
	} else {
		rest.take(uint64(max(len(rest), 8) - 8))
	}
	return rest.u64()
}

// fields are read from the front. Past their end, they are zeros.
type fields []byte

func (f *fields) take(size uint64) []byte {
	size = min(size, uint64(len(*f)))
	taken := (*f)[:size]
	*f = (*f)[size:]
	return taken
}

func (f *fields) u32() uint32 {
	var word [4]byte
	copy(word[:], f.take(4))
	return binary.NativeEndian.Uint32(word[:])
}

func (f *fields) u64() uint64 {
	var word [8]byte
	copy(word[:], f.take(8))
	return binary.NativeEndian.Uint64(word[:])
}
