// Package wiring reads and runs Ccaffeine's wiring scripts, for components in Go
// and in C++ alike. It lands in users' programs, so it needs only the standard library.
package wiring

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/spell"
)

// Limits far above real scripts, which have a few hundred short lines.
const (
	maxLineSize = 64 << 10
	maxLines    = 1_000_000
)

// A Script is a parsed wiring script.
type Script struct {
	name     string
	commands []command
}

type command struct {
	form *form
	args []string
	line int
}

// A form is one kind of command.
type form struct {
	words, args string
	run         func(s *session, args []string) error // nil ends the script
}

var forms = []form{
	{"path append", "DIR", (*session).appendPath},
	{"repository get-global", "CLASS", (*session).load},
	{"repository get", "CLASS", (*session).load},
	{"create", "CLASS NAME", (*session).create},
	{"instantiate", "CLASS NAME", (*session).create},
	{"connect", "USER USES_PORT PROVIDER PROVIDES_PORT", (*session).connect},
	{"go", "NAME PORT", (*session).start},
	{"quit", "", nil},
	{"exit", "", nil},
}

// Parse reads a script up to its quit, so that a slip in a late line shows
// before hours are spent on an early one. The name is for messages.
func Parse(name string, text io.Reader) (*Script, error) {
	script := &Script{name: name}
	scanner := bufio.NewScanner(text)
	scanner.Buffer(nil, maxLineSize)
	line := 1
	for ; scanner.Scan(); line++ {
		if line > maxLines {
			return nil, script.errorAt(line, fmt.Errorf("the script is over the limit of %d lines", maxLines))
		}
		if strings.ContainsAny(strings.TrimSpace(scanner.Text()), "\x00\r") {
			return nil, script.errorAt(line, errors.New("the line holds a zero byte or a lone CR; save the script as UTF-8, with LF or CRLF"))
		}
		words := split(strings.TrimPrefix(scanner.Text(), "\uFEFF"))
		if len(words) == 0 {
			continue
		}
		form, args, err := recognize(words)
		if err != nil {
			return nil, script.errorAt(line, err)
		}
		if form.run == nil {
			break
		}
		script.commands = append(script.commands, command{form, args, line})
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, script.errorAt(line, fmt.Errorf("the line is over the limit of %d KiB", maxLineSize>>10))
	case err != nil:
		return nil, script.errorAt(line, err)
	}
	return script, nil
}

func (s *Script) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", s.name, line, err)
}

// split returns a line's words, up to one that begins with '#'. Double quotes keep spaces within a word.
func split(line string) []string {
	quoted := false
	words := strings.FieldsFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r <= ' ' && !quoted
	})
	for i, word := range words {
		if word[0] == '#' {
			return words[:i]
		}
		words[i] = strings.ReplaceAll(word, `"`, "")
	}
	return words
}

func recognize(words []string) (*form, []string, error) {
	var known []string
	typed := words[0]
	for i, f := range forms {
		known = append(known, f.words)
		keywords := strings.Fields(f.words)
		head := words[:min(len(keywords), len(words))]
		if strings.EqualFold(words[0], keywords[0]) {
			typed = strings.Join(head, " ")
		}
		if !slices.EqualFunc(head, keywords, strings.EqualFold) {
			continue
		}
		args := words[len(head):]
		if len(args) != len(strings.Fields(f.args)) || slices.Contains(args, "") {
			return nil, nil, fmt.Errorf("%.100q does not have the form %q", strings.Join(words, " "), strings.TrimSpace(f.words+" "+f.args))
		}
		return &forms[i], args, nil
	}
	return nil, nil, fmt.Errorf("no command %.60q; %s", typed, spell.Suggest(typed, known))
}
