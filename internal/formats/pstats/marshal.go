package pstats

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/stint/stint/internal/formats"
)

// Python's marshal writes a byte for each object's type, and then its content.
const (
	typeNull, typeNone, typeFalse, typeTrue = '0', 'N', 'F', 'T'
	typeInt, typeInt64, typeLong            = 'i', 'I', 'l'
	typeFloatText, typeFloat                = 'f', 'g'
	typeBytes, typeInterned, typeUnicode    = 's', 't', 'u'
	typeASCII, typeASCIIInterned            = 'a', 'A'
	typeShortASCII, typeShortASCIIInterned  = 'z', 'Z'
	typeTuple, typeSmallTuple, typeList     = '(', ')', '['
	typeDict                                = '{'
	typeRef, typeStringRef                  = 'r', 'R' // of Python 3 and Python 2

	flagRef = 0x80 // on the type of an object to which a later one may refer
)

// A profile nests four deep, and its longest tuple has five items.
const maxDepth, maxTuple = 8, 16

var errCut = errors.New("the file is cut short")

// An object is a float64, a string, a tuple, a dict, or nil for one of no interest.
type (
	object any
	tuple  []object
	dict   []item
	item   struct{ key, value object }
	null   struct{} // ends a dict
)

// An unmarshaler keeps its first error, and reads zeros from then on.
type unmarshaler struct {
	r        io.Reader
	offset   int64
	err      error
	refs     []object
	interned []object
	scratch  [8]byte
}

func (u *unmarshaler) fail(format string, args ...any) {
	if u.err == nil {
		u.err = fmt.Errorf("offset %d: %w", u.offset, fmt.Errorf(format, args...))
	}
}

func (u *unmarshaler) fill(p []byte) []byte {
	if clear(p); u.err != nil {
		return p
	}
	n, err := io.ReadFull(u.r, p)
	if u.offset += int64(n); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	if err != nil {
		u.fail("%w", err)
	}
	return p
}

func (u *unmarshaler) byte() byte { return u.fill(u.scratch[:1])[0] }
func (u *unmarshaler) int32() int {
	return int(int32(binary.LittleEndian.Uint32(u.fill(u.scratch[:4]))))
}
func (u *unmarshaler) uint64() uint64 { return binary.LittleEndian.Uint64(u.fill(u.scratch[:8])) }

// eachItem streams the outermost dict.
func (u *unmarshaler) eachItem(visit func(item)) {
	kind := u.byte()
	if kind&^flagRef != typeDict {
		u.fail("the file does not start as a profile of Python's does")
	}
	if kind&flagRef != 0 {
		u.refs = append(u.refs, nil)
	}
	u.items(1, visit)
}

func (u *unmarshaler) items(depth int, visit func(item)) {
	for u.err == nil {
		key := u.object(depth)
		if _, ends := key.(null); ends {
			return
		}
		if value := u.object(depth); u.err == nil {
			visit(item{key, value})
		}
	}
}

func (u *unmarshaler) object(depth int) object {
	kind := u.byte()
	if depth > maxDepth {
		u.fail("the objects are nested deeper than a profile's")
		return nil
	}
	if kind&flagRef == 0 {
		return u.content(kind, depth)
	}
	ref := len(u.refs) // a container is numbered before its items
	u.refs = append(u.refs, nil)
	value := u.content(kind&^flagRef, depth)
	u.refs[ref] = value
	return value
}

func (u *unmarshaler) content(kind byte, depth int) object {
	switch kind {
	case typeNull:
		return null{}
	case typeNone, typeFalse, typeTrue:
		return nil
	case typeInt:
		return float64(u.int32())
	case typeInt64:
		return float64(int64(u.uint64()))
	case typeLong:
		return u.long()
	case typeFloat:
		return math.Float64frombits(u.uint64())
	case typeFloatText:
		value, err := formats.ParseFloat(u.text(int(u.byte())))
		if err != nil {
			u.fail("%w", err)
		}
		return value
	case typeBytes, typeUnicode, typeASCII, typeASCIIInterned:
		return u.text(u.int32())
	case typeShortASCII, typeShortASCIIInterned:
		return u.text(int(u.byte()))
	case typeInterned:
		u.interned = append(u.interned, u.text(u.int32()))
		return u.interned[len(u.interned)-1]
	case typeRef:
		return u.earlier(u.refs)
	case typeStringRef:
		return u.earlier(u.interned)
	case typeTuple, typeList:
		return u.tuple(u.int32(), depth)
	case typeSmallTuple:
		return u.tuple(int(u.byte()), depth)
	case typeDict:
		var d dict
		u.items(depth+1, func(i item) { d = append(d, i) })
		return d
	}
	u.fail("a profile has no objects of the type %q", kind)
	return nil
}

// long reads digits of 15 bits, the lowest first. Their count has the number's sign.
func (u *unmarshaler) long() (value float64) {
	const maxDigits = 8
	count := u.int32()
	if count < -maxDigits || count > maxDigits {
		u.fail("a number is too large to be a count")
		return 0
	}
	for digit := range max(count, -count) {
		value += math.Ldexp(float64(binary.LittleEndian.Uint16(u.fill(u.scratch[:2]))), 15*digit)
	}
	return math.Copysign(value, float64(count))
}

func (u *unmarshaler) text(size int) string {
	const longest = 1 << 20
	if size < 0 || size > longest {
		u.fail("%d bytes are not the length of a name", size)
		return ""
	}
	return strings.ToValidUTF8(string(u.fill(make([]byte, size))), "\ufffd")
}

func (u *unmarshaler) earlier(objects []object) object {
	i := u.int32()
	if i < 0 || i >= len(objects) {
		u.fail("there is no earlier object %d to refer to", i)
		return nil
	}
	return objects[i]
}

func (u *unmarshaler) tuple(size, depth int) tuple {
	if size < 0 || size > maxTuple {
		u.fail("a profile has no tuples of %d items", size)
		return nil
	}
	items := make(tuple, size)
	for i := 0; i < size && u.err == nil; i++ {
		items[i] = u.object(depth + 1)
	}
	return items
}
