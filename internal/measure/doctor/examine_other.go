//go:build !linux

package doctor

import (
	"context"
	"io"
	"runtime"
)

// Examine runs the checks.
func Examine(context.Context, io.Writer) Findings {
	return Findings{
		found(works, "profiles", "every format can be read, and Go programs can time themselves"),
		found(broken, "stint run", "it needs Linux, and this is %s; measure there, and read the run folder here", runtime.GOOS),
	}
}
