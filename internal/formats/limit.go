package formats

import (
	"errors"
	"fmt"
	"io"
)

// ErrOverLimit is in the errors of [Limit]. It is no damage, so nothing should be salvaged.
var ErrOverLimit = errors.New("over the limit")

// Limit returns a reader that fails, where io.LimitReader would just end, if r
// has more than limit bytes.
func Limit(r io.Reader, limit int64) io.Reader { return &limitedReader{r, limit, limit} }

type limitedReader struct {
	r           io.Reader
	limit, left int64
}

func (l *limitedReader) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return 0, fmt.Errorf("the content is %w of %d MiB", ErrOverLimit, l.limit>>20)
	}
	return n, err
}

// LimitHeld is Limit for a caller that keeps all that it reads. Content that proves large
// is first measured in a pass of its own, so that refusing it takes little memory.
func LimitHeld(r io.Reader, limit int64, openAgain func() (io.ReadCloser, error)) io.Reader {
	return &heldReader{r: Limit(r, limit), limit: limit, openAgain: openAgain}
}

// Held is [LimitHeld] for a reader of the whole file.
func (f *File) Held(r io.Reader) io.Reader { return LimitHeld(r, MaxInMemory, f.Open) }

type heldReader struct {
	r           io.Reader
	limit, read int64
	openAgain   func() (io.ReadCloser, error)
	refusal     error
}

func (h *heldReader) Read(p []byte) (int, error) {
	const large = 32 << 20
	if h.read > large && h.openAgain != nil {
		h.refusal, h.openAgain = h.measure(), nil
	}
	if h.refusal != nil {
		return 0, h.refusal
	}
	n, err := h.r.Read(p)
	h.read += int64(n)
	return n, err
}

// measure leaves damage to the pass that can keep what precedes it.
func (h *heldReader) measure() error {
	again, err := h.openAgain()
	if err != nil {
		return err
	}
	defer again.Close()
	if _, err := io.Copy(io.Discard, Limit(again, h.limit)); errors.Is(err, ErrOverLimit) {
		return err
	}
	return nil
}
