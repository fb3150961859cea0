// Package goroutine tells goroutines apart, which the runtime offers no cheap way to do.
//
// The runtime keeps a record for each goroutine, never frees it, and hands it to
// another goroutine when this one ends. So the record's address is a safe key but
// no identity; the goroutine's number, which lies in the record, is. Where in it
// is found by experiment, since the layout changes from release to release. If
// that fails, the number is read from a stack trace, which is slow but right.
package goroutine

import (
	"bytes"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Main is the number of the goroutine that runs main.
const Main = 1

// An ID identifies a goroutine.
type ID struct {
	Number uint64 // never reused
	record unsafe.Pointer
}

// numberOffset is where a record holds the number. Until it is known, Probe
// reads the word at 0, an address, which is no goroutine's number.
var numberOffset uintptr

// The runtime's own names for these states are fixed, as debuggers rely on them.
const (
	running  = 2
	dead     = 6
	scanning = 0x1000
	// The state lies just before the number.
	stateBeforeNumber = 8
)

// Locate finds and returns the number's offset in a record, or 0. It must return before Probe is first called.
var Locate = sync.OnceValue(func() uintptr {
	const smallestRecord = 256
	var candidates []uintptr
	for offset := uintptr(stateBeforeNumber); offset < smallestRecord && record() != nil; offset += 8 {
		candidates = append(candidates, offset)
	}
	for range 2 {
		done := make(chan struct{})
		go func() {
			defer close(done)
			number := numberFromTrace()
			candidates = slices.DeleteFunc(candidates, func(offset uintptr) bool {
				return *(*uint64)(unsafe.Add(record(), offset)) != number || stateOf(record(), offset) != running
			})
		}()
		<-done
	}
	if len(candidates) == 1 {
		numberOffset = candidates[0]
	}
	return numberOffset
})

func stateOf(record unsafe.Pointer, numberOffset uintptr) uint32 {
	return atomic.LoadUint32((*uint32)(unsafe.Add(record, numberOffset-stateBeforeNumber))) &^ scanning
}

func numberFromTrace() uint64 {
	var trace [40]byte
	fields := bytes.Fields(trace[:runtime.Stack(trace[:], false)]) // "goroutine 7 [running]:"
	number, _ := strconv.ParseUint(string(fields[1]), 10, 64)
	return number
}

// Current identifies the calling goroutine.
func Current() ID {
	if numberOffset == 0 {
		return ID{Number: numberFromTrace()}
	}
	return ID{*(*uint64)(unsafe.Add(record(), numberOffset)), record()}
}

// Slot is the same for goroutines that the runtime runs one after another on one
// record, and differs between any two that are alive.
func (id ID) Slot() uint64 {
	if id.record == nil {
		return id.Number
	}
	return uint64(uintptr(id.record))
}

// HasSuccessors reports whether another goroutine may take this one's Slot when it ends.
func (id ID) HasSuccessors() bool { return id.record != nil }

// Ended reports whether the goroutine is known to have ended.
func (id ID) Ended() bool {
	return id.record != nil && (stateOf(id.record, numberOffset) == dead ||
		atomic.LoadUint64((*uint64)(unsafe.Add(id.record, numberOffset))) != id.Number)
}
