package ompp

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// A construct is a piece of OpenMP in the source, or a user's region.
type construct struct {
	location string // such as "jacobi.c (20-33) ('read grid')"
	kind     string
}

const lock = "LOCK"

// kinds has the longer first, where one ends in another.
var kinds = []string{
	"PARALLEL WORKSHARE", "PARALLEL SECTIONS", "PARALLEL LOOP", "PARALLEL", "USER REGION", "WORKSHARE", "SECTIONS", "LOOP",
	"UTASKEXEC", "TASKEXEC", "TASKWAIT", "UTASK", "TASK", "CRITICAL", "BARRIER", "ATOMIC", "MASTER", "SINGLE", "FLUSH", lock,
}

var (
	regionNumber = lazyregexp.New(`^R\d{5,}`)
	sourceLines  = lazyregexp.New(`^(.*?) \((\d+)(?:-(\d+))?\)`)
)

func (c construct) name() string { return c.location + " " + c.kind }

// source returns the file and lines, if the location has them.
func (c construct) source() (file string, first, last int) {
	match := sourceLines.FindStringSubmatch(c.location)
	if match == nil {
		return "", 0, 0
	}
	first, _ = strconv.Atoi(match[2])
	last, _ = strconv.Atoi(match[3])
	return match[1], first, last
}

// parseConstruct gives the same construct for each of the three ways to write one.
func (p *parser) parseConstruct(text string) (construct, error) {
	number := regionNumber.FindString(text)
	if number == "" || len(text) < len(number)+2 {
		return construct{}, fmt.Errorf("%.40q is not a region", text)
	}
	text = text[len(number)+1:]
	var c construct
	if fields := p.split(text); p.separator != "" && slices.Contains(kinds, fields[0]) {
		c = construct{csvLocation(fields[0], fields[1:], p.separator), fields[0]}
	} else if c = cutKind(strings.TrimRight(text, p.separator)); c.kind == "" {
		return c, fmt.Errorf("%.40q names no kind of region", text)
	}
	// A lock has no place in the source, and the running of a task has that of its creation.
	if c.kind == lock || !sourceLines.MatchString(c.location) {
		c.location = cmp.Or(p.locations[number], number)
	} else {
		p.locations[number] = c.location
	}
	return c, nil
}

func cutKind(text string) construct {
	for _, kind := range kinds {
		if before, ok := strings.CutSuffix(text, kind); ok {
			return construct{before[:max(0, len(before)-1)], kind}
		}
	}
	if strings.Contains(text, lock) { // plain text has it within the location
		return construct{kind: lock}
	}
	return construct{}
}

// csvLocation words the fields file, first line, last line and name as plain text does.
func csvLocation(kind string, fields []string, separator string) string {
	if len(fields) < 3 {
		return ""
	}
	location := fmt.Sprintf("%s (%s-%s)", fields[0], fields[1], fields[2])
	switch name := strings.Join(fields[3:], separator); {
	case kind == "BARRIER", kind == "FLUSH", kind == "TASKWAIT":
		return fmt.Sprintf("%s (%s)", fields[0], fields[1])
	case name != "":
		return location + " ('" + name + "')"
	case kind == "CRITICAL":
		return location + " (unnamed)"
	}
	return location
}
