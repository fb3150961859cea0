package perfsample

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/formats/unwind"
	"github.com/stint/stint/internal/record/ledger"
)

// An Inspector takes the stacks of threads that are blocked in the kernel, which no sample finds.
// It reads /proc, and so neither stops nor wakes them. It needs the right to trace, which an ancestor usually has.
type Inspector struct {
	// Also, unless nil, is given each thread that a look finds.
	Also func(pid, thread int)

	out     *ledger.BlockedWriter
	files   map[ledger.Module]*file
	threads map[int]*sleeper
}

// A sleeper is a thread that was blocked at the last look.
type sleeper struct {
	systemCall
	pid         int
	since, seen time.Time
	cpu         time.Duration
	unwound     bool // since it last ran
}

// A systemCall is what proc_pid_syscall(5) tells of a blocked thread.
type systemCall struct {
	stack, pc    uint64
	awaitsThread bool
}

// NewInspector returns one that writes into a stand-in.
func NewInspector(standIn ledger.StandIn) *Inspector {
	return &Inspector{out: standIn.Blocked(), files: map[ledger.Module]*file{}, threads: map[int]*sleeper{}}
}

// Look inspects a process and all that it has started. A shell only waits for those, and can be left out.
func (in *Inspector) Look(pid int, itself bool) {
	now := time.Now()
	if machine == nil || !in.visit(pid, itself, now) {
		return // where it was last is what counts
	}
	for id, s := range in.threads {
		// A killed process keeps its stacks for a while, since its parent may not outlive it for long.
		const memory = 10 * time.Second
		if s.seen != now && (isAlive(s.pid) || now.Sub(s.seen) > memory) {
			in.out.Clear(id)
			delete(in.threads, id)
		}
	}
}

// isAlive is false of a process that has begun to die, and has no memory any more.
func isAlive(pid int) bool {
	_, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return err == nil
}

func (in *Inspector) visit(pid int, itself bool, now time.Time) (alive bool) {
	tasks, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // it may have ended
	var space addressSpace
	var children []string
	for _, task := range tasks {
		id, _ := strconv.Atoi(task.Name())
		folder := fmt.Sprintf("/proc/%d/task/%d/", pid, id)
		if in.Also != nil {
			in.Also(pid, id)
		}
		list, _ := os.ReadFile(folder + "children")
		if children = append(children, strings.Fields(string(list))...); !itself || !in.needsStack(folder, pid, id, now) {
			continue
		}
		if space == nil {
			space = in.readSpace(pid)
		}
		in.takeStack(folder, space, id)
	}
	for _, child := range children {
		id, _ := strconv.Atoi(child)
		in.visit(id, true, now)
	}
	return isAlive(pid)
}

// needsStack reports whether a thread has been blocked in one place for a while, and has run since its stack was taken.
func (in *Inspector) needsStack(folder string, pid, id int, now time.Time) bool {
	const longEnough = 400 * time.Millisecond
	call, blocked := readSystemCall(folder)
	if !blocked {
		return false
	}
	var cpu time.Duration
	statistics, _ := os.ReadFile(folder + "schedstat") // without it, a thread counts as having run
	_, _ = fmt.Sscan(string(statistics), &cpu)
	s := in.threads[id]
	if s == nil || s.systemCall != call || cpu-s.cpu > now.Sub(s.seen)/10 {
		in.out.Clear(id)
		s = &sleeper{systemCall: call, pid: pid, since: now}
		in.threads[id] = s
	}
	s.unwound, s.cpu, s.seen = s.unwound && cpu == s.cpu && cpu != 0, cpu, now
	in.out.Confirm(id)
	return !s.unwound && now.Sub(s.since) >= longEnough
}

func readSystemCall(folder string) (call systemCall, blocked bool) {
	line, _ := os.ReadFile(folder + "syscall")
	var words []uint64 // the call's number and its arguments, or only -1 in a page fault, and then the two registers
	for _, field := range strings.Fields(string(line)) {
		word, _ := strconv.ParseUint(field, 0, 64)
		words = append(words, word)
	}
	if len(words) < 3 {
		return call, false
	}
	const timeout = 4
	call = systemCall{words[len(words)-2], words[len(words)-1], len(words) > timeout && words[0] == unix.SYS_FUTEX && words[timeout] == 0}
	return call, call.pc != 0
}

