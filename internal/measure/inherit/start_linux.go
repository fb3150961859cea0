package inherit

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Command is what execve takes, and the descriptors beyond the standard three that it is to get.
type Command struct {
	Path        string
	Args, Env   []string
	Descriptors []int
}

// Start runs the command in a child. It calls forked, unless that is nil, before the child goes on to exec.
func (c Command) Start(forked func(pid int)) (*os.Process, error) {
	image, err := c.image()
	if err != nil {
		return nil, err
	}
	// One end tells the child to go on. The other brings back an errno, or is closed by a good exec.
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(ends[0])
	runtime.LockOSThread()
	syscall.ForkLock.Lock()
	pid, errno := image.fork(uintptr(ends[0]), uintptr(ends[1]))
	unix.Close(ends[1])
	syscall.ForkLock.Unlock()
	runtime.UnlockOSThread()
	if errno != 0 {
		return nil, errno
	}
	child, _ := os.FindProcess(int(pid)) // it never fails on Unix
	if forked != nil {
		forked(int(pid))
	}
	_ = unix.Shutdown(ends[0], unix.SHUT_WR) // it is a connected socket
	var reply [1]byte
	for err = unix.EINTR; err == unix.EINTR; { //nolint:errorlint // a bare errno
		_, err = unix.Read(ends[0], reply[:])
	}
	if reply[0] != 0 {
		_, _ = child.Wait()
		return nil, syscall.Errno(reply[0])
	}
	return child, nil
}

// Exec runs the command in place of this process. After an error, the process can only report it and exit.
func (c Command) Exec() error {
	image, err := c.image()
	if err != nil {
		return err
	}
	runtime.LockOSThread()
	return image.exec()
}

// An image is a command as the kernel takes it. Between fork and exec there is
// no runtime, so its methods must neither allocate nor grow their stack.
type image struct {
	State
	path         *byte
	args, env    []*byte
	descriptors  []int
	files, tasks unix.Rlimit
	reply        byte
}

func (c Command) image() (im *image, err error) {
	im = &image{State: Original, descriptors: c.Descriptors, files: limit(unix.RLIMIT_NOFILE), tasks: limit(unix.RLIMIT_NPROC)}
	im.files.Cur, im.tasks.Cur = im.Files, im.Tasks
	if im.path, err = syscall.BytePtrFromString(c.Path); err != nil {
		return nil, err
	}
	if im.args, err = syscall.SlicePtrFromStrings(c.Args); err != nil {
		return nil, err
	}
	im.env, err = syscall.SlicePtrFromStrings(c.Env)
	return im, err
}

//go:nosplit
//go:norace
func (im *image) fork(parentEnd, childEnd uintptr) (pid uintptr, errno syscall.Errno) {
	flags, stack := uintptr(unix.SIGCHLD), uintptr(0)
	if runtime.GOARCH == "s390x" {
		flags, stack = stack, flags
	}
	usual := setMask(^uint64(0)) // no handler of Go's may run in the child
	if pid, _, errno = syscall.RawSyscall6(unix.SYS_CLONE, flags, stack, 0, 0, 0, 0); pid != 0 || errno != 0 {
		setMask(usual)
		return pid, errno
	}
	call(unix.SYS_CLOSE, parentEnd, 0, 0, 0)
	call(unix.SYS_READ, childEnd, uintptr(unsafe.Pointer(&im.reply)), 1, 0)
	im.reply = byte(im.exec())
	call(unix.SYS_WRITE, childEnd, uintptr(unsafe.Pointer(&im.reply)), 1, 0)
	for {
		call(unix.SYS_EXIT_GROUP, 127, 0, 0, 0)
	}
}

//go:nosplit
//go:norace
func (im *image) exec() syscall.Errno {
	for sig := range uintptr(lastSignal) {
		setIgnored(sig+1, im.Ignored>>sig&1 != 0)
	}
	for fd, closed := range im.Closed {
		if closed {
			call(unix.SYS_FCNTL, uintptr(fd), unix.F_SETFD, unix.FD_CLOEXEC, 0)
		}
	}
	for _, fd := range im.descriptors {
		call(unix.SYS_FCNTL, uintptr(fd), unix.F_SETFD, 0, 0)
	}
	call(unix.SYS_PRLIMIT64, 0, unix.RLIMIT_NOFILE, uintptr(unsafe.Pointer(&im.files)), 0)
	call(unix.SYS_PRLIMIT64, 0, unix.RLIMIT_NPROC, uintptr(unsafe.Pointer(&im.tasks)), 0)
	setMask(im.Blocked)
	args, env := unsafe.Pointer(&im.args[0]), unsafe.Pointer(&im.env[0])
	return syscall.Errno(call(unix.SYS_EXECVE, uintptr(unsafe.Pointer(im.path)), uintptr(args), uintptr(env), 0))
}

// Die ends this process by a signal, and leaves no core. It returns if the kernel
// spares the process, as it does the first one of a container.
func Die(sig syscall.Signal) {
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // unlike a limit, this also holds where cores go to a pipe
	setIgnored(uintptr(sig), false)
	setMask(^bit(sig))
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), sig) // the caller exits instead
}

// Ignore reaches the signals that os/signal does not.
func Ignore(sig syscall.Signal) { setIgnored(uintptr(sig), true) }

const maskSize = 8

//go:nosplit
//go:norace
func setMask(mask uint64) (old uint64) {
	call(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&mask)), uintptr(unsafe.Pointer(&old)), maskSize)
	return old
}

// setIgnored gives a signal its default action, unless it is to be ignored.
//
//go:nosplit
//go:norace
func setIgnored(sig uintptr, ignored bool) {
	var action [5]uintptr // the kernel's struct sigaction, which starts with the handler
	if ignored {
		action[0] = 1
	}
	call(unix.SYS_RT_SIGACTION, sig, uintptr(unsafe.Pointer(&action)), 0, maskSize)
}

//go:nosplit
//go:norace
func call(number, a, b, c, d uintptr) (errno uintptr) {
	_, _, e := syscall.RawSyscall6(number, a, b, c, d, 0, 0)
	return uintptr(e)
}
