package formats

import (
	"cmp"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/trial"
)

// ReadEach parses files on all cores, and merges the results one at a time in
// the order of the files, holding only a few at once.
//
// One bad file must not lose the others: if parse fails, the trial gets a
// warning and is marked incomplete. ReadEach fails if every file does, or if
// merge does.
func ReadEach[T any](t *trial.Trial, files []*File, parse func(*File) (T, error), merge func(index int, parsed T) error) error {
	return ReadAhead(t, files, parallel.Many, parse, merge)
}

// ReadAhead is [ReadEach] for large results, of which it holds no more than most beside the one that is being merged.
func ReadAhead[T any](t *trial.Trial, files []*File, most int, parse func(*File) (T, error), merge func(index int, parsed T) error) error {
	type result struct {
		parsed T
		err    error
	}
	var firstErr error
	i, merged := -1, 0
	for r := range parallel.Ahead(files, most, func(file *File) result {
		parsed, err := parse(file)
		return result{parsed, err}
	}) {
		i++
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