// readSpace puts the program's own code first. It is empty for a Go program, whose goroutines block apart from its threads.
func (in *Inspector) readSpace(pid int) addressSpace {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)) // it may have ended
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	space := addressSpace{}
	for line := range strings.Lines(string(maps)) {
		var m mapping
		var rights string
		_, _ = fmt.Sscanf(line, "%x-%x %s %x", &m.start, &m.end, &rights, &m.offset)
		name := strings.IndexAny(line, "/[")
		if !strings.Contains(rights, "x") || name < 0 {
			continue
		}
		module := describe(strings.TrimSpace(line[name:]))
		if in.files[module] == nil {
			in.files[module] = newFile(module)
		}
		if m.file = in.files[module]; module.Path == program {
			space = slices.Insert(space, 0, m)
		} else {
			space = append(space, m)
		}
	}
	if len(space) > 0 && space[0].file.isGo() {
		return addressSpace{}
	}
	return space
}

func (in *Inspector) takeStack(folder string, space addressSpace, id int) {
	s := in.threads[id]
	s.unwound = true
	memory, err := os.Open(folder + "mem")
	if err != nil {
		return
	}
	defer memory.Close()
	thread := &sample{State: unwind.State{Machine: machine, StackStart: s.stack, Stack: readStack(memory, s.stack)}}
	thread.Registers[machine.StackPointer], thread.Registers[unwind.ProgramCounter] = s.stack, s.pc
	// The threads that libraries keep for themselves are not worth reading those libraries' tables.
	if len(space) == 0 || id != s.pid && !thread.pointsInto(space[0]) {
		return
	}
	sites, whole := space.unwindBlind(thread, memory)
	if again, _ := readSystemCall(folder); again != s.systemCall || len(sites) == 0 {
		s.unwound = false
		return
	}
	in.out.Set(ledger.BlockedThread{PID: s.pid, Thread: id, Sites: sites, Whole: whole, AwaitsThread: s.awaitsThread, Since: s.since})
}

// readStack reads up to the end of the stack's mapping, or a little into the next.
func readStack(memory *os.File, top uint64) []byte {
	const most = 256 << 10
	stack := make([]byte, most)
	n, _ := memory.ReadAt(stack, int64(top)) // it fails where the memory ends
	return stack[:n]
}

func (s *sample) pointsInto(m mapping) bool {
	const near = 16 << 10
	for at := s.StackStart; at < s.StackStart+near; at += 8 {
		if word, _ := s.Load(at); word >= m.start && word < m.end {
			return true
		}
	}
	return false
}

// unwindBlind starts from the stack pointer and the program counter alone. Code that was built without
// optimisation also needs the frame pointer, which on x86-64 can be found beside its return address.
func (space addressSpace) unwindBlind(s *sample, memory *os.File) (sites []ledger.Site, whole bool) {
	sites, whole = space.unwind(s)
	if runtime.GOARCH != "amd64" || whole || len(sites) == 0 {
		return sites, whole && len(sites) > 1 // or else the link register was needed
	}
	last := sites[len(sites)-1]
	function := s.Registers[unwind.ProgramCounter] - uint64(last.Into) - min(uint64(len(sites)-1), 1)
	for _, direct := range []bool{true, false} { // earlier calls have left return addresses behind
		for at := s.Registers[machine.StackPointer]; at+16 <= s.StackStart+uint64(len(s.Stack)); at += 8 {
			address, _ := s.Load(at + 8)
			if !space.holds(address) {
				continue
			}
			if callee, known := calleeBefore(memory, address); known != direct || known && callee != function {
				continue
			}
			caller := *s
			caller.Registers[machine.FramePointer], _ = s.Load(at)
			caller.Registers[machine.StackPointer], caller.Registers[unwind.ProgramCounter] = at+16, address-1
			if callers, whole := space.unwind(&caller); whole {
				return append(sites, callers...), true
			}
		}
	}
	return sites, false
}

func (space addressSpace) holds(address uint64) bool {
	return slices.ContainsFunc(space, func(m mapping) bool { return address >= m.start && address < m.end })
}

// calleeBefore returns what the x86-64 instruction before a return address calls, unless it does so by a pointer or the PLT.
func calleeBefore(memory *os.File, returnAddress uint64) (callee uint64, known bool) {
	const callDirect, jumpIndirect = 0xe8, "\xff\x25"
	var call, entry [8]byte
	if _, err := memory.ReadAt(call[:5], int64(returnAddress-5)); err != nil || call[0] != callDirect {
		return 0, false
	}
	callee = returnAddress + uint64(int32(binary.LittleEndian.Uint32(call[1:])))
	_, err := memory.ReadAt(entry[:], int64(callee))
	return callee, err == nil && !strings.Contains(string(entry[:]), jumpIndirect)
}
