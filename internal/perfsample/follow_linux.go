package perfsample

import (
	"bytes"
	"cmp"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/ledger"
)

// distinctThreads bounds the threads that are told apart. Further ones share the last's number.
const distinctThreads = 1024

// A follower turns the kernel's records into stacks.
type follower struct {
	stacks    *ledger.StackWriter
	command   uint32
	threads   map[uint32]int
	lanes     []uint64 // the time up to which each is filled
	processes map[uint32]addressSpace
	files     map[ledger.Module]*file
}

func newFollower(pid int, stacks *ledger.StackWriter) *follower {
	return &follower{
		stacks: stacks, command: uint32(pid), threads: map[uint32]int{uint32(pid): 0},
		processes: map[uint32]addressSpace{}, files: map[ledger.Module]*file{},
	}
}

// follow takes the records of all cores in order of time, since code is mapped on one and runs on another.
func (f *follower) follow(records []record) {
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.time(), b.time()) })
	for _, r := range records {
		switch body := &r.body; r.kind {
		case unix.PERF_RECORD_SAMPLE:
			f.sample(body)
		case unix.PERF_RECORD_MMAP:
			pid, _, start, size, offset := body.u32(), body.u32(), body.u64(), body.u64(), body.u64()
			path, _, _ := bytes.Cut(*body, []byte{0})
			f.processes[pid] = append(f.processes[pid], mapping{start, start + size, offset, f.file(string(path))})
		case unix.PERF_RECORD_FORK:
			if pid, parent := body.u32(), body.u32(); pid != parent {
				f.processes[pid] = slices.Clip(f.processes[parent])
			}
		case unix.PERF_RECORD_LOST:
			_, count := body.u64(), body.u64()
			f.stacks.Lose(int(count))
		}
	}
}

func (f *follower) file(path string) *file {
	module := describe(path)
	if f.files[module] == nil {
		f.files[module] = newFile(module)
	}
	return f.files[module]
}

func (f *follower) sample(body *fields) {
	pid, tid, now := body.u32(), body.u32(), body.u64()
	var s sample
	for chain := fields(body.take(8 * body.u64())); len(chain) > 0; {
		if address := chain.u64(); int64(address) > 0 { // the others mark whose addresses follow
			s.chain = append(s.chain, address)
		}
	}
	if abi := body.u64(); abi != unix.PERF_SAMPLE_REGS_ABI_64 {
		f.stacks.Lose(1)
		return
	}
	for _, register := range sampledRegisters {
		s.registers[register.dwarf] = body.u64()
	}
	s.stack, s.stackStart = body.take(body.u64()), s.registers[stackPointer]
	s.stack = s.stack[:min(body.u64(), uint64(len(s.stack)))]

	sites, whole := f.processes[pid].unwind(&s)
	f.stacks.Add(ledger.Stack{Thread: f.thread(tid, now), Sites: sites, Whole: whole, CPU: period})
}

func (f *follower) thread(tid uint32, now uint64) int {
	if code := f.processes[f.command]; len(code) > 0 && code[0].file.tables().goSizes.count > 0 {
		return f.lane(now)
	}
	thread, known := f.threads[tid]
	if !known {
		if thread = len(f.threads); thread < distinctThreads {
			f.threads[tid] = thread
		}
	}
	return thread
}

// lane stands in for the thread in a Go program, whose goroutines wander among
// threads. It is the first that was free, so a serial program has only one.
func (f *follower) lane(now uint64) int {
	lane := slices.IndexFunc(f.lanes, func(filled uint64) bool { return filled < now })
	if lane < 0 {
		lane, f.lanes = len(f.lanes), append(f.lanes, 0)
	}
	f.lanes[lane] = max(f.lanes[lane]+uint64(period), now)
	return lane
}
