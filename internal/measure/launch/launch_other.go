//go:build !linux

package launch

import (
	"context"
	"errors"
)

// Run says that it cannot measure here.
func Run(context.Context, Options) (End, error) {
	return End{}, errors.New("stint run needs Linux; here, a Go program with stint's timers writes its own profile when it calls stint.Close")
}

// Mimic has no signal to die of.
func (End) Mimic() {}

// Outlive has nothing to wait for.
func Outlive(string) {}
