// Package sizeclass is how a trial holds each call's time by the size of its messages and by communicator,
// or by the size of what it reads or writes and by file.
// Each class is a pair of user events, so every store and export carries it.
package sizeclass

import (
	"math"
	"strconv"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

// A Class is the calls of one kind whose largest message had a size in a range.
type Class struct {
	Call         string
	Least, Most  uint64 // bytes
	Communicator string // empty for calls that have none
	File         string // instead, in a call on a file
}

// Where words the communicator or the file, as in "on MPI_COMM_WORLD". It is empty if there is neither.
func (c Class) Where() string {
	switch {
	case c.Communicator != "":
		return "on " + c.Communicator
	case c.File != "":
		return "in " + c.File
	}
	return ""
}

func (c Class) suffix() string {
	text := c.Call + ", " + strconv.FormatUint(c.Least, 10) + " to " + strconv.FormatUint(c.Most, 10) + " bytes"
	if where := c.Where(); where != "" {
		text += ", " + where
	}
	return text
}

// TimeEvent names the user event that has the seconds of each call.
func (c Class) TimeEvent() string { return "Time of " + c.suffix() }

// BytesEvent names the one that has its bytes.
func (c Class) BytesEvent() string { return "Bytes of " + c.suffix() }

// Add records calls on a thread. Only the sums are known.
func (c Class) Add(t *trial.Trial, th *trial.Thread, calls, seconds, bytes float64) {
	unknown := math.NaN()
	t.AddSamples(th, t.AddUserEvent(c.TimeEvent()), trial.Samples{Count: calls, Mean: seconds / calls, Min: unknown, Max: unknown, SumSqr: unknown})
	t.AddSamples(th, t.AddUserEvent(c.BytesEvent()), trial.Samples{Count: calls, Mean: bytes / calls, Min: unknown, Max: unknown, SumSqr: unknown})
}

var eventName = lazyregexp.New(`(?s)^(Time|Bytes) of (\w+\(\)), (\d{1,19}) to (\d{1,19}) bytes(?:, on (.+)|, in (.+))?$`)

// Parse returns the class that a user event belongs to, and the event's unit, which is empty if it belongs to none.
func Parse(event string) (Class, trial.Unit) {
	match := eventName.FindStringSubmatch(event)
	if match == nil {
		return Class{}, ""
	}
	c := Class{Call: match[2], Communicator: match[5], File: match[6]}
	c.Least, _ = strconv.ParseUint(match[3], 10, 64) // 19 digits always fit
	c.Most, _ = strconv.ParseUint(match[4], 10, 64)
	if match[1] == "Time" {
		return c, trial.Seconds
	}
	return c, trial.Bytes
}
