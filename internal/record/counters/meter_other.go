//go:build !linux

package counters

import "errors"

var errNotLinux = errors.New("counters need Linux")

type meter struct{ tallies []tally }

func (term) try() error                   { return errNotLinux }
func openMeter([]Counter) (*meter, error) { return nil, errNotLinux }
func (*meter) close()                     {}
func (*meter) read([]float64) bool        { return false }
func threadID() int                       { return 0 }
