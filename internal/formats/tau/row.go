package tau

import (
	"bytes"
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

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
