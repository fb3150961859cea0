package cube

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unsafe"

	"github.com/stint/stint/trial"
)

const (
	indexMagic      = "CUBEX.INDEX"
	plainMagic      = "CUBEX.DATA"
	compressedMagic = "ZCUBEX.DATA"

	indexHeader = len(indexMagic) + 4 + 2 + 1 // byte order, version, layout
	sparseIndex = 1
	denseIndex  = 3

	// maxInflation is more than zlib can achieve, so a row that claims it is damaged.
	maxInflation = 1100
)

// memberStem returns the name that a metric's members have, less the suffix.
func memberStem(id int, ghost bool) string {
	if ghost {
		return "ghost_" + strconv.Itoa(id)
	}
	return strconv.Itoa(id)
}

// readMatrix reads a metric's index and checks that its data holds those rows.
func (r *report) readMatrix(a *archive, m *metric) (*matrix, error) {
	stem := memberStem(m.id, m.ghost)
	index, data := a.members[stem+".index"], a.members[stem+".data"]
	switch {
	case (index == nil || data == nil) && a.damage != nil:
		return nil, a.damage
	case index == nil && data == nil:
		return nil, nil
	case index == nil:
		return nil, a.file.Errorf("%s.index is missing", stem)
	}
	paths, order, err := readIndex(index, enumerate(r.roots, childrenOf, m.inclusive()))
	switch {
	case err != nil:
		return nil, a.file.Errorf("%s.index: %w", stem, err)
	case len(paths) == 0:
		return nil, nil
	case data == nil:
		return nil, a.file.Errorf("%s.data is missing", stem)
	}
	rowSize := m.cellSize * len(r.locations)
	open, err := openRows(data, order, len(paths), int64(rowSize))
	if err != nil {
		return nil, a.file.Errorf("%s.data: %w", stem, err)
	}
	return &matrix{paths, func() func(int, []float64) error {
		read, bytes := open(), make([]byte, rowSize)
		inPlace := m.part.isNative(m.cellSize, order)
		return func(row int, values []float64) error {
			if inPlace {
				bytes = unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), rowSize)
			}
			if err := read(row, bytes); err != nil {
				return a.file.Errorf("%s.data: row %d: %w", stem, row, err)
			}
			if !inPlace {
				m.part.decode(values, bytes, order)
			}
			return nil
		}
	}}, nil
}

var errCut = errors.New("the member is cut short")

func readAt(member *io.SectionReader, offset, size int64) ([]byte, error) {
	if size > member.Size()-offset {
		return nil, fmt.Errorf("offset %d: %w", member.Size(), errCut)
	}
	content := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(member, offset, size), content)
	return content, err
}

// readIndex returns the path of each row. The index gives it as a position in cnodes.
func readIndex(index *io.SectionReader, cnodes []*cnode) (paths []trial.ID, order binary.ByteOrder, err error) {
	content, err := readAt(index, 0, max(int64(indexHeader), min(index.Size(), int64(indexHeader+4+4*len(cnodes)))))
	if err != nil {
		return nil, nil, err
	}
	order = littleEndian
	if bigEndian.Uint32(content[len(indexMagic):]) == 1 {
		order = bigEndian
	}
	switch layout := content[indexHeader-1]; {
	case string(content[:len(indexMagic)]) != indexMagic || order.Uint32(content[len(indexMagic):]) != 1:
		return nil, nil, errors.New("offset 0: this is not an index")
	case layout == denseIndex:
		for _, c := range cnodes {
			paths = append(paths, c.path)
		}
	case layout != sparseIndex:
		return nil, nil, fmt.Errorf("offset %d: the layout %d is neither sparse nor dense", indexHeader-1, layout)
	case len(content) > indexHeader:
		paths, err = readPositions(content[indexHeader:], order, cnodes)
	}
	return paths, order, err
}

