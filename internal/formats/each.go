package formats

import (
	"cmp"
	"runtime"

	"github.com/stint/stint/trial"
)

// ReadEach parses files on all cores, and merges the results one at a time in
// the order of the files, holding only a few at once.
//
// One bad file must not lose the others: if parse fails, the trial gets a
// warning and is marked incomplete. ReadEach fails if every file does, or if
// merge does.
func ReadEach[T any](t *trial.Trial, files []*File, parse func(*File) (T, error), merge func(index int, parsed T) error) error {
	type result struct {
		parsed T
		err    error
	}
	window := min(4*runtime.GOMAXPROCS(0), 64) // merging is serial, so a wider one would only hold more memory
	results := make([]chan result, len(files))
	start := func(i int) {
		if i < len(files) {
			results[i] = make(chan result, 1)
			go func(done chan<- result) {
				parsed, err := parse(files[i])
				done <- result{parsed, err}
			}(results[i])
		}
	}
	for i := range window {
		start(i)
	}
	var firstErr error
	merged := 0
	for i := range files {
		r := <-results[i]
		results[i] = nil
		start(i + window)
		if r.err != nil {
			firstErr = cmp.Or(firstErr, r.err)
			t.Incomplete = true
			t.Warn("%v; the file is left out", r.err)
			continue
		}
		if err := merge(i, r.parsed); err != nil {
			return err
		}
		merged++
	}
	if merged == 0 {
		return firstErr
	}
	return nil
}
