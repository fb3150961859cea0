//go:build unix

package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"slices"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/record/ledger"
)

// These are from the layout of a ledger's version 1.
const (
	cellSize, headerSize = 64, 256
	rankAt, ranksAt      = 24, 88
	kindCommunicator     = 25
	lengthAt, textAt     = 8, 16
)

// copiesOf returns ledgers for a job that is many copies of a real one, side by side.
// Each copy has an MPI_COMM_WORLD of its own ranks, so that all its messages are still matched.
func copiesOf(folder string, ranks int) func(rank int, host string) ledger.Image {
	originals := map[int]ledger.Image{}
	for _, path := range run.NodeFiles(folder) {
		for _, p := range measure.Must(run.ReadPart(path)).Processes {
			if p.Ranks > 0 && !p.StandIn {
				originals[p.Node] = p.Image
			}
		}
	}
	if len(originals) == 0 {
		log.Fatalf("%s holds no MPI job", folder)
	}
	return func(rank int, _ string) ledger.Image {
		content := slices.Clone(originals[rank%len(originals)].Bytes())
		binary.LittleEndian.PutUint32(content[rankAt:], uint32(rank))
		binary.LittleEndian.PutUint32(content[ranksAt:], uint32(ranks))
		for cell := range slices.Chunk(content[headerSize:], cellSize) {
			if binary.LittleEndian.Uint32(cell) == kindCommunicator {
				shiftMembers(cell, rank-rank%len(originals))
			}
		}
		return measure.Must(ledger.ParseImage(content))
	}
}

// shiftMembers takes a communicator whose ranks are one stride, such as 0:2:1.
func shiftMembers(cell []byte, by int) {
	name, members, _ := bytes.Cut(cell[textAt:], []byte{0})
	var first, count, step int
	measure.Must(fmt.Sscanf(string(members), "%d:%d:%d", &first, &count, &step))
	text := fmt.Sprintf("%s\x00%d:%d:%d", name, first+by, count, step)
	binary.LittleEndian.PutUint32(cell[lengthAt:], uint32(copy(cell[textAt:], text)))
}
