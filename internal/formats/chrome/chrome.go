// Package chrome reads and writes traces in the Trace Event Format, which Chrome, Perfetto,
// PyTorch's profiler, clang and Node.js write.
package chrome

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Reader reads one trace, or one for each rank.
var Reader = formats.Reader{
	Name:  "chrome",
	Title: "Chrome traces, as of Perfetto, PyTorch and clang",
	Sniff: sniff,
	Runs:  runs,
	Read:  read,
}

var (
	eventsKey  = lazyregexp.New(`"traceEvents"\s*:\s*\[`)
	phaseKey   = lazyregexp.New(`"ph"\s*:\s*"[A-Za-z]"`)
	statedRank = lazyregexp.New(`"distributedInfo"\s*:\s*\{[^{}]*"rank"\s*:\s*(\d+)`)
)

func sniff(file *formats.File) bool {
	head := bytes.TrimSpace(file.Head())
	if rest, isArray := bytes.CutPrefix(head, []byte("[")); isArray {
		return bytes.HasPrefix(bytes.TrimSpace(rest), []byte("{")) && phaseKey.Match(head)
	}
	return bytes.HasPrefix(head, []byte("{")) && eventsKey.Match(head)
}

// runs joins the files of PyTorch's ranks, if no rank has two.
func runs(files []*formats.File) [][]*formats.File {
	seen := map[string]bool{}
	for _, file := range files {
		match := statedRank.FindSubmatch(file.Head())
		if match == nil || seen[string(match[1])] {
			return slices.Collect(slices.Chunk(files, 1))
		}
		seen[string(match[1])] = true
	}
	return formats.OneRun(files)
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	b := &builder{Profile: trace.NewProfile(trial.FullTree, nanosecondsPerSecond), taken: map[int]bool{}}
	var failures []error
	for _, file := range files {
		if err := b.addFile(file, len(files) == 1); errors.Is(err, formats.ErrOverLimit) {
			return nil, err
		} else if err != nil {
			failures = append(failures, err)
		}
	}
	if err := b.LeaveOut(failures, len(files)); err != nil {
		return nil, err
	}
	if len(b.Trial.Threads()) > 1 { // those of a browser or a server idle within their calls
		b.Trial.Metadata[wellknown.UnrelatedKey] = wellknown.UnrelatedThreads
	}
	return b.Finish(), nil
}

// collect also returns the events that come before any damage.
func (b *builder) collect(file *formats.File) (*collector, header, error) {
	c := newCollector(b.Profile)
	r, err := file.OpenText()
	if err != nil {
		return c, header{}, err
	}
	defer r.Close()
	header, damage := parse(r, c.add)
	switch {
	case errors.Is(damage, io.ErrUnexpectedEOF):
		damage = file.Errorf("the trace is cut short")
	case damage != nil:
		damage = file.Errorf("%w", formats.BlameJSONComma(file, damage))
	}
	return c, header, damage
}

func (b *builder) addFile(file *formats.File, keep bool) error {
	c, header, damage := b.collect(file)
	if keep {
		b.only = c
	}
	switch {
	case damage != nil && (c.calls == 0 || errors.Is(damage, formats.ErrOverLimit)):
		return damage
	case c.calls == 0:
		return file.Errorf("the trace has no calls: no event has the phase X or B")
	}
	if err := b.addTracks(file, c, header); err != nil {
		return file.Errorf("%w", err)
	}
	formats.WarnDamage(b.Trial, damage)
	return nil
}

func (b *builder) source(file *formats.File, pid, tid string) trace.Source {
	read := func() (*collector, int, error) {
		if b.only != nil {
			return b.only, 0, nil
		}
		c, _, damage := b.collect(file)
		if c.calls > 0 {
			damage = nil // the trial warns of it
		}
		return c, c.held, damage
	}
	return func(r *trace.Recorder) error {
		return b.cache.Use(file, read, func(c *collector) error {
			return c.track(&event{pid: []byte(pid), tid: []byte(tid)}).replay(r, trace.ReplayAgain)
		})
	}
}
