//go:build !linux

package inherit

func current() State { return State{} }
