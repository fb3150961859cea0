package formats

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

// MaxXMLDepth bounds the nesting of elements. Call trees are nested as deep as
// the program's stacks.
const MaxXMLDepth = 10_000

// XML streams the elements of a file, and words errors with the file and line.
// It fetches nothing and expands no entities but the predefined ones. If the
// file ends early, the error wraps [io.ErrUnexpectedEOF].
type XML struct {
	file    *File
	source  *boundedTokens
	decoder *xml.Decoder
	skipped int // lines above the document
}

// ReadXML calls read with the file's XML, which starts at the first line that
// starts with a tag, so that a job's output may stand above it.
func (f *File) ReadXML(read func(*XML) error) error { return f.ReadXMLThrough(transform.Nop, read) }

// ReadXMLThrough is ReadXML for a tool whose text is XML only once it is fixed.
func (f *File) ReadXMLThrough(fix transform.Transformer, read func(*XML) error) error {
	r, err := f.OpenText()
	if err != nil {
		return err
	}
	defer r.Close()
	return read(newXML(f, transform.NewReader(r, fix)))
}

// XMLRoot returns the name of the first element in the file's head, or "".
func (f *File) XMLRoot() string {
	root, _ := newXML(f, bytes.NewReader(f.Head())).Next()
	return root.Name.Local
}

func newXML(f *File, r io.Reader) *XML {
	bounded := &limitedReader{r, MaxLine, math.MaxInt64}
	buffered := bufio.NewReader(bounded)
	x := &XML{file: f, skipped: skipToTag(buffered), source: &boundedTokens{raw: xml.NewDecoder(buffered), text: bounded}}
	x.source.raw.CharsetReader = decodeCharset
	x.decoder = xml.NewTokenDecoder(x.source)
	return x
}

// skipToTag returns the number of lines that it skipped.
func skipToTag(r *bufio.Reader) (lines int) {
	for blank := true; ; {
		next, err := r.Peek(2)
		if err != nil {
			return lines
		}
		switch letter := next[1] | 0x20; {
		case blank && next[0] == '<' && (next[1] == '?' || next[1] == '!' || 'a' <= letter && letter <= 'z'):
			return lines
		case next[0] == '\n':
			lines, blank = lines+1, true
		case next[0] > ' ':
			blank = false
			rest, _ := r.Peek(r.Buffered()) // which cannot fail
			if end := bytes.IndexByte(rest, '\n'); end > 0 {
				_, _ = r.Discard(end - 1)
			}
		}
		_, _ = r.Discard(1) // just peeked
	}
}

func decodeCharset(label string, r io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToUpper(label), "UTF-16") {
		return r, nil // OpenText has decoded it, by its byte-order mark
	}
	charset, err := htmlindex.Get(label)
	if err != nil {
		return nil, err
	}
	return charset.NewDecoder().Reader(r), nil
}

// boundedTokens lies under the decoder, so that the bounds hold within Decode too.
type boundedTokens struct {
	raw   *xml.Decoder
	text  *limitedReader // raw holds a whole tag or text
	depth int
}

func (b *boundedTokens) Token() (xml.Token, error) {
	b.text.left = b.text.limit
	token, err := b.raw.RawToken()
	switch token.(type) {
	case xml.StartElement:
		if b.depth++; b.depth > MaxXMLDepth {
			return nil, fmt.Errorf("elements are nested over the limit of %d deep", MaxXMLDepth)
		}
	case xml.EndElement:
		b.depth--
	}
	return token, err
}

// AllowUnquoted accepts attribute values without quotes, and a stray & as text.
func (x *XML) AllowUnquoted() { x.source.raw.Strict = false }

// Token returns the next token, or a bare io.EOF after the last element.
func (x *XML) Token() (xml.Token, error) {
	token, err := x.decoder.Token()
	if err == io.EOF { //nolint:errorlint // only the decoder's own EOF is a clean end
		return nil, err
	}
	return token, x.locate(err)
}

// Next returns the next start tag at any depth, or a bare io.EOF.
func (x *XML) Next() (xml.StartElement, error) {
	for {
		token, err := x.Token()
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start, err
		}
	}
}

// Root returns the first start tag, which must have this name.
func (x *XML) Root(name string) (xml.StartElement, error) {
	root, err := x.Next()
	switch {
	case err == io.EOF: //nolint:errorlint // as in Token
		return root, x.Errorf("there is no <%s> element", name)
	case err == nil && root.Name.Local != name:
		return root, x.Errorf("the root element is <%.40s>, not <%s>", root.Name.Local, name)
	}
	return root, err
}

// Children calls visit with each child of the element that was just opened, and
// reads its end tag. Whatever visit leaves unread of a child is skipped.
func (x *XML) Children(visit func(xml.StartElement) error) error {
	for depth := x.source.depth; x.source.depth >= depth; {
		token, err := x.Token()
		if start, ok := token.(xml.StartElement); ok && x.source.depth == depth+1 {
			err = visit(start)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Text reads the rest of the element that was just opened, and returns its own
// text without the space around it.
func (x *XML) Text() (string, error) {
	var text []byte
	for depth := x.source.depth; x.source.depth >= depth; {
		token, err := x.Token()
		if err != nil {
			return "", err
		}
		if data, ok := token.(xml.CharData); ok && x.source.depth == depth {
			text = append(text, data...)
		}
	}
	return string(bytes.TrimSpace(text)), nil
}

// Decode unmarshals the element that was just opened, as encoding/xml does.
func (x *XML) Decode(into any, start xml.StartElement) error {
	return x.locate(x.decoder.DecodeElement(into, &start))
}

// Attr returns the value of an attribute, or "".
func Attr(start xml.StartElement, name string) string {
	for _, attr := range start.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

// Float parses an attribute's value or an element's text as a finite number.
func (x *XML) Float(field string) (float64, error) {
	value, err := ParseFloat(strings.TrimSpace(field))
	return value, x.locate(err)
}

// Errorf returns an error that names the file and the line.
func (x *XML) Errorf(format string, args ...any) error {
	line, _ := x.source.raw.InputPos()
	return fmt.Errorf("%s:%d: %w", x.file.Path, x.skipped+line, fmt.Errorf(format, args...))
}

func (x *XML) locate(err error) error {
	if err == nil {
		return nil
	}
	var syntax *xml.SyntaxError
	switch {
	case !errors.As(err, &syntax):
		return x.Errorf("%w", err)
	case strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return x.Errorf("the file is cut short: %w", io.ErrUnexpectedEOF)
	}
	return x.Errorf("bad XML: %s", syntax.Msg)
}
