//go:build !(amd64 || arm64) || purego

package goroutine

import "unsafe"

func record() unsafe.Pointer { return nil }

// Probe returns a number that is no goroutine's.
func Probe() (number, counter uint64) { return 1 << 63, 0 }
