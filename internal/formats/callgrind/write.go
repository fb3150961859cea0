package callgrind

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Writer writes the sum over threads as one part, since callgrind_annotate reads no more.
var Writer = formats.Writer{
	Name:      "callgrind",
	Title:     "Callgrind's format, for KCachegrind and callgrind_annotate",
	Extension: ".callgrind",
	Text:      true,
	Foreign:   true,
	File:      write,
}

const (
	creator = "stint"
	// A call must have a count, so a description says when those are not real.
	uncountedKey, uncounted = "Calls", "not counted"
)

func write(out io.Writer, t *trial.Trial, metrics []*trial.Metric) ([]string, error) {
	g, err := graphOf(t, metrics)
	if err != nil {
		return nil, err
	}
	w := &writer{Writer: bufio.NewWriter(out), trial: t, ids: map[[2]string]int{}}
	w.header(g)
	totals := make(costs, len(g.Weights))
	for _, n := range slices.SortedFunc(maps.Keys(g.nodes), node.compare) {
		line := max(t.Region(n.region).Line, 0)
		w.WriteByte('\n')
		w.position("ob", "fl", "fn", n)
		w.costs(strconv.Itoa(line), g.nodes[n].self)
		totals.add(g.nodes[n].self)
		for _, callee := range slices.SortedFunc(maps.Keys(g.nodes[n].calls), node.compare) {
			c := g.nodes[n].calls[callee]
			w.position("cob", "cfi", "cfn", callee)
			fmt.Fprintf(w, "calls=%.0f %d\n", max(c.count, 1), max(t.Region(callee.region).Line, 0))
			w.costs(strconv.Itoa(line), c.inclusive)
		}
	}
	w.costs("\ntotals:", totals)
	return g.Dropped, w.Flush()
}

type writer struct {
	*bufio.Writer
	trial *trial.Trial
	ids   map[[2]string]int // by the kind of name, and the name
}

var notInEventName = lazyregexp.New(`[^A-Za-z0-9_]+`)

func (w *writer) header(g *graph) {
	fmt.Fprintf(w, "%s\nversion: 1\ncreator: %s\n", formatLine, creator)
	if command := cmp.Or(w.trial.Metadata["Command"], w.trial.Metadata["Command Line"], w.trial.Name); command != "" {
		fmt.Fprintf(w, "cmd: %s\n", oneLine(command))
	}
	if !g.counted {
		fmt.Fprintf(w, "desc: %s: %s\n", uncountedKey, uncounted)
	}
	w.WriteString("positions: line\n")
	var names []string
	for _, weights := range g.Weights {
		name := strings.Trim(notInEventName.ReplaceAllString(weights.Metric.Name, "_"), "_")
		if name == "" || unicode.IsDigit(rune(name[0])) || slices.Contains(names, name) || formats.PerSecond[name] > 0 {
			name = fmt.Sprintf("E%d_%s", len(names)+1, name)
		}
		unit := map[trial.Unit]string{trial.Seconds: " (ns)", trial.Bytes: " (bytes)"}[weights.Metric.Unit]
		fmt.Fprintf(w, "event: %s : %s%s\n", name, oneLine(weights.Metric.Name), unit)
		names = append(names, name)
	}
	fmt.Fprintf(w, "events: %s\n", strings.Join(names, " "))
}

func (w *writer) position(moduleKey, fileKey, functionKey string, n node) {
	region := w.trial.Region(n.region)
	name := oneLine(region.Name)
	if n.nested {
		name += "'2"
	}
	w.name(moduleKey, "ob", oneLine(region.Module))
	w.name(fileKey, "fl", oneLine(region.File))
	w.name(functionKey, "fn", name)
}

func (w *writer) name(key, kind, name string) {
	if id, known := w.ids[[2]string{kind, name}]; known {
		fmt.Fprintf(w, "%s=(%d)\n", key, id)
		return
	}
	w.ids[[2]string{kind, name}] = len(w.ids) + 1
	fmt.Fprintf(w, "%s=(%d) %s\n", key, len(w.ids), name)
}

func (w *writer) costs(start string, values costs) {
	w.WriteString(start)
	for _, cost := range values {
		w.WriteByte(' ')
		w.WriteString(strconv.FormatFloat(cost, 'f', 0, 64))
	}
	w.WriteByte('\n')
}

func oneLine(text string) string {
	printable := func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}
	return cmp.Or(strings.TrimSpace(strings.Map(printable, text)), unknown)
}
