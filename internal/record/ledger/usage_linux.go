package ledger

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// UsageOf returns the usage so far of a living process.
func UsageOf(pid int) (u Usage) {
	const schedulerClock = 2 // as clock_getcpuclockid makes it
	var cpu unix.Timespec
	if unix.ClockGettime(int32(^pid<<3|schedulerClock), &cpu) == nil {
		u.CPU = time.Duration(cpu.Nano())
	}
	// Not getrusage, whose peak starts from that of the process that called exec.
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "\nVmHWM:")
	_, _ = fmt.Sscan(peak, &u.Peak) // it stays unknown
	u.Peak <<= 10
	return u
}
