package ledger

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/profile/secret"
	"github.com/stint/stint/internal/profile/wellknown"
)

// RequestsName is the FIFO, beside the ledgers, that wakes the process that samples from outside.
const RequestsName = "requests"

// An Outsider describes a process that is sampled from outside.
type Outsider struct {
	PID                 int
	Program, Executable string
	Args, Env           []string // if it ended too soon, there are no Args, and Env is its parent's
	Started             uint64   // on CLOCK_MONOTONIC
}

func (o Outsider) getenv(name string) string {
	if i := slices.IndexFunc(o.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }); i >= 0 {
		return o.Env[i][len(name)+1:]
	}
	return ""
}

// An Outside is the ledger that a sampler keeps for another process. It holds only samples.
type Outside struct {
	*StackWriter
	file     *os.File
	mappings [][]byte
}

// NewOutside makes one in dir. Watchers take the process for alive until End.
func NewOutside(dir string, process Outsider) (*Outside, error) {
	file, err := createLocked(dir, process.PID)
	if err != nil {
		return nil, err
	}
	o := &Outside{file: file}
	rank, _ := rankIn(process.getenv)
	w, err := startWriter(o.extend, func(h *header) {
		h.PID, h.Node, h.Clock, h.Started = uint32(process.PID), int32(rank), clockMonotonic, process.Started
		h.StartedUnix = time.Now().UnixNano() - int64(Monotonic()-process.Started)
	})
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	o.StackWriter = w.Stacks()
	host, _ := os.Hostname()
	job := ""
	if process.Args != nil {
		job = jobIn(process.getenv, func(int) string { return "" })
	}
	_ = w.OpenMain(new(Lane)) // a full ledger says so itself
	for key, value := range map[string]string{
		OutsideAttribute: "yes", wellknown.ProgramKey: process.Program, "Executable": process.Executable, wellknown.HostKey: host,
		"Command Line": shell.Join(secret.Args(process.Args)), "Job": job,
	} {
		if value != "" {
			_ = w.SetAttribute(key, value)
		}
	}
	return o, nil
}

func (o *Outside) extend(offset, size int) ([]byte, error) {
	memory, err := fileStorage(o.file)(offset, size)
	if err == nil {
		o.mappings = append(o.mappings, memory)
	}
	return memory, err
}

// Weigh records the usage of the living process.
func (o *Outside) Weigh() { o.w.header.noteUsage(UsageOf(int(o.w.header.PID))) }

// End records when the process ended, on CLOCK_MONOTONIC, and lets go of the ledger. Only the parent can tell how it ended.
// It used at least the given CPU time.
func (o *Outside) End(now uint64, cpu time.Duration) {
	o.w.header.noteUsage(Usage{CPU: cpu})
	atomic.StoreUint64(&o.w.header.Ended, now)
	atomic.CompareAndSwapUint32(&o.w.header.Witness, 0, witnessGone)
	for _, memory := range o.mappings {
		_ = unix.Munmap(memory) // it is a whole mapping
	}
	o.file.Close()
}
