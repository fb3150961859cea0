package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
)

// These ask libstint for a trace: the folder of its file, and the bytes that all ranks together may write.
const (
	TraceDirVariable   = "STINT_TRACE_DIR"
	TraceLimitVariable = "STINT_TRACE_LIMIT"
)

const (
	kindTraceBlock  = 58
	traceBlockCells = 2048
	cellWords       = cellSize / 8
	traceOverLimit  = -1

	// A word of a trace has a cell in its low bits, and above them the ticks since the last step.
	traceCellBits  = 24
	tracePauseBits = 64 - traceCellBits
)

// What the cells of the header stand for in a trace.
const (
	traceLongPause = 1 // the word has the high bits of the next pause
	traceOperation = 2
	traceThreadEnd = 3
)

// A traceBlock heads the words of one thread. The first word of each further cell is no part of them.
type traceBlock struct {
	Kind, Self uint32
	Sequence   uint32 // how often the block has been written to the file
	Words      uint32 // from the start of this cell
	Began      uint64
	Owner      uint32 // some cell of the thread's
	Error      int32  // why it could not be written
	_          [4]uint64
}

func (b *traceBlock) isSound() bool {
	return b.Kind == kindTraceBlock && b.Words >= cellWords && b.Words <= traceBlockCells*cellWords
}

func (b *traceBlock) cells() int { return int(b.Words+cellWords-1) / cellWords }

// A tracePiece is a block in the ledger, or one in the file.
type tracePiece struct {
	traceBlock
	content []cell // if it is in the ledger
	offset  int64
}

// openBlocks copies those that the threads were filling.
func (im Image) openBlocks() (pieces []tracePiece) {
	for i, b := range each[traceBlock](im, kindTraceBlock) {
		if b.isSound() && int(i)+b.cells() <= len(im.cells) {
			pieces = append(pieces, tracePiece{traceBlock: *b, content: slices.Clone(im.cells[i:][:b.cells()])})
		}
	}
	return pieces
}

// listPieces returns in order of time the blocks of a file that are no newer than a ledger's, and those that only the ledger has.
// It reports whether any is missing.
func listPieces(path string, open []tracePiece) (pieces []tracePiece, missing bool, _ error) {
	latest, expected := map[uint32]*tracePiece{}, 0
	for _, p := range open {
		latest[p.Self], expected = &p, expected+int(p.Sequence)+1
	}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
	}
	for offset, head := int64(0), make([]cell, 1); err == nil; {
		_, err = file.ReadAt(bytesOf(head), offset)
		b, step := as[traceBlock](&head[0]), 1 // a block that was being written has no head
		if own := latest[b.Self]; err == nil && b.isSound() {
			if step = b.cells(); own != nil && b.Sequence == own.Sequence {
				own.traceBlock, own.content, own.offset = *b, nil, offset // the ledger's was copied as it was being filled again
			} else if own != nil && b.Sequence < own.Sequence {
				pieces = append(pieces, tracePiece{traceBlock: *b, offset: offset})
			}
		}
		offset += int64(step) * cellSize
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, err
	}
	for _, p := range latest {
		pieces = append(pieces, *p)
	}
	slices.SortFunc(pieces, func(a, b tracePiece) int {
		return cmp.Or(cmp.Compare(a.Began, b.Began), cmp.Compare(a.Sequence, b.Sequence))
	})
	return pieces, len(pieces) < expected, nil
}

// A traceRecord is a step or, if its cell is traceOperation, an operation of the call that the last step entered.
type traceRecord struct {
	cell uint32
	at   uint64

	operation
	flags uint32
	bytes uint64
}

// records yields the same record each time, filled anew.
func (p *tracePiece) records(content []cell) iter.Seq[*traceRecord] {
	return func(yield func(*traceRecord) bool) {
		r, at := traceRecord{at: p.Began}, uint32(cellWords)
		next := func() (word uint64) {
			if at%cellWords == 0 {
				at++
			}
			if at++; at <= p.Words {
				word = content[(at-1)/cellWords][(at-1)%cellWords]
			}
			return word
		}
		for at < p.Words {
			word := next()
			switch r.cell, word = uint32(word&(1<<traceCellBits-1)), word>>traceCellBits; r.cell {
			case traceLongPause:
				r.at += word << tracePauseBits
				continue
			case traceOperation:
				ends, sizes := next(), next()
				r.operation = operation{Context: uint32(word & (1<<traceCellBits - 1)), Peer: int32(ends >> 32), Tag: int32(ends), Kind: uint16(word >> 28), Number: uint16(sizes)}
				r.flags, r.bytes = uint32(word>>24&15), sizes>>16
			default:
				r.at += word
			}
			if at > p.Words || !yield(&r) {
				return
			}
		}
	}
}

// eachRecord reads the pieces of one thread, one at a time.
func eachRecord(path string, pieces []tracePiece, visit func(*traceRecord)) error {
	var file *os.File
	room := make([]cell, traceBlockCells)
	for _, p := range pieces {
		content := p.content
		if content == nil {
			var err error
			if file == nil {
				if file, err = os.Open(path); err != nil {
					return err
				}
				defer file.Close()
			}
			content = room[:p.cells()]
			if _, err = file.ReadAt(bytesOf(content), p.offset); err != nil {
				return fmt.Errorf("%s is cut short: %w", path, err)
			}
		}
		for r := range p.records(content) {
			visit(r)
		}
	}
	return nil
}
