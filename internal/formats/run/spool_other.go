//go:build !linux

package run

// pickUp finds nothing, as only Linux has spools.
func pickUp(*header) *part { return nil }

func lookAtSpool(*header) (curvePath string, inUse bool) { return "", false }
