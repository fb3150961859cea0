//go:build (amd64 || arm64) && !purego

package goroutine

import "unsafe"

func record() unsafe.Pointer

// Probe returns the calling goroutine's number, or a number that is no
// goroutine's, and the CPU's counter. A timer needs both, and a call into
// assembly costs more than either lookup.
func Probe() (number, counter uint64)
