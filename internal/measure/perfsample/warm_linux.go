package perfsample

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// WarmUp spares a program that starts within a second a wait of some 15 ms. The kernel takes
// that long over the first event of any thread, since it then switches its scheduler's hooks on.
func WarmUp() {
	if !mayAttempt() {
		return
	}
	event := unix.PerfEventAttr{Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_DUMMY, Bits: unix.PerfBitDisabled | unix.PerfBitExcludeKernel}
	event.Size = uint32(unsafe.Sizeof(event))
	if fd, err := unix.PerfEventOpen(&event, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC); err == nil {
		unix.Close(fd)
	}
}
