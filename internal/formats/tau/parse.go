package tau

import (
	"bytes"
	"errors"
	"sync"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// A Profile is the content of one file, with its rows as the file has them.
type Profile struct {
	Tag      string // such as templated_functions_MULTI_TIME
	Metadata []byte // XML

	// The columns run beside Timers. SumExclSqr is empty but in very old files.
	Timers                                               []*Label
	Calls, Subroutines, Exclusive, Inclusive, SumExclSqr []float64

	Events  []*Label
	Samples []trial.Samples

	attributes []attribute // of the Metadata, for a reader that wants them

	damage error // why the rest of the file could not be read
	doubt  error // about its last number
}

// Warn tells a trial what was wrong with the file, if anything.
func (p *Profile) Warn(t *trial.Trial) {
	if p.damage != nil {
		t.Incomplete = true
		t.Warn("%v; the rows before it are kept", p.damage)
	} else if p.doubt != nil {
		t.Warn("%v", p.doubt)
	}
}

// A Parser reads the files of one run, from any number of goroutines at once.
// The zero Parser is ready.
type Parser struct {
	labels labelSet
	// The first timer and the first user event of a file follow these.
	timers, events Label

	profiles, buffers sync.Pool
}

// Parse reads a file. It fails if not one row can be read.
func (p *Parser) Parse(file *formats.File) (*Profile, error) {
	b, _ := p.buffers.Get().(*bytes.Buffer)
	if b == nil {
		b = new(bytes.Buffer)
	}
	defer p.buffers.Put(b)
	text, readErr := readText(file, b)
	if errors.Is(readErr, formats.ErrOverLimit) {
		return nil, readErr
	}

	profile, _ := p.profiles.Get().(*Profile)
	if profile == nil {
		profile = &Profile{}
	}
	s := scanner{Profile: profile, parser: p, path: file.Path, text: text}
	if profile.damage = s.scan(); readErr != nil {
		profile.damage = readErr
	}
	if profile.damage != nil && len(profile.Timers) == 0 {
		return nil, profile.damage
	}
	return profile, nil
}

// Release lets the parser use a profile's memory again.
func (p *Parser) Release(old *Profile) {
	*old = Profile{
		Metadata: old.Metadata[:0], attributes: old.attributes[:0], Timers: old.Timers[:0], Calls: old.Calls[:0], Subroutines: old.Subroutines[:0],
		Exclusive: old.Exclusive[:0], Inclusive: old.Inclusive[:0], Events: old.Events[:0], Samples: old.Samples[:0],
	}
	p.profiles.Put(old)
}

// readText returns as much of the file's text as can be read. It lasts until the buffer is used again.
func readText(file *formats.File, b *bytes.Buffer) ([]byte, error) {
	b.Reset()
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if _, err = b.ReadFrom(file.Held(r)); errors.Is(err, formats.ErrOverLimit) {
		return nil, file.Errorf("%w", err)
	} else if err != nil {
		err = file.Errorf("offset %d: %w", b.Len(), err)
	}
	text := formats.DecodeText(b.Bytes())
	formats.FixLineEnds(text)
	return text, err
}
