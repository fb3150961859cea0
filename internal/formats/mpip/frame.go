package mpip

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// A frame is one level of a call site's stack.
type frame struct {
	function string
	file     string
	line     int
	address  string // instead of file and line, if mpiP could not resolve it
}

func (f frame) name() string {
	if f.address != "" {
		return fmt.Sprintf("%s [Address:%s]", f.function, f.address)
	}
	return fmt.Sprintf("%s [file:%s line:%d]", f.function, f.file, f.line)
}

// maxDepth is far above the 8 levels that mpiP is usually built for.
const maxDepth = 1000

// Files and functions may both hold spaces, so the line's number divides them.
var (
	frameRow        = lazyregexp.New(`^(\d{1,9})\s+(\d{1,9})\s+(.*)$`)
	unresolvedFrame = lazyregexp.New(`^(0x[[:xdigit:]]+|\(nil\)|[[:xdigit:]]+)\s+(\D.*)$`)
	resolvedFrame   = lazyregexp.New(`^(.*?)\s+(\d{1,9})(?:\s+(.*))?$`)

	errFrame = errors.New("the row is not a level of a call site")
)

func (r *report) readFrame(columns []string, text string) error {
	if !slices.Contains(columns, "Lev") {
		return r.readOnlyFrame(text)
	}
	match := frameRow.FindStringSubmatch(text)
	if match == nil {
		return errFrame
	}
	site, _ := strconv.Atoi(match[1])
	level, _ := strconv.Atoi(match[2])
	if level != len(r.stacks[site]) || level >= maxDepth {
		return fmt.Errorf("call site %d has level %d after %d others; the limit is %d", site, level, len(r.stacks[site]), maxDepth)
	}
	where := match[3]
	if level == 0 { // it alone ends in the MPI call
		where = strings.TrimSpace(where[:strings.LastIndexAny(where, " \t")+1])
	}
	var f frame
	if match := unresolvedFrame.FindStringSubmatch(where); match != nil {
		f = frame{address: match[1], function: match[2]}
	} else if match := resolvedFrame.FindStringSubmatch(where); match != nil {
		f = frame{file: match[1], function: match[3]}
		f.line, _ = strconv.Atoi(match[2])
	} else {
		return errFrame
	}
	r.stacks[site] = append(r.stacks[site], f)
	return nil
}

// readOnlyFrame reads the earliest layout: site, call, function, file and line.
func (r *report) readOnlyFrame(text string) error {
	rec := &record{columns: []string{"Site", "", "", "", "Line"}, fields: strings.Fields(text)}
	if len(rec.fields) < len(rec.columns) {
		return errFrame
	}
	r.stacks[rec.index("Site")] = []frame{{function: rec.fields[2], file: rec.fields[3], line: rec.index("Line")}}
	return rec.err
}
