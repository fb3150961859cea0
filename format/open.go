package format

import (
	"fmt"
	"io"
	"sync"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/secret"
	"github.com/stint/stint/internal/profile/waits"
	"github.com/stint/stint/trial"
)

// Options are choices for opening a profile. The zero value is what [Open] uses.
type Options struct {
	From     string    // the format's name; empty tells it from the content
	FixNames bool      // strip the dots and underscores that compilers add to gprof's names
	Stdin    io.Reader // what the path "-" reads; nil means os.Stdin

	// TableUnit is that of a Paraver table, which states none: ns, us (the default),
	// ms, s, min, h, count or bytes.
	TableUnit string
	// EventTypes are further types of a Paraver trace's events that mark regions.
	EventTypes []uint
	// AllowEnv lets the CubePL formulas within a profile read the environment.
	AllowEnv bool
	// SkipWaits saves the time that it takes to find who waited for whom in a trace of MPI.
	SkipWaits bool

	// Progress, if set, is told how many of the files' bytes have been read. Calls
	// are frequent, never overlap, and end before Open returns.
	Progress func(done, total int64)
}

// Open reads one run of any format, from files or folders, gzipped or not.
// What could be read of a damaged run is returned, with Warnings. Passwords
// and tokens in its metadata are masked.
func Open(paths ...string) (*trial.Trial, error) { return Options{}.Open(paths...) }

// Detect returns the name of the format that [Open] would read the paths as.
func Detect(paths ...string) (string, error) {
	found, err := Options{}.find(paths)
	if err != nil {
		return "", err
	}
	return found.reader.Name, nil
}

// Open is like the function [Open], with these options.
func (o Options) Open(paths ...string) (*trial.Trial, error) {
	found, err := o.find(paths)
	if err != nil {
		return nil, err
	}
	if o.Progress != nil {
		defer watch(found.files, o.Progress)()
	}
	files, err := found.unlabel()
	if err != nil {
		return nil, err
	}
	t, err := found.reader.Read(files, formats.Options{FixNames: o.FixNames, TableUnit: o.TableUnit, EventTypes: o.EventTypes})
	if err != nil && o.From != "" {
		if detected := formatOf(files[0], nil); detected != nil && detected != found.reader {
			err = fmt.Errorf("%w; the content looks like the format %s", err, detected.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := t.Finish(); err != nil {
		return nil, fmt.Errorf("%s: %w", found.place(), err)
	}
	secret.MaskTrial(t)
	classify.Trial(t)
	t.Format = found.reader.Name
	cubepl.New(t, cubepl.Options{AllowEnv: o.AllowEnv})
	if t.Name == "" {
		t.Name = formats.NewFile(absolute(found.place())).Name() // so that "." has a name too
	}
	for _, file := range found.damaged {
		t.Incomplete = true
		t.Warn("%s; the file is left out", whyUnknown(file, found.reader))
	}
	for _, warning := range found.warnings {
		t.Warn("%s", warning)
	}
	if !o.SkipWaits && t.Origin == "" { // a trial file has what was found when it was first read
		if err := waits.StoreFromTraces(t); err != nil {
			t.Warn("it is not known who waited for whom: %v", err)
		}
	}
	return t, nil
}

// watch reports the reading of files until stop is called. A file that is read
// twice counts once.
func watch(files []*formats.File, report func(done, total int64)) (stop func()) {
	var mu sync.Mutex
	var done, total int64
	for _, file := range files {
		size := file.Size()
		total += size
		var counted int64
		file.OnRead = func(offset int64) {
			mu.Lock()
			defer mu.Unlock()
			if offset = min(offset, size); offset > counted && report != nil {
				done, counted = done+offset-counted, offset
				report(done, total)
			}
		}
	}
	return func() {
		mu.Lock()
		defer mu.Unlock()
		report(total, total)
		report = nil // metrics may still be loaded later
	}
}
