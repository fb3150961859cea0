package ipm

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/stint/stint/internal/formats"
)

// tags streams the tags of a log. IPM pastes command lines, labels and the
// environment into it unescaped, so an XML parser would reject real logs. Here,
// the text of an element that holds only text runs to that element's end tag.
type tags struct {
	file    *formats.File
	scanner *bufio.Scanner
	line    int
	latin1  bool
	open    []string
	err     error // the first; nothing is read after it

	// The current tag. Its slices last until the next one.
	name, attributes, text []byte
	closed                 bool // its text and end tag have been read too
}

var errCut = errors.New("the file is cut short")

func newTags(file *formats.File, r io.Reader) *tags {
	t := &tags{file: file, scanner: formats.NewScanner(r), line: 1}
	t.scanner.Split(t.split)
	return t
}

func holdsText(name []byte) bool {
	switch string(name) {
	case "hent", "func", "counter", "job", "host", "cmdline", "env", "exec", "exec_bin", "ptr":
		return true
	}
	return false
}

// split passes over text, and takes a tag.
func (t *tags) split(data []byte, _ bool) (advance int, token []byte, err error) {
	if advance = bytes.IndexByte(data, '<'); advance < 0 {
		advance = len(data)
	} else if size := t.take(data[advance:]); size > 0 {
		token, advance = data[advance:advance+size], advance+size
	}
	t.line += bytes.Count(data[:advance], []byte("\n"))
	return advance, token, nil
}

// take makes the tag at the start of data the current one, and returns its size:
// 0 if data does not hold all of it.
func (t *tags) take(data []byte) int {
	end := tagEnd(data)
	if end < 0 {
		return 0
	}
	inside, closed := bytes.CutSuffix(data[1:end], []byte("/"))
	nameEnd := 0
	for nameEnd < len(inside) && inside[nameEnd] > ' ' {
		nameEnd++
	}
	t.name, t.attributes, t.text, t.closed = inside[:nameEnd], inside[nameEnd:], nil, closed
	if closed || !holdsText(t.name) {
		return end + 1
	}
	var space [16]byte
	endTag := append(append(append(space[:0], "</"...), t.name...), '>')
	text, _, found := bytes.Cut(data[end+1:], endTag)
	if !found {
		return 0
	}
	t.text, t.closed = bytes.TrimSpace(text), true
	return end + 1 + len(text) + len(endTag)
}

// tagEnd finds the first > outside quotes. These end with their line, in case a label holds one.
func tagEnd(data []byte) int {
	quoted := false
	for i, c := range data {
		switch {
		case c == '"':
			quoted = !quoted
		case c == '\n' && quoted:
			return bytes.LastIndexByte(data[:i], '>')
		case c == '>' && !quoted:
			return i
		}
	}
	return -1
}

// seek moves to the next start tag with this name, over whatever else a job printed.
func (t *tags) seek(name string) bool {
	for t.err == nil && t.scanner.Scan() {
		if string(t.name) == "?xml" {
			t.latin1 = strings.EqualFold(string(t.attribute("encoding")), "iso-8859-1")
		} else if string(t.name) == name {
			return true
		}
	}
	return false
}

// children yields the name of each child of the current element, and reads to
// that element's end. Whatever the loop's body leaves of a child is skipped.
func (t *tags) children() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if t.closed || t.err != nil {
			return
		}
		if len(t.open) == maxDepth {
			t.fail(fmt.Errorf("elements are nested over the limit of %d deep", maxDepth))
		}
		t.open = append(t.open, string(t.name))
		for t.nextChild() && yield(t.name) {
			for range t.children() { //nolint:revive // reading them is the point
			}
		}
		t.open, t.closed = t.open[:len(t.open)-1], true
	}
}

// maxDepth leaves room for regions nested 100 deep; IPM's own limit is far lower.
const maxDepth = 256

func (t *tags) nextChild() bool {
	for t.err == nil && t.scanner.Scan() {
		parent := t.open[len(t.open)-1]
		switch name, isEnd := bytes.CutPrefix(t.name, []byte("/")); {
		case isEnd && string(name) != parent:
			t.fail(fmt.Errorf("<%.40s> is closed by </%.40s>", parent, name))
		case isEnd:
			return false
		case !bytes.HasPrefix(name, []byte("!")):
			return true
		}
	}
	if err := t.scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		t.fail(fmt.Errorf("an element is over the limit of %d MiB", formats.MaxLine>>20))
	} else if err != nil {
		t.fail(err)
	}
	t.fail(errCut)
	return false
}

func (t *tags) fail(err error) {
	if t.err == nil {
		t.err = fmt.Errorf("%s:%d: %w", t.file.Path, t.line, err)
	}
}

// attribute returns nil if the current tag has no such attribute.
func (t *tags) attribute(name string) []byte {
	for rest := t.attributes; ; {
		at := bytes.Index(rest, []byte(name))
		if at < 1 || at+len(name)+2 > len(rest) {
			return nil
		}
		before, after := rest[at-1], rest[at+len(name):]
		if before <= ' ' && after[0] == '=' && (after[1] == '"' || after[1] == '\'') {
			value, _, _ := bytes.Cut(after[2:], after[1:2])
			return value
		}
		rest = rest[at+len(name)-1:]
	}
}

func (t *tags) number(field []byte) float64 {
	value, err := formats.ParsePrinted(string(field))
	if err != nil {
		t.fail(fmt.Errorf("in <%s>: %w", t.name, err))
	}
	return value
}

func (t *tags) optional(name string) optional {
	if field := t.attribute(name); field != nil {
		return optional{t.number(field), true}
	}
	return optional{}
}

// entities are what a tool that rewrites a log puts in.
var entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "&quot;", `"`, "&apos;", "'")

func (t *tags) decode(field []byte) string {
	if t.latin1 {
		field, _ = charmap.ISO8859_1.NewDecoder().Bytes(field) // every byte is a character
	}
	return entities.Replace(string(field))
}
