package perfsample

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/record/ledger"
)

// A follower turns the kernel's records into a ledger for each process.
type follower struct {
	dir       string
	threads   map[uint32]*process // all that have events
	processes map[uint32]*process
	files     map[ledger.Module]*file
	shortRuns map[string]int // by program: how many of the latest in a row were short
	looked    uint64         // when visit last did
}

func newFollower(dir string) *follower {
	return &follower{dir: dir, threads: map[uint32]*process{}, processes: map[uint32]*process{}, files: map[ledger.Module]*file{}, shortRuns: map[string]int{}}
}

// add follows a thread that is about to start a program. Its own process is sampled from within, if at all.
func (f *follower) add(pid, tid uint32) {
	if f.processes[pid] == nil {
		p := &process{Outsider: ledger.Outsider{PID: int(pid)}, skip: true}
		p.readEnvironment()
		f.processes[pid] = p
	}
	f.addThread(f.processes[pid], tid)
}

func (f *follower) addThread(p *process, tid uint32) {
	if f.threads[tid] != p {
		f.threads[tid] = p
		p.alive++
	}
}

func (f *follower) follow(r record) {
	now, body := r.time(), &r.body
	if r.kind == unix.PERF_RECORD_LOST {
		f.lose(body)
		return
	}
	pid := body.u32()
	p := f.processes[pid]
	switch {
	case r.kind == unix.PERF_RECORD_FORK:
		parent, tid := f.processes[body.u32()], body.u32()
		if parent == nil {
			return
		}
		if parent.PID != int(pid) {
			p = f.begin(pid, parent.Program, parent.Env, now)
			p.space, p.skip = slices.Clip(parent.space), parent.skip
		}
		f.addThread(p, tid)
	case r.kind == unix.PERF_RECORD_COMM && r.misc&unix.PERF_RECORD_MISC_COMM_EXEC != 0:
		var env []string
		if body.u32(); p != nil {
			env = p.Env
		}
		f.addThread(f.begin(pid, body.text(), env, now), pid)
	case p == nil:
	case r.kind == unix.PERF_RECORD_EXIT:
		_, tid := body.u32(), body.u32()
		if f.threads[tid] == p {
			delete(f.threads, tid)
			p.alive--
		}
		if p.alive == 0 {
			f.noteLength(p)
			p.end(now)
			delete(f.processes, pid)
		}
	case p.skip:
	case r.kind == unix.PERF_RECORD_MMAP:
		_, start, size, offset := body.u32(), body.u64(), body.u64(), body.u64()
		p.mapped(mapping{start, start + size, offset, f.file(body.text())})
	case r.kind == unix.PERF_RECORD_SAMPLE && !p.isLoading():
		f.sample(p, body)
	}
}

// kernelName cuts a program's name as the kernel does.
func kernelName(program string) string { return program[:min(len(program), 15)] }

func (f *follower) noteLength(p *process) {
	if name := kernelName(p.Program); !p.skip && p.sampled < 4*usualPeriod {
		f.shortRuns[name]++
	} else {
		delete(f.shortRuns, name)
	}
}

// wasShort asks for several runs, as a script may well try `app --version` before the real one.
func (f *follower) wasShort(program string) bool { return f.shortRuns[kernelName(program)] >= 4 }

// begin ends whatever had the id before.
func (f *follower) begin(pid uint32, program string, env []string, now uint64) *process {
	if old := f.processes[pid]; old != nil {
		old.end(now)
	}
	f.processes[pid] = &process{Outsider: ledger.Outsider{PID: int(pid), Program: program, Env: env, Started: now}}
	return f.processes[pid]
}

// lose charges lost records to the process that ran when there was room again.
func (f *follower) lose(body *fields) {
	_, count, pid := body.u64(), body.u64(), body.u32()
	if p := f.processes[pid]; p != nil && p.ledger != nil {
		p.ledger.Lose(int(count))
	}
}

// visit weighs the processes once a second, and ends those whose record of exit was lost. One that has
// just ended may still have records on their way, so it takes two looks.
func (f *follower) visit(now uint64) {
	if now-f.looked < uint64(time.Second) {
		return
	}
	f.looked = now
	for pid, p := range f.processes {
		switch {
		case p.vanished != 0:
			p.end(p.vanished)
			delete(f.processes, pid)
			maps.DeleteFunc(f.threads, func(_ uint32, own *process) bool { return own == p })
		case errors.Is(unix.Kill(p.PID, 0), unix.ESRCH):
			p.vanished = now
		case p.ledger != nil:
			p.ledger.Weigh()
		}
	}
}

func (f *fields) text() string {
	text, _, _ := bytes.Cut(*f, []byte{0})
	return string(text)
}

func (f *follower) file(path string) *file {
	module := describe(path)
	if f.files[module] == nil {
		f.files[module] = newFile(module)
	}
	return f.files[module]
}

func (f *follower) sample(p *process, body *fields) {
	if p.ledger == nil && p.open(f.dir) != nil {
		return // there may be room for the next
	}
	tid, now, period := body.u32(), body.u64(), time.Duration(body.u64())
	var s sample
	s.Machine = machine
	for chain := fields(body.take(8 * body.u64())); len(chain) > 0; {
		if address := chain.u64(); int64(address) > 0 { // the others mark whose addresses follow
			s.chain = append(s.chain, address)
		}
	}
	if abi := body.u64(); abi != unix.PERF_SAMPLE_REGS_ABI_64 {
		p.ledger.Lose(1)
		return
	}
	for _, register := range machine.Preserved {
		s.Registers[register.DWARF] = body.u64()
	}
	s.Stack, s.StackStart = body.take(body.u64()), s.Registers[s.StackPointer]
	s.Stack = s.Stack[:min(body.u64(), uint64(len(s.Stack)))]

	p.sampled += period
	sites, whole := p.space.unwind(&s)
	p.ledger.Add(ledger.Stack{Thread: p.thread(tid, now, period), Sites: sites, Whole: whole, CPU: period})
}
