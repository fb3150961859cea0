// Package run is the folder that `stint run` fills, and its reader.
//
// Each node's collector packs its ledgers into one file of the folder. Until the run ends
// they lie in the node's spool, where a reader on that node finds newer values
// than the file has. README.md describes both.
package run

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/symbols"
	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/internal/record/ledger"
)

const (
	magic = "stint run folder, version "
	// version changes when an old reader would misread a new file. New fields of the header do not change it.
	version = 1

	maxHeader = 16 << 20
)

// A Description is what all nodes of a run have in common.
type Description struct {
	ID      string            `json:"id"`
	Command []string          `json:"command"`
	Tags    map[string]string `json:"tags,omitempty"`
	Started time.Time         `json:"started"`

	Checkpoint time.Duration      `json:"checkpoint,omitempty"` // the longest pause between two
	Palette    timeseries.Palette `json:"palette,omitzero"`

	// Each of these is 0 unless the user chose it.
	Delay      time.Duration `json:"delay,omitempty"`
	Duration   time.Duration `json:"duration,omitempty"`
	SampleRate int           `json:"sample_rate,omitempty"`
	TraceLimit uint64        `json:"trace_limit,omitempty"` // in bytes
}

// A Header describes one node's part of one job. The claim has only Run.
type Header struct {
	Run Description `json:"run"`

	Node  string `json:"node,omitempty"` // unlike Host, unique in the run
	Host  string `json:"host,omitempty"`
	CPU   string `json:"cpu,omitempty"`
	Spool string `json:"spool,omitempty"`
	// Rescue is the folder on the node that gets the last files if the run folder cannot.
	Rescue string `json:"rescue,omitempty"`

	Job     int       `json:"job,omitempty"` // from 1
	Jobs    int       `json:"jobs,omitempty"`
	Written time.Time `json:"written,omitzero"`
	Final   bool      `json:"final,omitempty"`
	// Outlived says that the command has ended, but the spool may hold later work of processes that it left behind.
	Outlived bool `json:"outlived,omitempty"`

	// These are the edges of the recorded span that have come, since the node's first program started.
	RecordedFrom  time.Duration `json:"recorded_from,omitempty"`
	RecordedUntil time.Duration `json:"recorded_until,omitempty"`

	Unreadable []string `json:"unreadable,omitempty"` // why some ledgers are left out
	// Builds lets a reader of a checkpoint tell whether the program's files are still those that ran.
	Builds symbols.Builds `json:"builds,omitempty"`

	// These repeat what the ledgers say, so that a huge run can be judged without unpacking it.
	Ledgers    int      `json:"ledgers,omitempty"`
	Size       int      `json:"size,omitempty"` // the ranks of the whole job, where known
	Ranks      []int    `json:"ranks,omitempty"`
	Unfinished []int    `json:"unfinished,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
}

func (h *Header) isClaim() bool { return h.Node == "" }

// A Part is the content of one file.
type Part struct {
	Header
	Processes []Process
	fromSpool bool
}

// A Process is one ledger, with what it says of its process.
type Process struct {
	ledger.Process
	Sampling ledger.Sampling
	Image    ledger.Image
	File     string        // in the spool; empty once it is packed
	whole    *ledger.Image // before it was clipped
	prepared *ledger.Prepared
}

// NewProcess describes a ledger.
func NewProcess(image ledger.Image) Process {
	return Process{Process: image.Process(), Sampling: image.Sampling(), Image: image}
}

func (p *Part) encode(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 64<<10) // it keeps the first error for Flush
	fmt.Fprintf(buffered, "%s%d\n", magic, version)
	if err := json.NewEncoder(buffered).Encode(p.Header); err != nil {
		return err
	}
	if len(p.Processes) == 0 {
		return buffered.Flush()
	}
	packed, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // only a bad level fails
	for _, own := range p.Processes {
		image := own.Image.Bytes()
		_, _ = packed.Write(binary.LittleEndian.AppendUint32(nil, uint32(len(image))))
		_, _ = packed.Write(image)
	}
	if err := packed.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// decode reads a file's header and, if unpack then says so, its ledgers.
func decode(file *formats.File, unpack func(*Header) bool) (*Part, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	r, p := bufio.NewReader(content), &Part{}
	if err := p.decodeHeader(r); err != nil {
		return nil, file.Errorf("%w", err)
	}
	if p.Ledgers > 0 && unpack(&p.Header) {
		if err := p.decodeLedgers(r); err != nil {
			return nil, file.Errorf("ledger %d of %d: %w", min(len(p.Processes)+1, p.Ledgers), p.Ledgers, describeCut(err))
		}
	}
	return p, nil
}

func headerOnly(*Header) bool { return false }
func whole(*Header) bool      { return true }

func (h *Header) decodeHeader(r *bufio.Reader) error {
	first, _ := r.ReadSlice('\n') // what is cut or too long is no version
	number, ours := strings.CutPrefix(string(first), magic)
	switch found, err := strconv.Atoi(strings.TrimSuffix(number, "\n")); {
	case ours && strings.HasSuffix(number, "\r\n"):
		return errors.New("line 1: the line ends were converted, which ruins the file: copy it again as binary")
	case !ours || err != nil:
		return errors.New("line 1: not a file of a stint run")
	case found != version:
		return fmt.Errorf("line 1: the run has version %d, and this stint reads version %d: use a newer stint", found, version)
	}
	var line []byte
	for more := true; more; {
		piece, isPrefix, err := r.ReadLine()
		if err != nil {
			return fmt.Errorf("line 2: %w", describeCut(err))
		}
		if line, more = append(line, piece...), isPrefix; len(line) > maxHeader {
			return fmt.Errorf("line 2: the header is over the limit of %d MiB", maxHeader>>20)
		}
	}
	if err := json.Unmarshal(line, h); err != nil {
		return fmt.Errorf("line 2: the header is damaged: %w", err)
	}
	return nil
}

func (p *Part) decodeLedgers(r io.Reader) error {
	packed, err := gzip.NewReader(bufio.NewReaderSize(r, 64<<10))
	if err != nil {
		return err
	}
	r = formats.Limit(packed, formats.MaxInflated)
	for range p.Ledgers {
		var length uint32
		if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
			return err
		}
		if length > ledger.MaxBytes {
			return fmt.Errorf("its length is over the limit of %d MiB", ledger.MaxBytes>>20)
		}
		image, err := ledger.ReadImage(r, int(length))
		if err != nil {
			return err
		}
		p.Processes = append(p.Processes, NewProcess(image))
	}
	// Reaching the end is what verifies the checksum.
	switch _, err := io.ReadFull(r, make([]byte, 1)); {
	case err == nil:
		return errors.New("more follows than the header announces")
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func describeCut(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short")
	}
	return err
}
