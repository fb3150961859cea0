package callgrind

import (
	"bytes"
	"strconv"
)

func nextField(text []byte) (field, rest []byte) {
	end := 0
	for end < len(text) && text[end] != ' ' && text[end] != '\t' {
		end++
	}
	next := end
	for next < len(text) && (text[next] == ' ' || text[next] == '\t') {
		next++
	}
	return text[:end], text[next:]
}

// parseNumber takes decimal digits, or hexadecimal ones after 0x.
func parseNumber(field []byte) (number uint64, ok bool) {
	const safeDigits = 19
	if digits, hex := bytes.CutPrefix(field, []byte("0x")); hex {
		number, err := strconv.ParseUint(string(digits), 16, 64)
		return number, err == nil
	}
	for _, c := range field {
		if c < '0' || c > '9' {
			return 0, false
		}
		number = 10*number + uint64(c-'0')
	}
	return number, 0 < len(field) && len(field) <= safeDigits
}

// moved returns the position that a field gives, which may be relative to the last.
func moved(last int, field []byte) (position int, ok bool) {
	if len(field) == 0 || string(field) == "*" {
		return last, len(field) > 0
	}
	number, ok := parseNumber(bytes.TrimLeft(field, "+-"))
	switch field[0] {
	case '+':
		return last + int(number), ok
	case '-':
		return last - int(number), ok
	}
	return int(number), ok
}
