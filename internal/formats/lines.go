package formats

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"strconv"
)

// MaxLine bounds one line. TAU's metadata and deep stacks reach a few hundred kilobytes.
const MaxLine = 64 << 20

// Lines streams a text file, and words errors with the file and line.
type Lines struct {
	file    *File
	scanner *bufio.Scanner
	number  int
	again   bool
	cut     bool
}

// ReadLines calls read with the file's lines. A failure to read the file
// outranks whatever read made of the missing text.
func (f *File) ReadLines(read func(*Lines) error) error {
	r, err := f.OpenText()
	if err != nil {
		return err
	}
	defer r.Close()
	lines := &Lines{file: f, scanner: bufio.NewScanner(r)}
	lines.scanner.Buffer(make([]byte, 64<<10), MaxLine)
	lines.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if advance > 0 {
			lines.cut = data[advance-1] != '\n'
		}
		return advance, line, err
	})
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
	return fmt.Errorf("%s:%d: %w", l.file.Path, l.number, fmt.Errorf(format, args...))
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
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%.40q is not a number", field)
	}
	return value, nil
}
