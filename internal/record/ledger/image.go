package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"
	"unsafe"
)

// An Image is a private copy of a ledger.
type Image struct {
	cells []cell
	kinds []byte // see indexed
}

func (im Image) header() *header { return as[header](&im.cells[0]) }

// Bytes returns the image as ParseImage takes it. The slice aliases the image.
func (im Image) Bytes() []byte { return bytesOf(im.cells) }

// ErrUnborn is the error for a ledger whose process has not yet written the header, or died first.
var ErrUnborn = errors.New("the ledger has no header yet")

func checkHeader(memory []byte) error {
	if len(memory) < headerCells*cellSize {
		return ErrUnborn
	}
	h := as[header](&cellsOf(memory)[0])
	switch found := atomic.LoadUint64(&h.Magic); {
	case found == 0:
		return ErrUnborn
	case found != magic:
		return errors.New("not a ledger, or one of another byte order")
	case h.Version != Version:
		return fmt.Errorf("the ledger has version %d, and this stint reads version %d: use a newer stint", h.Version, Version)
	}
	return nil
}

// ParseImage copies and checks the bytes of a ledger.
func ParseImage(data []byte) (Image, error) { return ReadImage(bytes.NewReader(data), len(data)) }

// ReadImage is ParseImage for the next size bytes of a stream.
func ReadImage(r io.Reader, size int) (Image, error) {
	const trusted = 4 << 20 / cellSize // beyond that, memory grows with what is there, whatever the size claims
	var cells []cell
	for have := 0; have < size/cellSize; have = len(cells) {
		grown := make([]cell, min(size/cellSize, max(trusted, 4*have)))
		copy(grown, cells)
		if _, err := io.ReadFull(r, bytesOf(grown[have:])); err != nil {
			return Image{}, err
		}
		cells = grown
	}
	if _, err := io.CopyN(io.Discard, r, int64(size%cellSize)); err != nil {
		return Image{}, err
	}
	if err := checkHeader(bytesOf(cells)); err != nil {
		return Image{}, err
	}
	h := as[header](&cells[0])
	if h.Cells < headerCells || uint64(h.Cells) > uint64(len(cells)) {
		return Image{}, fmt.Errorf("the ledger is cut short: it has %d of %d cells", len(cells), h.Cells)
	}
	if rate := math.Float64frombits(h.SecondsPerTick); !(rate > 0 && rate <= 1) {
		return Image{}, fmt.Errorf("the ledger's clock is damaged: a tick lasts %g s", rate)
	}
	return Image{cells: cells[:h.Cells]}.indexed(), nil
}

// copyImage copies a ledger that may be in use. Taking each cell's kind first,
// and cells in rising order, means that whatever is marked in the copy is whole.
//
//go:norace
func copyImage(segments ...[]cell) Image {
	available := 0
	for _, segment := range segments {
		available += len(segment)
	}
	used := int(atomic.LoadUint32(&as[header](&segments[0][0]).Cells))
	cells := make([]cell, max(min(used, available), headerCells))
	rest := cells
	for _, segment := range segments {
		segment = segment[:min(len(segment), len(rest))]
		for i := range segment {
			kind := atomic.LoadUint32((*uint32)(unsafe.Pointer(&segment[i])))
			for word := range rest[i] {
				rest[i][word] = segment[i][word]
			}
			as[node](&rest[i]).Kind = kind
		}
		rest = rest[len(segment):]
	}
	image := Image{cells: cells}
	image.header().Cells = uint32(len(cells))
	return image.indexed()
}
