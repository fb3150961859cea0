package perfsample

import (
	"os"
	"regexp"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

func isFiltered() bool {
	mode, _ := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	return mode > 0
}

// mayAttempt reports whether the process survives asking for a perf event. A container's seccomp filter may
// allow that, refuse it, or kill for it.
var mayAttempt = sync.OnceValue(func() bool { return !isFiltered() || survivesInChild() })

// HarmlessFilters returns the number of this process's seccomp filters, or "" if there is none or they may kill for
// asking for a perf event. Filters are only ever added, so a descendant with as many has the same.
func HarmlessFilters() string {
	if !isFiltered() || !mayAttempt() {
		return ""
	}
	status, _ := os.ReadFile("/proc/self/status") // then the number is unknown
	if count := regexp.MustCompile(`(?m)^Seccomp_filters:\s*(\d+)`).FindSubmatch(status); count != nil {
		return string(count[1])
	}
	return ""
}

func survivesInChild() bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, usual unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	if unix.PthreadSigmask(unix.SIG_SETMASK, &all, &usual) != nil {
		return false
	}
	child, errno := forkAndAttempt()
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &usual, nil) // it has just worked
	if errno != 0 {
		return false
	}
	var status unix.WaitStatus
	for {
		if _, err := unix.Wait4(int(child), &status, unix.WALL, nil); err != unix.EINTR {
			return err == nil && status == 0
		}
	}
}

// forkAndAttempt starts a child that makes the unusual calls of libstint/core/descriptors.c and perf_event_open, all in vain.
// The child has no Go runtime. It sends no signal as it ends, so no other wait finds it.
//
//go:nosplit
//go:norace
func forkAndAttempt() (uintptr, syscall.Errno) {
	const threadWithoutMemory = unix.CLONE_VFORK | unix.CLONE_THREAD | unix.CLONE_SIGHAND | unix.CLONE_FS | unix.CLONE_FILES | unix.CLONE_SYSVSEM | unix.CLONE_UNTRACED
	child, _, errno := syscall.RawSyscall6(unix.SYS_CLONE, 0, 0, 0, 0, 0, 0)
	if errno != 0 || child != 0 {
		return child, errno
	}
	_, _, _ = syscall.RawSyscall6(unix.SYS_PRCTL, unix.PR_SET_DUMPABLE, 0, 0, 0, 0, 0) // no core file
	_, _, _ = syscall.RawSyscall6(unix.SYS_CLONE, threadWithoutMemory, 0, 0, 0, 0, 0)
	_, _, _ = syscall.RawSyscall6(unix.SYS_CLOSE_RANGE, 0, 1<<32-1, unix.CLOSE_RANGE_UNSHARE, 0, 0, 0)
	_, _, _ = syscall.RawSyscall6(unix.SYS_UNSHARE, unix.CLONE_FILES, 0, 0, 0, 0, 0)
	_, _, _ = syscall.RawSyscall6(unix.SYS_PERF_EVENT_OPEN, 0, 0, ^uintptr(0), ^uintptr(0), unix.PERF_FLAG_FD_CLOEXEC, 0)
	for {
		_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT_GROUP, 0, 0, 0, 0, 0, 0)
	}
}
