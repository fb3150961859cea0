// Package doctor finds out what stint can measure on this machine, by trying it.
package doctor

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

type verdict string

const (
	works  verdict = "ok"
	lacks  verdict = "lacks"  // stint measures less
	broken verdict = "BROKEN" // it measures next to nothing
)

// A finding's detail gives the cause and the remedy, unless the thing works.
type finding struct {
	verdict         verdict
	subject, detail string
}

func found(v verdict, subject, format string, args ...any) finding {
	return finding{v, subject, fmt.Sprintf(format, args...)}
}

// Findings are the results of all checks.
type Findings []finding

// Broken reports whether something is wrong that every run needs.
func (fs Findings) Broken() bool {
	return slices.ContainsFunc(fs, func(f finding) bool { return f.verdict == broken })
}

// Print writes a line for each finding, and its remedy below.
func (fs Findings) Print(w io.Writer) error {
	const columns = "%-7s %-18s %s\n"
	var text strings.Builder
	for _, f := range fs {
		for i, line := range strings.Split(strings.ReplaceAll(f.detail, "; ", "\n"), "\n") {
			if i > 0 {
				f = finding{}
			}
			fmt.Fprintf(&text, columns, f.verdict, f.subject, line)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
