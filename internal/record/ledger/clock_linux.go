package ledger

import (
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// The standard library hides the clock's origin, which a watcher and its ledgers must share.
var monotonicAtBirth = func() uint64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // this clock always exists
	return uint64(now.Nano()) - uint64(time.Since(birth.time))
}()

// kernelTrustsCounter goes by the kernel's own choice: it gives up on a counter
// that drifts or differs between cores.
func kernelTrustsCounter() bool {
	source, _ := os.ReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource")
	name := strings.TrimSpace(string(source))
	return name == "tsc" || name == "arch_sys_counter"
}
