//go:build race

package stint

import (
	"runtime"
	"unsafe"
)

// The runtime orders a goroutine's end before its successor's start, but the
// race detector cannot see that. These two tell it.

func (s *slot) handOver() { runtime.RaceRelease(unsafe.Pointer(&s.tree)) }
func (s *slot) takeOver() { runtime.RaceAcquire(unsafe.Pointer(&s.tree)) }
