package perfsample

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/record/ledger"
)

// A thread asks to be followed just before it starts a program. libstint/sources/cpu/external.c does it as Request does.
//
// It makes the link sample.TID in the spool, whose target is its PID namespace, a space and the
// program's name. Then it writes a line to the spool's FIFO, and waits until the link is removed.
const requestPrefix = "sample."

// awakeName marks a spool whose sampler has had a request.
const awakeName = "sampling"

// Request has the sampler of a spool follow a thread, with all that it starts. It reports whether there was an answer.
func Request(dir string, tid int, program string) bool {
	return ask(dir, strconv.Itoa(tid), pidNamespace()+" "+program)
}

// Wake returns when the sampler of a spool is ready for a request, and has recorded all samples so far.
func Wake(dir string) { ask(dir, "wake."+strconv.Itoa(os.Getpid()), "-") }

// Flush is Wake for a sampler that is at work.
func Flush(dir string) {
	if _, err := os.Lstat(filepath.Join(dir, awakeName)); err == nil {
		Wake(dir)
	}
}

func ask(dir, who, what string) bool {
	const patience = 5 * time.Second
	link := filepath.Join(dir, requestPrefix+who)
	fifo, err := unix.Open(filepath.Join(dir, ledger.RequestsName), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fifo)
	if os.Symlink(what, link) != nil {
		return false
	}
	_, _ = unix.Write(fifo, []byte("\n")) // a full FIFO wakes its reader too
	for start := time.Now(); time.Since(start) < patience; time.Sleep(200 * time.Microsecond) {
		if _, err := os.Lstat(link); err != nil {
			return true
		}
	}
	return os.Remove(link) != nil
}

func pidNamespace() string {
	namespace, _ := os.Readlink("/proc/self/ns/pid") // a kernel without them has only one
	return namespace
}

// answer serves the requests that are waiting.
func (s *Sampler) answer() {
	entries, _ := os.ReadDir(s.dir) // then there are none
	for _, entry := range entries {
		who, isRequest := strings.CutPrefix(entry.Name(), requestPrefix)
		if !isRequest {
			continue
		}
		_ = unix.Mknod(filepath.Join(s.dir, awakeName), unix.S_IFREG|0o600, 0) // it may be there
		s.drain()
		link := filepath.Join(s.dir, entry.Name())
		target, _ := os.Readlink(link)
		namespace, program, _ := strings.Cut(target, " ")
		switch tid, err := strconv.Atoi(who); {
		case err != nil:
			_, _ = s.ringsFor(0) // the first event takes the kernel many milliseconds; a request reports any failure
		case namespace != pidNamespace():
			s.warn(program + " is a Go or static program in a container, and was not sampled: put `stint run --` inside the container")
		default:
			if err := s.attach(tid, program); err != nil {
				s.warn(program + " is a Go or static program, and could not be sampled from outside: " + explain(err).Error())
			}
		}
		_ = os.Remove(link) // whoever asked may have given up
	}
}
