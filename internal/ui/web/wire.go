package web

import (
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/ui/terminal"
)

// These limits keep every answer under 2 MB.
const (
	maxRows     = 2000
	maxBins     = 1200
	usualBins   = 256
	longestName = 240 // bytes
	longestText = 2000
)

var absent = math.NaN()

// An exact is a value with all its digits, or null if it is absent.
type exact float64

func (v exact) MarshalJSON() ([]byte, error) { return appendNumber(nil, float64(v), -1), nil }

// A series is values to draw, which need fewer digits.
type series []float64

func (s series) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for i, value := range s {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendNumber(text, value, 6)
	}
	return append(text, ']'), nil
}

func appendNumber(text []byte, value float64, digits int) []byte {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return append(text, "null"...)
	}
	return strconv.AppendFloat(text, value, 'g', digits, 64)
}

// label is a name as the page knows it. Long ones lose their middle, and stay apart by a checksum.
func label(name string) string {
	if name = terminal.Line(name); len(name) <= longestName {
		return name
	}
	const tail = longestName / 4
	head := name[:longestName-tail]
	return strings.ToValidUTF8(fmt.Sprintf("%s…%s #%08x", head, name[len(name)-tail:], crc32.ChecksumIEEE([]byte(name))), "")
}

func clip(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

// first returns at most some items, and how many more there are.
func first[T any](items []T, limit int) (kept []T, omitted int) {
	kept = append([]T{}, items[:min(len(items), limit)]...) // never nil, which is null in JSON
	return kept, len(items) - len(kept)
}
