package formats

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// HeadSize is how much of a file a Sniff sees: room for a job's output above the header.
	HeadSize = 256 << 10
	// MaxInflated bounds what a compressed stream may expand to.
	MaxInflated = 16 << 30
	// MaxInMemory bounds a file that a reader must hold whole.
	MaxInMemory = 2 << 30
)

// A File is one input. Whether it is compressed makes no difference to its reader.
type File struct {
	Path string // as the user would write it; for messages, and for formats whose names carry meaning

	// OnRead, if set, is told how far each read has come in the file as it is stored.
	OnRead func(offset int64)

	// Labelled marks a job's output that must be [File.SplitByRank] before it is read. Detection sets it.
	Labelled bool

	content []byte // set if there is no such file on disk
	head    []byte // set by WithHead

	// These are set by SplitByRank.
	rank        int
	lineNumbers []int // in the file at Path
}

// NewFile returns the file at a path.
func NewFile(path string) *File { return &File{Path: path} }

// NewMemoryFile returns a file that has this content, which must not change afterwards.
func NewMemoryFile(path string, content []byte) *File {
	if content == nil {
		content = []byte{}
	}
	return &File{Path: path, content: content}
}

// Name returns the last element of the path, without any ".gz".
func (f *File) Name() string {
	name := filepath.Base(f.Path)
	if filepath.Ext(name) == ".gz" {
		return name[:len(name)-len(".gz")]
	}
	return name
}

// Size returns the number of bytes as they are stored, or 0 if the file cannot be found.
func (f *File) Size() int64 {
	if f.content != nil {
		return int64(len(f.content))
	}
	info, err := os.Stat(f.Path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Errorf returns an error that names the file.
func (f *File) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.Path, fmt.Errorf(format, args...))
}

type readCloser struct {
	io.Reader
	io.Closer
}

func (f *File) openRaw() (io.ReadCloser, error) {
	if f.content != nil {
		return io.NopCloser(bytes.NewReader(f.content)), nil
	}
	return os.Open(f.Path)
}

// Open returns the file's bytes, decompressed.
func (f *File) Open() (io.ReadCloser, error) {
	raw, err := f.openRaw()
	if err != nil {
		return nil, err
	}
	buffered := spareReaders.Get().(*bufio.Reader)
	buffered.Reset(&watchedReader{r: raw, onRead: f.OnRead})
	opened := &openFile{buffered, raw}
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" {
		return opened, nil
	}
	inflated, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, errors.Join(f.Errorf("%w", err), raw.Close())
	}
	return readCloser{Limit(inflated, MaxInflated), raw}, nil
}

// spareReaders keeps a run of thousands of files from leaving a buffer behind for each.
var spareReaders = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// An openFile must not be closed while it is being read.
type openFile struct {
	buffered *bufio.Reader // nil once it is closed
	raw      io.Closer
}

func (o *openFile) Read(p []byte) (int, error) {
	if o.buffered == nil {
		return 0, os.ErrClosed
	}
	return o.buffered.Read(p)
}

func (o *openFile) Close() error {
	if o.buffered != nil {
		o.buffered.Reset(nil)
		spareReaders.Put(o.buffered)
		o.buffered = nil
	}
	return o.raw.Close()
}

// DecodeText is what [File.OpenText] makes of what [File.Open] gives. The result may be the same memory.
func DecodeText(content []byte) []byte {
	if !mayHaveMark(content) {
		return content
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // it replaces what it cannot decode
	return text
}

// mayHaveMark goes by the first byte of a byte-order mark.
func mayHaveMark(content []byte) bool {
	return len(content) > 0 && (content[0] == 0xef || content[0] >= 0xfe)
}

// OpenText is Open for text: a byte-order mark is honoured and dropped.
func (f *File) OpenText() (io.ReadCloser, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	return readCloser{transform.NewReader(r, unicode.BOMOverride(transform.Nop)), r}, nil
}

// Bytes returns all that Open gives.
func (f *File) Bytes() ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content, err := io.ReadAll(f.Held(r))
	if errors.Is(err, ErrOverLimit) {
		return nil, f.Errorf("%w", err)
	} else if err != nil {
		return nil, f.Errorf("offset %d: %w", len(content), err)
	}
	return content, nil
}

// OpenAt gives random access to what Open gives, for a reader that loads parts
// on demand. A compressed file is held in memory; any other stays open for as
// long as the result is in use.
func (f *File) OpenAt() (*io.SectionReader, error) {
	if f.content == nil {
		file, err := os.Open(f.Path)
		if err != nil {
			return nil, err
		}
		var magic [2]byte
		_, err = file.ReadAt(magic[:], 0)
		if info, statErr := file.Stat(); err == nil && statErr == nil && string(magic[:]) != "\x1f\x8b" {
			return io.NewSectionReader(file, 0, info.Size()), nil
		}
		file.Close()
	}
	content, err := f.Bytes()
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), err
}

// Head returns up to HeadSize bytes of what OpenText gives: as much as can be
// read, since reporting damage is the reader's job. Lines that end in CR alone end in LF here.
func (f *File) Head() []byte {
	if f.head != nil {
		return f.head
	}
	buffer := headBuffers.Get().(*[HeadSize]byte)
	defer headBuffers.Put(buffer)
	return bytes.Clone(f.WithHead(buffer[:]).head)
}

var headBuffers = sync.Pool{New: func() any { return new([HeadSize]byte) }}

// WithHead returns a copy of the file whose Head is read once, into buffer, and
// is no longer than that. The file itself keeps nothing, as a run has thousands.
func (f *File) WithHead(buffer []byte) *File {
	peeked := &File{Path: f.Path, content: f.content, head: buffer[:0]}
	read := func(open func() (io.ReadCloser, error)) {
		if r, err := open(); err == nil {
			defer r.Close()
			n, _ := io.ReadFull(r, buffer)
			peeked.head = buffer[:n]
		}
	}
	if read(peeked.Open); mayHaveMark(peeked.head) {
		read(peeked.OpenText)
	}
	FixLineEnds(peeked.head)
	return peeked
}

// FixLineEnds turns each CR into LF, if that is how the text ends its lines.
func FixLineEnds(text []byte) {
	if endsLinesWithCR(text) {
		copy(text, bytes.ReplaceAll(text, []byte("\r"), []byte("\n")))
	}
}

// endsLinesWithCR reports whether the start of a file is text with CR and no LF.
func endsLinesWithCR(start []byte) bool {
	return bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start, 0) < 0 && bytes.IndexByte(start, '\r') >= 0
}

type watchedReader struct {
	r      io.Reader
	onRead func(offset int64)
	offset int64
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	if w.offset += int64(n); w.onRead != nil {
		w.onRead(w.offset)
	}
	return n, err
}