func readPositions(list []byte, order binary.ByteOrder, cnodes []*cnode) ([]trial.ID, error) {
	if len(list) < 4 || int64(order.Uint32(list)) > int64(len(list)/4-1) {
		return nil, fmt.Errorf("offset %d: it counts more rows than it has, or than there are call paths", indexHeader)
	}
	paths, seen := make([]trial.ID, order.Uint32(list)), make([]bool, len(cnodes))
	for row := range paths {
		position := order.Uint32(list[4+4*row:])
		if int64(position) >= int64(len(cnodes)) || seen[position] {
			return nil, fmt.Errorf("offset %d: position %d is repeated, or beyond the %d call paths", indexHeader+4+4*row, position, len(cnodes))
		}
		paths[row], seen[position] = cnodes[position].path, true
	}
	return paths, nil
}

// A rowReader fills a buffer with one row's bytes, for one goroutine.
type rowReader func(row int, into []byte) error

func openRows(data *io.SectionReader, order binary.ByteOrder, rows int, rowSize int64) (func() rowReader, error) {
	magic, err := readAt(data, 0, int64(len(compressedMagic)))
	switch {
	case err != nil:
		return nil, err
	case string(magic) == compressedMagic:
		return openCompressed(data, order, rows, rowSize)
	case string(magic[:len(plainMagic)]) != plainMagic:
		return nil, errors.New("offset 0: this is not a data member")
	case (data.Size()-int64(len(plainMagic)))/rowSize < int64(rows):
		return nil, fmt.Errorf("offset %d: %w of its %d rows", data.Size(), errCut, rows)
	}
	return func() rowReader {
		return func(row int, into []byte) error {
			_, err := data.ReadAt(into, int64(len(plainMagic))+int64(row)*rowSize)
			return err
		}
	}, nil
}

func openCompressed(data *io.SectionReader, order binary.ByteOrder, rows int, rowSize int64) (func() rowReader, error) {
	streams, err := readTable(data, order, rows, rowSize)
	if err != nil {
		return nil, err
	}
	return func() rowReader {
		var inflater io.ReadCloser
		buffered := bufio.NewReader(nil)
		return func(row int, into []byte) (err error) {
			buffered.Reset(streams[row]())
			if inflater == nil {
				inflater, err = zlib.NewReader(buffered)
			} else {
				err = inflater.(zlib.Resetter).Reset(buffered, nil)
			}
			if err == nil {
				_, err = io.ReadFull(inflater, into)
			}
			if err == nil {
				_, err = io.Copy(io.Discard, io.LimitReader(inflater, 1)) // reaches the checksum
			}
			return err
		}
	}, nil
}

// readTable finds each row's zlib stream. An entry of the table gives where the
// row would lie uncompressed, where it does lie, and its size.
func readTable(data *io.SectionReader, order binary.ByteOrder, rows int, rowSize int64) ([]func() io.Reader, error) {
	const entrySize, tableStart = 24, int64(len(compressedMagic) + 8)
	count, err := readAt(data, tableStart-8, 8)
	if err != nil {
		return nil, err
	}
	table, err := readAt(data, tableStart, int64(min(order.Uint64(count), uint64(data.Size())))*entrySize)
	if err != nil {
		return nil, err
	}
	area := tableStart + int64(len(table))
	if (data.Size()-area)*maxInflation/rowSize < int64(rows) {
		return nil, fmt.Errorf("offset %d: %w of its %d rows", data.Size(), errCut, rows)
	}
	streams := make([]func() io.Reader, rows)
	for ; len(table) > 0; table = table[entrySize:] {
		row, offset, size := order.Uint64(table)/uint64(rowSize), order.Uint64(table[8:]), order.Uint64(table[16:])
		if row < uint64(rows) && size > 0 && max(offset, size) <= uint64(data.Size()) {
			streams[row] = func() io.Reader { return io.NewSectionReader(data, area+int64(offset), int64(size)) }
		}
	}
	for row, stream := range streams {
		if stream == nil {
			return nil, fmt.Errorf("offset %d: the table has no entry for row %d", tableStart, row)
		}
	}
	return streams, nil
}
