package tau

import (
	"encoding/binary"
	"math/bits"

	"github.com/stint/stint/internal/formats"
)

// readNumbers fills values from the blank-separated numbers at the start of
// text, and returns the length of those, or -1. Most of a load is spent here.
func readNumbers(text []byte, values []float64) int {
	at := 0
	for i := range values {
		if word := text[at:]; len(word) >= 10 && word[0] == ' ' { // the usual case: a short whole number
			if value, n := eightDigits(word[1:]); n > 0 && word[1+n] == ' ' {
				values[i], at = float64(value), at+1+n
				continue
			}
		}
		if values[i], at = readNumber(text, at); at < 0 {
			return -1
		}
	}
	return at
}

// readNumber is exact: where digits and a power of ten are both floats, their
// quotient is rounded once. The rest is left to the library.
func readNumber(text []byte, start int) (value float64, end int) {
	for start < len(text) && (text[start] == ' ' || text[start] == '\t') {
		start++
	}
	digits, end := appendDigits(0, text, start)
	decimals := 0
	if point := end; point > start && point < len(text) && text[point] == '.' {
		digits, end = appendDigits(digits, text, point+1)
		decimals = end - point - 1
	}
	if end > start && end-start < len(powersOfTen) && digits < 1<<53 && (end == len(text) || text[end] <= ' ') {
		return float64(int64(digits)) / float64(powersOfTen[decimals]), end
	}
	for end < len(text) && text[end] > ' ' {
		end++
	}
	value, err := formats.ParsePrinted(string(text[start:end]))
	if err != nil {
		return 0, -1
	}
	return value, end
}

// powersOfTen is as long as a number that cannot overflow.
var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

func appendDigits(digits uint64, text []byte, at int) (all uint64, end int) {
	for len(text)-at >= 8 {
		value, n := eightDigits(text[at:])
		digits, at = digits*uint64(powersOfTen[n])+uint64(value), at+n
		if n < 8 {
			return digits, at
		}
	}
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		digits = digits*10 + uint64(text[at]-'0')
	}
	return digits, at
}

// eightDigits converts the digits with which 8 bytes begin, all at once: a loop
// would mispredict its end on nearly every number.
func eightDigits(text []byte) (value uint32, n int) {
	const each = 0x0101010101010101
	w := binary.LittleEndian.Uint64(text) ^ '0'*each
	n = bits.TrailingZeros64((w|(w+6*each))&(0xf0*each)) >> 3 // the first byte above 9
	w <<= uint(64 - 8*n)
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff    // pairs
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff // fours
	return uint32(w * (10000<<32 + 1) >> 32), n
}
