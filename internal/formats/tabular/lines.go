package tabular

import (
	"cmp"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/source"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A LineSelection chooses rows of source lines.
type LineSelection struct {
	Threads aggregate.Mode
	// Finder, unless nil, asks for a row a line, with its text. Otherwise a line has a row for each call path.
	Finder *source.Finder
}

func (s LineSelection) view(t *trial.Trial) (name string, columns []string) {
	value := cmp.Or(wellknown.CountedLines(t), "seconds")
	if s.Finder != nil {
		return "source", []string{"thread", "file", "line", "function", "call", value, "text"}
	}
	return "lines", []string{"thread", "event", "file", "line", "function", "call", value}
}

// LinesCSV writes the time at each source line, the hottest of a thread first.
func LinesCSV(w io.Writer, t *trial.Trial, s LineSelection) error {
	_, columns := s.view(t)
	return ResultCSV(w, columns, s.rows(t))
}

// LinesJSON writes the rows of [LinesCSV], in one object that also describes the trial.
func LinesJSON(w io.Writer, t *trial.Trial, s LineSelection) error {
	name, columns := s.view(t)
	if _, err := io.WriteString(w, jsonOpening(t, name)+"\"rows\":"); err != nil {
		return err
	}
	if err := ResultJSON(w, columns, s.rows(t)); err != nil {
		return err
	}
	_, err := io.WriteString(w, "}\n")
	return err
}

func (s LineSelection) rows(t *trial.Trial) iter.Seq2[[]any, error] {
	return func(yield func([]any, error) bool) {
		lines, err := sampled.LinesOf(t)
		if err != nil {
			yield(nil, err)
			return
		}
		list, row := lines.ByPath, pathRow(t)
		if s.Finder != nil {
			list, row = lines.Hottest, textRow(s.Finder)
		}
		for thread, set := range threadSets(t, s.Threads) {
			found, err := list(set, s.Threads)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, l := range found {
				if !yield(row(thread, l), nil) {
					return
				}
			}
		}
	}
}

func pathRow(t *trial.Trial) func(string, sampled.HotLine) []any {
	name := encodedNames(t, trial.Tree, func(name string) string { return name })
	return func(thread string, l sampled.HotLine) []any {
		var event any
		if l.Path != trial.None {
			event = name(l.Path)
		}
		return []any{thread, event, l.File, int64(l.Line), l.Function, orAbsent(l.Call), l.Seconds}
	}
}

func textRow(finder *source.Finder) func(string, sampled.HotLine) []any {
	files := map[string]*source.File{}
	return func(thread string, l sampled.HotLine) []any {
		if _, tried := files[l.File]; !tried {
			files[l.File], _ = finder.Open(l.File) // its lines then have no text
		}
		text, _ := files[l.File].Line(l.Line)
		return []any{thread, l.File, int64(l.Line), l.Function, orAbsent(l.Call), l.Seconds, orAbsent(strings.TrimSpace(text))}
	}
}

func orAbsent(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// sites returns the call sites of a record. It is nil unless the rows are call paths, of which some have call sites.
func (s Selection) sites(t *trial.Trial) (func(*record) []sampled.HotLine, error) {
	if s.View != trial.Tree {
		return nil, nil
	}
	lines, err := sampled.CallSitesOf(t)
	if err != nil || !lines.HasCallSites() {
		return nil, err
	}
	var last *aggregate.Set
	var byPath map[trial.ID][]sampled.HotLine
	return func(rec *record) []sampled.HotLine {
		if rec.set != last {
			last, byPath = rec.set, lines.CallSites(rec.set, s.Threads)
		}
		return byPath[rec.id]
	}, nil
}

// csvSites lists call sites in one cell.
func csvSites(sites []sampled.HotLine) string {
	names := make([]string, len(sites))
	for i, site := range sites {
		names[i] = site.File + ":" + strconv.Itoa(site.Line)
	}
	return csvText(strings.Join(names, "|"))
}

func appendJSONSites(line []byte, sites []sampled.HotLine) []byte {
	opening := `,"sites":[`
	for _, site := range sites {
		line = append(line, opening+`{"file":`+jsonText(site.File)+`,"line":`+strconv.Itoa(site.Line)+`,"seconds":`...)
		line, opening = append(appendJSONCell(line, cell{site.Seconds, true}), '}'), ","
	}
	if len(sites) > 0 {
		line = append(line, ']')
	}
	return line
}
