package ledger

import (
	"bytes"
	"iter"
	"math"
	"strings"
)

// This file finds an image's cells by their kind.

// indexed returns the image with the kinds of its cells side by side, after which those must not change.
// Decoding asks for dozens of kinds, and would otherwise pass over all of the ledger's memory for each.
func (im Image) indexed() Image {
	if len(im.kinds) != len(im.cells) {
		im.kinds = make([]byte, len(im.cells))
		for i := headerCells; i < len(im.cells); i++ {
			im.kinds[i] = byte(min(as[node](&im.cells[i]).Kind, math.MaxUint8))
		}
	}
	return im
}

// ofKind yields the numbers of the cells of some kinds, in order.
func (im Image) ofKind(kinds ...byte) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		var wanted [256]bool
		all := im.indexed().kinds
		first := len(all) // most kinds are in few ledgers, which this finds out quickly
		for _, kind := range kinds {
			if at := bytes.IndexByte(all, kind); at >= 0 {
				wanted[kind], first = true, min(first, at)
			}
		}
		for i := first; i < len(all); i++ {
			if wanted[all[i]] && !yield(uint32(i)) {
				return
			}
		}
	}
}

// each yields the cells of some kinds, with their numbers.
func each[T any](im Image, kinds ...byte) iter.Seq2[uint32, *T] {
	return func(yield func(uint32, *T) bool) {
		for i := range im.ofKind(kinds...) {
			if !yield(i, as[T](&im.cells[i])) {
				return
			}
		}
	}
}

// count returns how many cells there are of a kind.
func (im Image) count(kind byte) int { return bytes.Count(im.indexed().kinds, []byte{kind}) }

// texts yields each whole text of some kinds, in the order written, with its fields.
func (im Image) texts(kinds ...byte) iter.Seq2[*text, [2]string] {
	return func(yield func(*text, [2]string) bool) {
		for head, content := range im.rawTexts(kinds...) {
			if first, second, _ := strings.Cut(string(content), "\x00"); !yield(head, [2]string{first, second}) {
				return
			}
		}
	}
}

// rawTexts is texts with their bytes, which last until the next one and must not be changed.
func (im Image) rawTexts(kinds ...byte) iter.Seq2[*text, []byte] {
	return func(yield func(*text, []byte) bool) {
		var joined []byte
		end := 0 // of the text before
		for i, head := range each[text](im, kinds...) {
			if int(i) < end || head.Length > maxText {
				continue
			}
			if end = int(i) + textCells(int(head.Length)); end > len(im.cells) {
				return
			}
			content := head.Bytes[:]
			if more := im.cells[i+1 : end]; len(more) > 0 {
				joined = append(joined[:0], content...)
				for at := range more {
					joined = append(joined, as[moreText](&more[at]).Bytes[:]...)
				}
				content = joined
			}
			if !yield(head, content[:head.Length]) {
				return
			}
		}
	}
}
