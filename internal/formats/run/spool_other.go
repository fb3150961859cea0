//go:build !linux

package run

// pickUp finds nothing, as only Linux has spools.
func pickUp(*Header) *Part { return nil }

func lookAtSpool(*Header) (seriesPath string, inUse bool) { return "", false }
