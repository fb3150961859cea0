package chrome

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stint/stint/internal/formats"
)

// maxValue bounds one event, or one string outside the events, which the decoder must hold whole.
const maxValue = 64 << 20

// An event has the fields that a profile needs, as they are written but without
// quotes. One that the event lacks is empty. The next event overwrites them.
type event struct {
	phase, name, category, pid, tid, start, duration []byte
	args                                             []byte // in JSON
}

// A header is what a trace says beside its events.
type header struct {
	rank *int
	host string
}

type parser struct {
	*jsontext.Decoder
	handle func(*event) error
	event  event
	key    []byte
	header header
}

// parse streams the events of a trace to handle.
func parse(r io.Reader, handle func(*event) error) (header, error) {
	p := &parser{handle: handle}
	p.Decoder = jsontext.NewDecoder(&boundedReader{r: r, parser: p}, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err := p.document()
	if syntax := new(jsontext.SyntacticError); errors.As(err, &syntax) {
		return p.header, fmt.Errorf("offset %d: %w", syntax.ByteOffset, syntax.Err)
	} else if err != nil {
		return p.header, fmt.Errorf("offset %d: %w", p.InputOffset(), err)
	}
	return p.header, nil
}

// A boundedReader fails when the decoder has had to keep too much of it.
type boundedReader struct {
	r      io.Reader
	parser *parser
	read   int64
}

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.read-b.parser.InputOffset() > maxValue {
		return 0, fmt.Errorf("a value is %w of %d MiB", formats.ErrOverLimit, maxValue>>20)
	}
	n, err := b.r.Read(p)
	b.read += int64(n)
	return n, err
}

func (p *parser) document() error {
	token, err := p.ReadToken()
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the file is empty")
	case err != nil:
		return err
	case token.Kind() == '[':
		if err = p.events(); err != nil && p.endsBetweenEvents(err) {
			return nil
		}
	case token.Kind() == '{':
		err = p.members()
	default:
		return errors.New("a trace is an array or an object")
	}
	if err == nil {
		if _, err = p.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		}
		return errors.New("more follows the end of the trace")
	}
	return err
}

// endsBetweenEvents allows for writers that put a comma after each event, and may never close the array.
func (p *parser) endsBetweenEvents(err error) bool {
	rest := string(bytes.Join(bytes.Fields(p.UnreadBuffer()), nil))
	return p.StackDepth() == 1 && (rest == ",]" || errors.Is(err, io.ErrUnexpectedEOF) && (rest == "" || rest == ","))
}

func (p *parser) members() error {
	for p.PeekKind() != '}' {
		if err := p.text(&p.key); err != nil {
			return err
		}
		if err := p.member(string(p.key)); err != nil {
			return err
		}
	}
	_, err := p.ReadToken()
	return err
}

func (p *parser) member(key string) error {
	switch key {
	case "traceEvents":
		if token, err := p.ReadToken(); err != nil {
			return err
		} else if token.Kind() != '[' {
			return errors.New("traceEvents is not an array")
		}
		return p.events()
	case "distributedInfo": // PyTorch's, like the next
		value, err := p.ReadValue()
		var info struct{ Rank *int }
		if json.Unmarshal(value, &info) == nil && info.Rank != nil && *info.Rank >= 0 {
			p.header.rank = info.Rank
		}
		return err
	case "host_name":
		err := p.text(&p.key)
		p.header.host = string(p.key)
		return err
	}
	return p.SkipValue()
}

// events reads the rest of an array.
func (p *parser) events() error {
	for {
		token, err := p.ReadToken()
		switch {
		case err != nil:
			return err
		case token.Kind() == ']':
			return nil
		case token.Kind() == 'n':
			continue
		case token.Kind() != '{':
			return errors.New("an event is not an object")
		}
		if err := p.fields(); err != nil {
			return err
		}
		if err := p.handle(&p.event); err != nil {
			return err
		}
	}
}

func (p *parser) fields() (err error) {
	e := &p.event
	*e = event{e.phase[:0], e.name[:0], e.category[:0], e.pid[:0], e.tid[:0], e.start[:0], e.duration[:0], e.args[:0]}
	for err == nil && p.PeekKind() != '}' {
		if err = p.text(&p.key); err != nil {
			break
		}
		if field := e.field(p.key); field != nil {
			err = p.text(field)
		} else {
			_, err = p.ReadValue()
		}
	}
	if err == nil {
		_, err = p.ReadToken()
	}
	return err
}

func (e *event) field(key []byte) *[]byte {
	switch string(key) {
	case "ph":
		return &e.phase
	case "name":
		return &e.name
	case "cat":
		return &e.category
	case "pid":
		return &e.pid
	case "tid":
		return &e.tid
	case "ts":
		return &e.start
	case "dur":
		return &e.duration
	case "args":
		return &e.args
	}
	return nil
}

// text reads a string without its quotes, null as nothing, and any other value as it is written.
func (p *parser) text(into *[]byte) error {
	value, err := p.ReadValue()
	switch *into = (*into)[:0]; {
	case err != nil:
		return err
	case value[0] == 'n':
	case value[0] != '"':
		*into = append(*into, value...)
	case !slices.Contains(value, '\\'):
		*into = append(*into, value[1:len(value)-1]...)
	default:
		*into, _ = jsontext.AppendUnquote(*into, value) // it replaces what is not UTF-8
	}
	return nil
}
