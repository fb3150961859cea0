package pprof

import (
	"encoding/binary"
	"fmt"

	"github.com/google/pprof/profile"
)

// Wire types, and the fields of profile.proto that tell it from other messages.
const (
	varint, delimited = 0, 2

	sampleTypeField, stringField, lastField = 1, 6, 15
)

type field struct {
	number, wire uint64
	content      []byte
}

// nextField returns a size of 0 if data ends within the field, and -1 if
// profile.proto has no such field.
func nextField(data []byte) (f field, size int) {
	f = field{number: uint64(data[0] >> 3), wire: uint64(data[0] & 7)}
	if f.number == 0 || f.number > lastField || f.wire != delimited && (f.wire != varint || f.number <= stringField) {
		return f, -1
	}
	value, n := binary.Uvarint(data[1:])
	switch {
	case n <= 0:
		return f, max(n, -1)
	case f.wire == varint:
		return f, 1 + n
	case value > uint64(len(data)-1-n):
		return f, 0
	}
	size = 1 + n + int(value)
	f.content = data[1+n : size]
	return f, size
}

// startsProtobuf stands in for a magic number. The fields come in any order, and
// the head may end before the sample types or the empty first string.
func startsProtobuf(head []byte) bool {
	const convincing = 32
	fields, sawStrings, marked := 0, false, false
	for ; len(head) > 0; fields++ {
		f, size := nextField(head)
		if size == 0 {
			break
		}
		first := f.number == stringField && !sawStrings
		if size < 0 || first && len(f.content) > 0 || f.number == sampleTypeField && !isValueType(f.content) {
			return false
		}
		marked = marked || first || f.number == sampleTypeField
		sawStrings, head = sawStrings || first, head[size:]
	}
	return marked && fields > 1 || fields >= convincing
}

func isValueType(message []byte) bool {
	const typeTag, unitTag = 1 << 3, 2 << 3
	return len(message) == 0 || len(message) <= 12 && (message[0] == typeTag || message[0] == unitTag)
}

// parseProtobuf looks for a cut itself, since the library's errors have no offset.
func parseProtobuf(content []byte) (*profile.Profile, error) {
	for offset := 0; offset < len(content); {
		_, size := nextField(content[offset:])
		if size == 0 {
			return nil, fmt.Errorf("offset %d: the file is cut short", offset)
		}
		if size < 0 { // perhaps of a newer version
			break
		}
		offset += size
	}
	p, err := profile.ParseUncompressed(content)
	if err == nil {
		err = p.CheckValid()
	}
	if err != nil {
		return nil, fmt.Errorf("the profile is damaged: %w", err)
	}
	return p, nil
}
