package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// MaxLine bounds one line. TAU's metadata and deep stacks reach a few hundred kilobytes.
const MaxLine = 64 << 20

const firstBuffer = 64 << 10

// NewScanner returns a scanner of tokens up to MaxLine.
func NewScanner(r io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(filling{r})
	scanner.Buffer(make([]byte, firstBuffer), MaxLine)
	return scanner
}

// filling reads all that is asked for. A scanner searches its token anew after
// each read, so short reads would take quadratic time on a long one.
type filling struct{ io.Reader }

func (f filling) Read(p []byte) (filled int, err error) {
	for filled < len(p) && err == nil {
		var n int
		n, err = f.Reader.Read(p[filled:])
		filled += n
	}
	return filled, err
}

// Lines streams a text file, and words errors with the file and line.
type Lines struct {
	file    *File
	scanner *bufio.Scanner
	number  int
	again   bool
	cut     bool
	ending  byte // of every line; 0 until the first is seen
	report  bool
}

// ReadLines calls read with the file's lines. A failure to read the file
// outranks whatever read made of the missing text.
func (f *File) ReadLines(read func(*Lines) error) error {
	r, err := f.OpenText()
	if err != nil {
		return err
	}
	defer r.Close()
	lines := &Lines{file: f, scanner: NewScanner(r)}
	lines.scanner.Split(lines.split)
	err = read(lines)
	switch failure := lines.scanner.Err(); {
	case errors.Is(failure, bufio.ErrTooLong):
		lines.number++
		return lines.Errorf("the line is over the limit of %d MiB", MaxLine>>20)
	case failure != nil:
		return lines.Errorf("%w", failure)
	}
	return err
}

// ReadReport is ReadLines for text that a tool lays out for people. It travels
// through terminals and mail, so colour codes are dropped and no-break spaces are spaces.
func (f *File) ReadReport(read func(*Lines) error) error {
	return f.ReadLines(func(lines *Lines) error {
		lines.report = true
		return read(lines)
	})
}

var colourCode = lazyregexp.New("\x1b\\[[0-9;]*m")

// split ends lines at CR where the start of the file has that and no LF.
func (l *Lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if l.ending == 0 {
		switch {
		case bytes.IndexByte(data, '\n') >= 0:
			l.ending = '\n'
		case !atEOF && len(data) < firstBuffer:
			return 0, nil, nil
		case endsLinesWithCR(data):
			l.ending = '\r'
		default:
			l.ending = '\n'
		}
	}
	end := bytes.IndexByte(data, '\n')
	if l.ending == '\r' { // LF still counts, as the CRs may be those of a progress bar
		end = bytes.IndexAny(data, "\r\n")
	}
	switch {
	case end >= 0:
		advance, line, l.cut = end+1, data[:end], false
	case atEOF && len(data) > 0:
		advance, line, l.cut = len(data), data, true
	default:
		return 0, nil, nil
	}
	line = bytes.TrimSuffix(line, []byte("\r"))
	if l.report && (bytes.IndexByte(line, '\x1b') >= 0 || bytes.Contains(line, noBreakSpace)) {
		line = bytes.ReplaceAll(colourCode.ReplaceAll(line, nil), noBreakSpace, []byte(" "))
	}
	if line == nil { // which would tell the scanner to skip it
		line = data[:0]
	}
	return advance, line, nil
}

var noBreakSpace = []byte("\u00a0")

// Next moves to the next line, and reports whether there is one.
func (l *Lines) Next() bool {
	if l.again {
		l.again = false
		return true
	}
	if !l.scanner.Scan() {
		return false
	}
	l.number++
	return true
}

// Unread makes Next stay on this line once.
func (l *Lines) Unread() { l.again = true }

// Text returns the line without its ending.
func (l *Lines) Text() string { return l.scanner.Text() }

// Bytes is Text without a copy. Next overwrites it.
func (l *Lines) Bytes() []byte { return l.scanner.Bytes() }

// Number returns the line's number, from 1.
func (l *Lines) Number() int { return l.number }

// Cut reports whether the file ends in this line without a newline, so that
// its last field may be cut short.
func (l *Lines) Cut() bool { return l.cut }

// Errorf returns an error that names the file and the line.
func (l *Lines) Errorf(format string, args ...any) error {
	number := l.number
	if original := l.file.lineNumbers; 0 < number && number <= len(original) {
		number = original[number-1]
	}
	return fmt.Errorf("%s:%d: %w", l.file.Path, number, fmt.Errorf(format, args...))
}

// Float parses a field of the line as a finite number.
func (l *Lines) Float(field string) (float64, error) {
	value, err := ParseFloat(field)
	if err != nil {
		return 0, l.Errorf("%w", err)
	}
	return value, nil
}

// ParseFloat parses a finite number.
func ParseFloat(field string) (float64, error) {
	value, err := strconv.ParseFloat(field, 64)
	switch {
	case err != nil && decimalComma.MatchString(field):
		return 0, fmt.Errorf("%.40q has %w", field, ErrComma)
	case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
		return 0, fmt.Errorf("%.40q is not a number", field)
	}
	return value, nil
}

// ErrComma ends the error for a number whose comma cannot be read with certainty.
var ErrComma = errors.New("a decimal comma, or commas between thousands; write the file again with LC_ALL=C")

var decimalComma = lazyregexp.New(`^[+-]?\d[\d.,]*,\d[\d.]*([eE][+-]?\d+)?$`)

var commaInJSON = lazyregexp.New(`[^\\]"\s*:\s*(-?\d+,\d+)`)

// BlameJSONComma adds the likely cause to an error in a JSON file, if printf has written a member's number with a comma.
func BlameJSONComma(file *File, err error) error {
	if match := commaInJSON.FindSubmatch(file.Head()); match != nil {
		return fmt.Errorf("%w; %.40q has %w", err, match[1], ErrComma)
	}
	return err
}

// ParsePrinted parses a number that C's printf wrote. In some locales its decimal
// point is a comma, but it groups no digits unless it is asked to.
func ParsePrinted(field string) (float64, error) {
	if value, err := ParseFloat(strings.Replace(field, ",", ".", 1)); err == nil {
		return value, nil
	}
	return ParseFloat(field)
}
