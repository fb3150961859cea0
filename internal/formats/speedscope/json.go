package speedscope

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/stint/stint/internal/formats"
)

// A stream walks JSON, and holds one small value at a time.
type stream struct {
	*json.Decoder
	source *allowance
}

// An allowance bounds what the decoder may read for one value.
type allowance struct {
	r    io.Reader
	left int
}

func (a *allowance) Read(p []byte) (int, error) {
	if a.left < 0 {
		return 0, fmt.Errorf("one value is %w of %d MiB", formats.ErrOverLimit, formats.MaxLine>>20)
	}
	n, err := io.ReadFull(a.r, p[:min(len(p), a.left+1)]) // the decoder searches anew after each read
	if a.left -= n; n > 0 && errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}

func newStream(r io.Reader) stream {
	source := &allowance{r, formats.MaxLine}
	return stream{json.NewDecoder(source), source}
}

func explain(err error) error {
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut short")
	case errors.As(err, &mismatch):
		return fmt.Errorf("speedscope's format has no %.40s in this place", mismatch.Value)
	}
	return err
}

func (s stream) value(into any) error {
	s.source.left = formats.MaxLine
	return explain(s.Decode(into))
}

func (s stream) skip() error { return s.value(new(json.RawMessage)) }

func (s stream) token() (json.Token, error) {
	s.source.left = formats.MaxLine
	token, err := s.Token()
	return token, explain(err)
}

// each calls read for each item of what starts with this bracket. Null has no items.
func (s stream) each(bracket json.Delim, read func() error) error {
	token, err := s.token()
	if err != nil || token == nil {
		return err
	} else if token != bracket {
		return fmt.Errorf("%q should stand here", bracket.String())
	}
	for s.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = s.token()
	return err
}

func (s stream) array(read func() error) error { return s.each('[', read) }

func (s stream) object(read func(key string) error) error {
	return s.each('{', func() error {
		token, err := s.token()
		if err != nil {
			return err
		}
		key, _ := token.(string) // the decoder allows nothing else
		return read(key)
	})
}
