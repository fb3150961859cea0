package tau

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

// A scanner walks the text of one file.
type scanner struct {
	*Profile
	parser *Parser
	path   string
	text   []byte
	at     int // the first byte not yet read
	start  int // of the line last read
}

func (s *scanner) errorf(format string, args ...any) error {
	line := 1 + bytes.Count(s.text[:s.start], []byte("\n"))
	return fmt.Errorf("%s:%d: %s", s.path, line, fmt.Sprintf(format, args...))
}

// line returns the next line that is not blank, with its ending, or nil.
func (s *scanner) line() []byte {
	for s.start = s.at; s.at < len(s.text); s.start = s.at {
		s.extend()
		if line := s.text[s.start:s.at]; len(bytes.TrimSpace(line)) > 0 {
			return line
		}
	}
	return nil
}

func (s *scanner) extend() {
	if n := bytes.IndexByte(s.text[s.at:], '\n'); n >= 0 {
		s.at += n + 1
	} else {
		s.at = len(s.text)
	}
}

// comment returns the next line if it is a header, which may be missing.
func (s *scanner) comment() []byte {
	line := bytes.TrimSpace(s.line())
	if !hasPrefix(line, "#") {
		s.at = s.start
		return nil
	}
	return line
}

// counted splits a line such as "3 userevents".
func counted(line []byte) (count int, what string, ok bool) {
	line = bytes.TrimSpace(line)
	blank := bytes.IndexAny(line, " \t")
	if blank < 0 {
		return 0, "", false
	}
	count, err := strconv.Atoi(string(line[:blank]))
	return count, string(bytes.TrimSpace(line[blank:])), err == nil && count >= 0
}

const tagPrefix = "templated_functions"

var firstLine = lazyregexp.New(`^\s*\d+[ \t]+` + tagPrefix)

func (s *scanner) scan() error {
	line := s.line()
	if line == nil {
		return s.errorf("the file is empty")
	}
	count, tag, ok := counted(line)
	if !ok || !strings.HasPrefix(tag, tagPrefix) {
		return s.errorf("a TAU profile begins with a count and %q, not %.40q", tagPrefix, line)
	}
	s.Tag = tag
	header := s.comment()
	if at := bytes.Index(header, []byte("<metadata>")); at >= 0 {
		header, s.Metadata = header[:at], append(s.Metadata, header[at:]...)
	}
	if err := s.scanTimers(count, bytes.Contains(header, []byte("SumExclSqr"))); err != nil {
		return err
	}
	aggregates, what, ok := counted(s.line())
	if !ok || what != "aggregates" {
		return s.unexpected(fmt.Sprintf(`"0 aggregates" after the %d timers that line 1 announces`, count))
	}
	s.skip(float64(aggregates))
	return s.scanEvents()
}

func (s *scanner) unexpected(want string) error {
	line := s.text[s.start:s.at]
	if !bytes.HasSuffix(line, []byte("\n")) {
		return s.errorf("the file is cut short: expected %s", want)
	}
	return s.errorf("expected %s, found %.80q", want, bytes.TrimSpace(line))
}

func (s *scanner) skip(lines float64) {
	for n := 0; float64(n) < lines && s.line() != nil; {
		n++
	}
}

func (s *scanner) scanTimers(count int, squares bool) error {
	var space [6]float64
	values := space[:5]
	if squares {
		values = space[:6]
	}
	label := &s.parser.timers
	for i := range count {
		if label = s.row(label, values); label == nil {
			return s.unexpected(fmt.Sprintf("timer %d of %d, as a quoted name and %d numbers", i+1, count, len(values)))
		}
		s.Timers = append(s.Timers, label)
		s.Calls, s.Subroutines = append(s.Calls, values[0]), append(s.Subroutines, values[1])
		s.Exclusive, s.Inclusive = append(s.Exclusive, values[2]), append(s.Inclusive, values[3])
		if squares {
			s.SumExclSqr = append(s.SumExclSqr, values[4])
		}
		if profileCalls := values[len(values)-1]; profileCalls > 0 { // a line for each call follows
			s.skip(profileCalls)
		}
	}
	return nil
}

func (s *scanner) scanEvents() error {
	line := s.line()
	if line == nil {
		return nil
	}
	count, what, ok := counted(line)
	if !ok || what != "userevents" {
		return s.unexpected(`a count and "userevents"`)
	}
	s.comment()
	var v [5]float64
	label := &s.parser.events
	for i := range count {
		label = s.row(label, v[:])
		samples := trial.Samples{Count: v[0], Max: v[1], Min: v[2], Mean: v[3], SumSqr: v[4]}
		if label == nil || label.after == "" && lostDigits(samples) {
			return s.unexpected(fmt.Sprintf("user event %d of %d, as a quoted name and 5 numbers", i+1, count))
		}
		if label.after == "" {
			s.doubt = s.errorf("the last line has no newline, so its sum of squares may be cut short")
		}
		s.Events, s.Samples = append(s.Events, label), append(s.Samples, samples)
	}
	if s.line() != nil {
		return s.unexpected(fmt.Sprintf("the end of the file after %d user events", count))
	}
	return nil
}

// lostDigits judges a last line that has no newline: a sum of squares is never
// below count × mean².
func lostDigits(s trial.Samples) bool { return s.SumSqr < s.Count*s.Mean*s.Mean*(1-1e-9) }

// row reads a row's numbers into values and returns its label, or nil.
func (s *scanner) row(previous *Label, values []float64) *Label {
	const guesses = 5 // a rank may lack a few rows that others have
	for i, guess := 0, previous.next.Load(); i < guesses && guess != nil; i, guess = i+1, guess.next.Load() {
		if !hasPrefix(s.text[s.at:], guess.before) {
			continue
		}
		rest := s.text[s.at+len(guess.before):]
		if n := readNumbers(rest, values); n >= 0 && hasPrefix(rest[n:], guess.after) {
			s.start, s.at = s.at, s.at+len(guess.before)+n+len(guess.after)
			return guess
		}
	}
	label := s.unforeseenRow(values)
	if label != nil && strings.HasSuffix(label.after, "\n") {
		previous.next.Store(label)
	}
	return label
}

// maxNameLines bounds a name with newlines in it, which TAU writes as they are.
const maxNameLines = 16

func (s *scanner) unforeseenRow(values []float64) *Label {
	if s.line() == nil {
		return nil
	}
	firstEnd := s.at
	for range maxNameLines {
		before, numbers, after, ok := splitRow(s.text[s.start:s.at])
		if ok && readNumbers(numbers, values) == len(numbers) {
			return s.parser.labels.intern(before, after)
		}
		if hasPrefix(s.text[s.at:], `"`) {
			break
		}
		s.extend()
	}
	s.at = firstEnd
	return nil
}
