package format

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/stint/stint/internal/formats"
	stintrun "github.com/stint/stint/internal/formats/run"
)

// glanceSize is enough to see that a file is of the same format as the last.
const glanceSize = 2 << 10

// sniff returns each file's format, or nil, and marks those that are labelled. If only is set, no other is tried.
func sniff(files []*formats.File, only *formats.Reader) []*formats.Reader {
	kinds := make([]*formats.Reader, len(files))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(files), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			s := sniffer{only: only, buffer: make([]byte, formats.HeadSize)}
			for i := int(next.Add(1)) - 1; i < len(files); i = int(next.Add(1)) - 1 {
				kinds[i] = s.identify(files[i])
			}
		})
	}
	workers.Wait()
	return kinds
}

type sniffer struct {
	only, last *formats.Reader
	buffer     []byte
}

func (s *sniffer) identify(file *formats.File) *formats.Reader {
	if s.last != nil {
		if glance := file.WithHead(s.buffer[:glanceSize]); s.last.Sniff(glance) && !formats.HasLabels(glance.Head()) {
			return s.last
		}
	}
	peeked := file.WithHead(s.buffer)
	if stintrun.IsSeriesFile(peeked) { // a run has one a node, and trying every format on each would take seconds
		return nil
	}
	if reader := labelledFormat(peeked, s.only); reader != nil {
		file.Labelled = true
		return reader
	}
	reader := formatOf(peeked, s.only)
	s.last = cmp.Or(reader, s.last)
	return reader
}

func formatOf(file *formats.File, only *formats.Reader) *formats.Reader {
	for i := range readers {
		if r := &readers[i]; (only == nil || only == r) && r.Sniff(file) {
			return r
		}
	}
	return nil
}
