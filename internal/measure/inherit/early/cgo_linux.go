package early

// #cgo LDFLAGS: -Wl,--wrap=mmap
// #include "early.h"
import "C"

import "github.com/stint/stint/internal/measure/inherit"

func init() {
	state := &C.stint_original
	inherit.Original = inherit.State{
		Ignored: uint64(state.ignored), Blocked: uint64(state.blocked), Files: uint64(state.files), Tasks: uint64(state.tasks),
		Closed: [3]bool{bool(state.closed[0]), bool(state.closed[1]), bool(state.closed[2])},
	}
}
