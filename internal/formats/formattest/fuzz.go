package formattest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// mutants is how many damaged copies of each seed a plain go test reads.
const mutants = 200

// Fuzz checks that no content makes the reader panic, and that whatever it
// accepts can be loaded and derived. The input is given the name of a real file.
func Fuzz(f *testing.F, reader formats.Reader, name string, seeds ...string) {
	f.Helper()
	FuzzBeside(f, reader, nil, name, seeds...)
}

// FuzzBeside is Fuzz for a file that is read with a sound companion, unless that is nil.
func FuzzBeside(f *testing.F, reader formats.Reader, companion *formats.File, name string, seeds ...string) {
	f.Helper()
	check := func(tb testing.TB, content []byte) {
		tb.Helper()
		files := []*formats.File{formats.NewMemoryFile(name, content)}
		reader.Sniff(files[0])
		if companion != nil {
			files = append(files, companion)
		}
		if t, err := TryRead(reader, files...); err == nil {
			deriveAll(t)
			for _, th := range t.Threads() {
				if trace, err := t.Trace(th); err == nil {
					checkSteps(tb, t, trace)
				} else if t.Origin == "" && reader.Name != "stint" { // stint's own keep their traces apart
					tb.Errorf("%q has a profile, but %v", content, err)
				}
			}
		} else if err.Error() == "" {
			tb.Errorf("the error for %q says nothing", content)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, seed := range seeds {
		f.Add([]byte(seed))
		f.Add([]byte(seed[:len(seed)/2]))
		for range mutants {
			check(f, mutate(random, []byte(seed)))
		}
	}
	f.Fuzz(func(t *testing.T, content []byte) { check(t, content) })
}

func deriveAll(t *trial.Trial) {
	for _, metric := range t.Metrics() {
		for _, kind := range []trial.Kind{trial.Inclusive, trial.Exclusive} {
			if column, err := t.Values(trial.Flat, kind, metric); err == nil {
				column.Total()
			}
		}
	}
}

// mutate changes a few bytes, or drops or repeats a few stretches.
func mutate(random *rand.Rand, content []byte) []byte {
	for edits := 1 + random.IntN(3); edits > 0 && len(content) > 0; edits-- {
		at, other := random.IntN(len(content)), random.IntN(len(content))
		end := min(len(content), at+1+random.IntN(40))
		switch random.IntN(4) {
		case 0:
			content[at] = byte(random.Uint32())
		case 1:
			content[at] = content[other]
		case 2:
			content = slices.Delete(content, at, end)
		default:
			content = slices.Insert(content, other, slices.Clone(content[at:end])...)
		}
	}
	return content
}
