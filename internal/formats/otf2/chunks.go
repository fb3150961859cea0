package otf2

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"os"
)

// A record is the fields of one that is being written.
type record []byte

// numbers adds each as a count of bytes, and then that many.
func (r record) numbers(values ...uint64) record {
	for _, value := range values {
		if value == undefined {
			r = append(r, 0xff)
			continue
		}
		size := (bits.Len64(value) + 7) / 8
		r = binary.LittleEndian.AppendUint64(append(r, byte(size)), value)
		r = r[:len(r)-8+size]
	}
	return r
}

func (r record) bytes(values ...byte) record { return append(r, values...) }

// A chunkWriter writes one file. Its first error is kept for close.
type chunkWriter struct {
	file  *os.File
	chunk []byte // whose capacity is the size of chunks
	err   error

	events, first uint64 // how many there are so far, and were before this chunk
	time          int64  // of the last event; negative if the chunk has none
}

// createChunks fills the whole of buffer for each chunk.
func createChunks(path string, buffer []byte) *chunkWriter {
	w := &chunkWriter{chunk: buffer[:chunkHeaderSize:len(buffer)], time: -1}
	w.file, w.err = os.Create(path)
	return w
}

// makeRoom begins a new chunk unless this one can take the fields, with a time stamp, a length and the file's end.
func (w *chunkWriter) makeRoom(fields record) {
	const framing = 9 + 10 + 2
	if len(w.chunk)+len(fields)+framing <= cap(w.chunk) {
		return
	}
	if chunkHeaderSize+len(fields)+framing > cap(w.chunk) {
		w.err = errors.New("a definition is too large for OTF2")
	}
	clear(w.chunk[len(w.chunk):cap(w.chunk)])
	w.flush(w.chunk[:cap(w.chunk)])
	w.chunk, w.first, w.time = w.chunk[:chunkHeaderSize], w.events, -1
}

func (w *chunkWriter) flush(chunk []byte) {
	chunk[0], chunk[1] = chunkHeader, littleEndian
	binary.LittleEndian.PutUint64(chunk[2:], w.first+1)
	binary.LittleEndian.PutUint64(chunk[10:], w.events)
	if w.err == nil {
		_, w.err = w.file.Write(chunk)
	}
}

func (w *chunkWriter) put(kind byte, fields record, hasLength bool) {
	if w.err != nil {
		return
	}
	switch w.chunk = append(w.chunk, kind); {
	case !hasLength:
	case len(fields) < 0xff:
		w.chunk = append(w.chunk, byte(len(fields)))
	default:
		w.chunk = binary.LittleEndian.AppendUint64(append(w.chunk, 0xff), uint64(len(fields)))
	}
	w.chunk = append(w.chunk, fields...)
}

func (w *chunkWriter) define(kind byte, fields record) {
	w.makeRoom(fields)
	w.put(kind, fields, true)
}

func (w *chunkWriter) event(time int64, kind byte, fields record) {
	if w.makeRoom(fields); time != w.time {
		w.chunk, w.time = binary.LittleEndian.AppendUint64(append(w.chunk, timestamp), uint64(time)), time
	}
	w.events++
	w.put(kind, fields, !lacksLength[kind])
}

// endOfBuffer follows the end of every file.
const endOfBuffer = 1

func (w *chunkWriter) close() error {
	if w.flush(append(w.chunk, endOfFile, endOfBuffer)); w.file == nil {
		return w.err
	}
	return errors.Join(w.err, w.file.Close())
}
