package otf2

import (
	"bytes"
	"io"

	"github.com/stint/stint/internal/formats"
)

const (
	magic = "OTF2\x00" // after a chunk's mark and its byte order

	newestTraceFormat = 2
	posixSubstrate    = 1
	sionSubstrate     = 2
	uncompressed      = 1
	maxChunk          = 16 << 20
)

// An anchor says how the other files are laid out.
type anchor struct {
	eventChunk, definitionChunk   uint64 // sizes
	machine, creator, description string
}

func isAnchor(head []byte) bool {
	return len(head) > 2 && head[0] == chunkHeader && (head[1] == littleEndian || head[1] == bigEndian) && bytes.HasPrefix(head[2:], []byte(magic))
}

func readAnchor(file *formats.File) (a anchor, err error) {
	r, err := file.Open()
	if err != nil {
		return a, err
	}
	defer r.Close()
	content, err := io.ReadAll(io.LimitReader(r, maxChunk))
	if err != nil {
		return a, file.Errorf("%w", err)
	}
	if !isAnchor(content) {
		return a, file.Errorf("this is not the anchor of an OTF2 trace, whose name ends in .otf2")
	}
	f := fields{data: content[2+len(magic):], bigEndian: content[1] == bigEndian}
	f.byte() // the anchor's own version; later ones only add fields
	format := f.byte()
	f.take(3) // the library's version
	a.eventChunk, a.definitionChunk = f.full(), f.full()
	substrate, compression := f.byte(), f.byte()
	f.take(16) // the numbers of locations and definitions
	a.machine, a.creator, a.description = f.text(), f.text(), f.text()
	switch {
	case f.broken:
		err = file.Errorf("the anchor is cut short")
	case format > newestTraceFormat:
		err = file.Errorf("the trace is of format version %d, and stint knows them up to %d", format, newestTraceFormat)
	case substrate == sionSubstrate:
		err = file.Errorf("the events are in SIONlib's containers, which stint does not read; record with SCOREP_TRACING_USE_SION=false")
	case substrate != posixSubstrate || compression != uncompressed:
		err = file.Errorf("the events are not in plain files: the substrate is %d, and the compression %d", substrate, compression)
	case min(a.eventChunk, a.definitionChunk) <= chunkHeaderSize || max(a.eventChunk, a.definitionChunk) > maxChunk:
		err = file.Errorf("chunks cannot have the sizes %d and %d", a.eventChunk, a.definitionChunk)
	}
	return a, err
}
