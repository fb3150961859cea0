package tau

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// splitRow cuts a row's line into its quoted name, its numbers, and its groups
// with the line's ending. Nothing in a name is escaped, so it works from the right.
func splitRow(line []byte) (before, numbers, after []byte, ok bool) {
	end := len(bytes.TrimRight(line, " \t\r\n"))
	if bytes.HasSuffix(line[:end], []byte(`"`)) {
		end = bytes.LastIndex(line[:end-1], []byte(`GROUP="`))
	}
	if end < 0 {
		return nil, nil, nil, false
	}
	end = len(bytes.TrimRight(line[:end], " \t"))
	start := bytes.LastIndexByte(line[:end], '"') + 1
	before = line[:start]
	name := bytes.TrimLeft(before, " \t")
	return before, line[start:end], line[end:], len(name) >= 2 && name[0] == '"'
}

func betweenQuotes(text string) string {
	first, last := strings.IndexByte(text, '"'), strings.LastIndexByte(text, '"')
	if first == last {
		return ""
	}
	return text[first+1 : last]
}

// readNumbers fills values from the blank-separated numbers at the start of
// text, and returns the length of those or -1. Nearly all are short decimals,
// which it converts exactly as it scans them.
func readNumbers(text []byte, values []float64) int {
	i := 0
	for n := range values {
		for i < len(text) && (text[i] == ' ' || text[i] == '\t') {
			i++
		}
		start, digits := i, uint64(0)
		for ; i < len(text) && text[i]-'0' <= 9; i++ {
			digits = digits*10 + uint64(text[i]-'0')
		}
		decimals := 0
		if i > start && i < len(text) && text[i] == '.' {
			for i++; i < len(text) && text[i]-'0' <= 9; i++ {
				digits = digits*10 + uint64(text[i]-'0')
				decimals++
			}
		}
		if i > start && i-start < len(powersOfTen) && digits < 1<<53 && (i == len(text) || text[i] <= ' ') {
			values[n] = float64(int64(digits))
			if decimals > 0 {
				values[n] /= powersOfTen[decimals]
			}
			continue
		}
		for i < len(text) && text[i] > ' ' {
			i++
		}
		value, err := strconv.ParseFloat(string(text[start:i]), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return -1
		}
		values[n] = value
	}
	return i
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
