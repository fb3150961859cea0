package run

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"time"

	"github.com/stint/stint/internal/record/ledger"
)

// Recording goes on outside the span that --delay and --duration choose. At each edge of the span, a copy of
// the node's ledgers is put into the spool, and a snapshot has only the difference. So the program notices nothing.
const (
	// OriginName is a link whose target is when the node's first program started, in nanoseconds since 1970.
	OriginName = "origin"
	// BeginName and EndName are the copies.
	BeginName = "begin"
	EndName   = "end"
)

// Origin returns the moment from which the span is measured, if a program has started.
func (s Spool) Origin() (time.Time, bool) {
	target, _ := os.Readlink(s.Path(OriginName)) // then it is no number
	nanoseconds, err := strconv.ParseInt(target, 10, 64)
	return time.Unix(0, nanoseconds), err == nil
}

// SaveEdge copies the ledgers as they are now.
func (s Spool) SaveEdge(name string) error {
	p := &Part{Header: Header{Written: time.Now()}}
	var err error
	if p.Processes, _, err = s.copyLedgers(); err != nil {
		return err
	}
	p.Ledgers = len(p.Processes)
	if err := Create(s.Path(name+".draft"), os.O_TRUNC, p, false); err != nil {
		return err
	}
	return os.Rename(s.Path(name+".draft"), s.Path(name))
}

// A ledgerKey tells the ledgers of a node apart.
type ledgerKey struct {
	pid     int
	started int64
	outside bool
}

func (p Process) key() ledgerKey {
	return ledgerKey{p.PID, p.Started.UnixNano(), p.Attributes[ledger.OutsideAttribute] != ""}
}

type edge struct {
	at     time.Time
	images map[ledgerKey]*ledger.Image
}

func edgeOf(at time.Time, processes []Process) *edge {
	e := &edge{at, map[ledgerKey]*ledger.Image{}}
	for _, p := range processes {
		e.images[p.key()] = &p.Image
	}
	return e
}

func (e *edge) of(p Process) *ledger.Edge {
	if e == nil {
		return nil
	}
	return &ledger.Edge{At: e.at, Image: e.images[p.key()]}
}

// readEdge returns nil for one that has not come yet.
func (s Spool) readEdge(name string) (*edge, error) {
	if _, err := os.Lstat(s.Path(name)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	p, err := ReadPart(s.Path(name))
	if err != nil {
		return nil, err
	}
	return edgeOf(p.Written, p.Processes), nil
}

// Clip leaves in the processes only what they recorded, and notes in the node's header when that was.
func (s Spool) Clip(node *Header, processes []Process) error {
	var begin, end *edge
	origin, started := s.Origin()
	if started {
		var errs [2]error
		end, errs[0] = s.readEdge(EndName) // first, so that there is no end without its beginning
		begin, errs[1] = s.readEdge(BeginName)
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
	}
	if begin != nil {
		node.RecordedFrom = begin.at.Sub(origin)
	} else if started && node.Run.Delay > 0 {
		begin, end = edgeOf(time.Now(), processes), nil
	}
	if end != nil {
		node.RecordedUntil = end.at.Sub(origin)
	}
	for i, p := range processes {
		clipped := p.Image.Clip(begin.of(p), end.of(p))
		if whole := p.Image; clipped.Recording().Clipped {
			p.Recording, p.Sampling, p.Image, p.whole = clipped.Recording(), clipped.Sampling(), clipped, &whole
			processes[i] = p
		}
	}
	return nil
}
