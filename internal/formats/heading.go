package formats

import (
	"bytes"
	"io"
	"os"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// HasHeading reports whether a match of heading starts a line of text. It is the
// Sniff of a report that may follow a job's output. A line that a README quotes,
// indented or fenced, does not count. For speed, heading should start with a literal.
func HasHeading(text []byte, heading *lazyregexp.Regexp) bool {
	const maxMatches, quotingIndent = 16, 4
	for _, match := range heading.FindAllIndex(text, maxMatches) {
		above := text[:match[0]]
		indent := above[bytes.LastIndexByte(above, '\n')+1:]
		if len(indent) < quotingIndent && len(bytes.Trim(indent, " ")) == 0 && bytes.Count(above, []byte("```"))%2 == 0 {
			return true
		}
	}
	return false
}

// Tail returns the last HeadSize bytes, as stored, of a file that is longer than
// that: some tools print their report when the program's own output has ended.
func (f *File) Tail() []byte {
	if len(f.Head()) < HeadSize {
		return nil
	}
	if f.content != nil {
		return f.content[max(0, len(f.content)-HeadSize):]
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if _, err := file.Seek(-HeadSize, io.SeekEnd); err != nil {
		return nil
	}
	tail, _ := io.ReadAll(io.LimitReader(file, HeadSize))
	return tail
}
