//go:build !cgo && (amd64 || arm64)

package early

import (
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/measure/inherit"
)

// entry is the code that takes C's call of mmap, and calls Go's.
//
//go:linkname entry stint_early_mmap
var entry byte

//go:linkname cgoMmap _cgo_mmap
var cgoMmap = &entry

var (
	recorded bool
	original inherit.State
	unused   atomic.Uintptr // the next address to hand out, or 0 if reservations are left to the kernel
)

func init() {
	if recorded {
		inherit.Original = original
	}
}

// mmap returns an address or an errno. Its first call comes before there is a heap or a second thread.
//
//go:nosplit
func mmap(address, size, protection, flags, fd, offset uintptr) uintptr {
	const page = 64 << 10
	if !recorded {
		recorded = true
		record()
	}
	if protection == unix.PROT_NONE && flags&unix.MAP_FIXED == 0 && unused.Load() != 0 {
		size = (size + page - 1) &^ (page - 1)
		return unused.Add(size) - size
	}
	address, _, errno := syscall.RawSyscall6(unix.SYS_MMAP, address, size, protection, flags, fd, offset)
	if errno != 0 {
		return uintptr(errno)
	}
	return address
}

func record() {
	const maskSize, ignore = 8, 1
	_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_BLOCK, 0, uintptr(unsafe.Pointer(&original.Blocked)), maskSize, 0, 0)
	for sig := range uintptr(64) {
		var action [4]uintptr
		_, _, _ = syscall.RawSyscall6(unix.SYS_RT_SIGACTION, sig+1, 0, uintptr(unsafe.Pointer(&action)), maskSize, 0, 0)
		if action[0] == ignore {
			original.Ignored |= 1 << sig
		}
	}
	for fd := range original.Closed {
		_, _, errno := syscall.RawSyscall(unix.SYS_FCNTL, uintptr(fd), unix.F_GETFD, 0)
		original.Closed[fd] = errno != 0
	}
	original.Files = limit(unix.RLIMIT_NOFILE, nil).Cur
	tasks := limit(unix.RLIMIT_NPROC, nil)
	original.Tasks, tasks.Cur = tasks.Cur, tasks.Max
	limit(unix.RLIMIT_NPROC, &tasks)
	if limit(unix.RLIMIT_AS, nil).Cur != unix.RLIM_INFINITY {
		unused.Store(32 << 30)
	}
}

// limit sets a limit, unless next is nil, and returns the one before.
func limit(resource uintptr, next *unix.Rlimit) (old unix.Rlimit) {
	_, _, _ = syscall.RawSyscall6(unix.SYS_PRLIMIT64, 0, resource, uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&old)), 0, 0)
	return old
}
