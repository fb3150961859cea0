package selection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/spell"
	"github.com/stint/stint/internal/formats"
)

// Limits far above real files: a template's name runs to a few kilobytes, and a
// generated list to a few thousand lines.
const (
	maxPatternSize = 64 << 10
	maxLines       = 1_000_000
)

var sections = []string{"EXCLUDE_LIST", "INCLUDE_LIST", "FILE_EXCLUDE_LIST", "FILE_INCLUDE_LIST", "INSTRUMENT_SECTION"}

// Read reads a selective instrumentation file.
func Read(path string) (*Rules, error) { return read(formats.NewFile(path)) }

func read(file *formats.File) (*Rules, error) {
	var p parser
	err := file.ReadLines(func(lines *formats.Lines) error {
		for lines.Next() {
			if err := p.take(strings.TrimSpace(lines.Text()), lines.Number()); err != nil {
				return lines.Errorf("%w", err)
			}
		}
		if p.section != "" {
			return fmt.Errorf("%s:%d: BEGIN_%s has no END_%[3]s", file.Path, p.begun, p.section)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &p.rules, nil
}

type parser struct {
	rules   Rules
	section string // the open one
	begun   int    // its first line
}

func (p *parser) take(text string, line int) error {
	switch {
	case line > maxLines:
		return fmt.Errorf("the file is over the limit of %d lines", maxLines)
	case text == "" || text[0] == '#':
		return nil
	case len(text) > maxPatternSize:
		return fmt.Errorf("the line is over the limit of %d KiB", maxPatternSize>>10)
	}
	verb, section := keyword(text)
	switch {
	case p.section == "" && verb == "BEGIN":
		p.section, p.begun = section, line
	case p.section == "":
		return outsideSection(text, verb)
	case verb == "END" && section == p.section:
		p.section = ""
	case verb != "":
		return fmt.Errorf("%s_%s inside the section of line %d; close that with END_%s", verb, section, p.begun, p.section)
	default:
		return p.add(text, line)
	}
	return nil
}

// keyword splits BEGIN_EXCLUDE_LIST and its like, which a comment may follow. For other lines it returns "".
func keyword(text string) (verb, section string) {
	word, _, _ := strings.Cut(text, " #")
	verb, section, _ = strings.Cut(strings.ToUpper(strings.TrimSpace(word)), "_")
	if (verb == "BEGIN" || verb == "END") && slices.Contains(sections, section) {
		return verb, section
	}
	return "", ""
}

func outsideSection(text, verb string) error {
	if verb == "END" {
		return fmt.Errorf("%s without its BEGIN_ line", text)
	}
	if section, ok := strings.CutPrefix(strings.ToUpper(text), "BEGIN_"); ok {
		if near := spell.Nearest(section, sections); near != "" {
			return fmt.Errorf("no section %.60q; did you mean BEGIN_%s?", text, near)
		}
		return fmt.Errorf("no section %.60q; the sections are %s", text, strings.Join(sections, ", "))
	}
	return fmt.Errorf("%.60q is outside any section; put it between lines such as BEGIN_EXCLUDE_LIST and END_EXCLUDE_LIST", text)
}

func (p *parser) add(text string, line int) error {
	var list *[]Pattern
	switch p.section {
	case "EXCLUDE_LIST":
		list = &p.rules.Routines.Exclude
	case "INCLUDE_LIST":
		list = &p.rules.Routines.Include
	case "FILE_EXCLUDE_LIST":
		list = &p.rules.Files.Exclude
	case "FILE_INCLUDE_LIST":
		list = &p.rules.Files.Include
	default:
		p.rules.Directives++
		return nil
	}
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		if text, ok = strings.CutSuffix(quoted, `"`); !ok {
			return fmt.Errorf("the pattern %.60q has no closing quote at the end of its line", quoted)
		}
	}
	*list = append(*list, Pattern{text, line})
	return nil
}
