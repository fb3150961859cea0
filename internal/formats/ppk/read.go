// Package ppk reads and writes ParaProf's packed profiles: a whole trial as
// Java's binary data in one gzip stream.
package ppk

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/tau/taurows"
	"github.com/stint/stint/trial"
)

// Reader reads one packed profile.
var Reader = formats.Reader{
	Name: "ppk", Title: "ParaProf's packed profiles",
	Sniff: func(file *formats.File) bool { return bytes.HasPrefix(file.Head(), []byte(magic)) },
	Read:  read,
}

const (
	magic   = "\x00P\x00P\x00K"
	version = 2
)

type loader struct {
	*taurows.Builder
	*decoder
	timers []*taurows.Definition
	events []string

	columns taurows.Columns
	filled  map[*trial.Thread]bool
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	if len(files) > 1 {
		return nil, files[1].Errorf("a packed profile holds a whole run; open one at a time")
	}
	r, err := files[0].Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	l := loader{Builder: taurows.New(), decoder: newDecoder(r), filled: map[*trial.Thread]bool{}}
	l.readHeader()
	l.readDefinitions()
	l.each("threads", l.readThread)
	_, err = io.Copy(io.Discard, l.r) // gzip's checksum, at the end, is all that guards the numbers
	l.check(err)

	switch {
	case l.err == nil:
	case errors.Is(l.err, io.ErrUnexpectedEOF) && len(l.filled) > 0:
		l.Trial.Incomplete = true
		l.Trial.Warn("%v; the values of %d threads are kept", files[0].Errorf("%w", l.err), len(l.filled))
	default:
		return nil, files[0].Errorf("%w", l.err)
	}
	return l.Finish(), nil
}

func (l *loader) readHeader() {
	if string(l.bytes(len(magic))) != magic {
		l.fail("a packed profile begins with PPK")
	}
	written, needed := l.int(), l.int()
	if needed > version {
		l.fail("the file needs a reader of version %d; this is one of version %d", needed, version)
	}
	size := l.count("bytes in the header")
	if written < 2 {
		l.skip(size)
		return
	}
	l.skip(l.count("bytes to skip"))
	l.each("attributes", func() {
		key := l.string()
		l.Trial.Metadata[key] = l.string()
	})
	delete(l.Trial.Metadata, taurows.MetricKey)
	l.each("threads", func() {
		id := l.threadID()
		l.each("attributes", func() {
			key := l.string()
			l.SetMetadata(l.Trial.AddThread(id), key, l.string())
		})
		if l.err == nil {
			l.Trial.AddThread(id)
		}
	})
}

func (l *loader) threadID() trial.ThreadID {
	return trial.ThreadID{Node: l.int(), Context: l.int(), Thread: l.int()}
}

func (l *loader) readDefinitions() {
	l.each("metrics", func() {
		name := l.string()
		if before := len(l.Trial.Metrics()); before == taurows.MaxMetrics {
			l.fail("the metrics are over the limit of %d", taurows.MaxMetrics)
		} else if l.Metric(name); len(l.Trial.Metrics()) == before {
			l.fail("metric %q is listed twice", name)
		}
	})
	var groups []string
	l.each("groups", func() { groups = append(groups, l.string()) })
	l.each("timers", func() {
		name := l.string()
		var own []string
		l.each("groups", func() {
			if own = append(own, pick(l.decoder, "group", groups)); len(own) > maxGroups {
				l.fail("the groups of %q are over the limit of %d", name, maxGroups)
			}
		})
		l.timers = append(l.timers, &taurows.Definition{Name: name, Groups: strings.Join(own, "|")})
	})
	l.each("user events", func() { l.events = append(l.events, l.string()) })
}

// maxGroups bounds those of one timer, which has two or three.
const maxGroups = 256

func (l *loader) readThread() {
	id := l.threadID()
	values := make([]float64, 2+2*len(l.Trial.Metrics()))
	l.each("rows", func() {
		timer := pick(l.decoder, "timer", l.timers)
		for i := range values {
			values[i] = l.float()
		}
		if l.err == nil {
			l.columns.Add(l.Place(timer), values)
		}
	})
	var events []taurows.Event
	l.each("user events", func() {
		name := pick(l.decoder, "user event", l.events)
		samples := trial.Samples{Count: float64(l.int()), Min: l.float(), Max: l.float(), Mean: l.float(), SumSqr: l.float()}
		if l.err == nil {
			events = append(events, taurows.Event{ID: l.EventID(name), Samples: samples})
		}
	})
	if l.filled[l.Trial.Thread(id)] {
		l.fail("thread %s is listed twice", id)
	}
	if l.err == nil {
		th := l.Trial.AddThread(id)
		l.filled[th] = true
		l.SetAll(th, l.Trial.Metrics(), &l.columns)
		l.SetEvents(th, events)
	}
}
