package tabular

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// JSONWriter writes each thread's flat profile. [JSON] offers the other rows.
var JSONWriter = formats.Writer{
	Name: "json", Title: "the same rows with metadata, for scripts", Extension: ".json", Text: true,
	File: flatProfiles(JSON),
}

// jsonVersion changes when a key is removed or changes its meaning.
const jsonVersion = 1

// An event describes the rows that have its index as their id.
type event struct {
	Name    string    `json:"name"` // of a call path, the last region's
	Parent  *trial.ID `json:"parent,omitempty"`
	Groups  []string  `json:"groups,omitempty"`
	Module  string    `json:"module,omitempty"`
	File    string    `json:"file,omitempty"`
	Line    int       `json:"line,omitempty"`
	EndLine int       `json:"end_line,omitempty"`
	Phase   bool      `json:"phase,omitempty"`
	Repeats bool      `json:"repeats,omitempty"`

	Attributes map[string]string `json:"attributes,omitempty"` // of the region, or of the call path
}

// A thread holds what the trial's description cannot say of all.
type thread struct {
	Thread   string            `json:"thread"`
	Metadata map[string]string `json:"metadata,omitempty"`
	Halt     string            `json:"halt,omitempty"`
	HaltedIn string            `json:"halted_in,omitempty"`
}

// JSON writes one object that describes the trial and holds the selected rows,
// each on a line. An absent value is null.
func JSON(w io.Writer, t *trial.Trial, s Selection) error {
	out := bufio.NewWriterSize(w, bufferSize)
	out.WriteString(jsonOpening(t, s.View.String()) + "\"threads\":[")
	for i, th := range t.Threads() {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n" + jsonText(describeThread(t, th)))
	}
	out.WriteString("\n],\n\"events\":[")
	for id := range trial.ID(t.Len(s.View)) {
		if id > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n" + jsonText(describeEvent(t, s.View, id)))
	}
	out.WriteString("\n],\n\"rows\":[")
	if err := writeJSONRows(out, t, s); err != nil {
		return err
	}
	out.WriteString("\n]}\n")
	return out.Flush()
}

func jsonOpening(t *trial.Trial, view string) string {
	return fmt.Sprintf("{\"version\":%d,\"view\":%q,\n\"trial\":%s,\n", jsonVersion, view, jsonText(Describe(t)))
}

func describeThread(t *trial.Trial, th *trial.Thread) thread {
	d := thread{Thread: th.ID.String(), Metadata: th.Metadata}
	if th.Halt != nil {
		if d.Halt = th.Halt.Reason; th.Halt.Path != trial.None {
			d.HaltedIn = t.RowName(trial.Tree, th.Halt.Path)
		}
	}
	return d
}

func describeEvent(t *trial.Trial, view trial.View, id trial.ID) event {
	if view == trial.User {
		return event{Name: t.RowName(view, id)}
	}
	if view == trial.Flat {
		r := t.Region(id)
		return event{r.Name, nil, r.Groups, r.Module, r.File, r.Line, r.EndLine, r.Phase, r.Repeats, r.Attributes}
	}
	path := t.Path(id)
	e := describeEvent(t, trial.Flat, path.Region)
	if e.Attributes = t.PathAttributes(id); path.Parent != trial.None {
		e.Parent = &path.Parent
	}
	return e
}

func writeJSONRows(out io.Writer, t *trial.Trial, s Selection) error {
	sitesOf, err := s.sites(t)
	if err != nil {
		return err
	}
	name := encodedNames(t, s.View, jsonText[string])
	var keys []string
	for _, kind := range s.kinds() {
		keys = append(keys, fmt.Sprintf(",%q:", kind))
	}
	var line []byte
	var metric *trial.Metric
	metricKeys, separator := `,"metric":null,"unit":null`, ""
	return s.walk(t, func(rec *record) error {
		line = append(append(append(line[:0], separator...), "\n{\"thread\":\""...), rec.thread...)
		line = appendNumber(append(line, `","id":`...), float64(rec.id))
		line = append(append(line, `,"event":`...), name(rec.id)...)
		if rec.metric != metric {
			metric = rec.metric
			metricKeys = `,"metric":` + jsonText(metric.Name) + `,"unit":` + jsonText(metric.Unit)
		}
		if s.View != trial.User {
			line = append(line, metricKeys...)
		}
		for i, cell := range rec.cells {
			line = appendJSONCell(append(line, keys[i]...), cell)
		}
		if sitesOf != nil {
			line = appendJSONSites(line, sitesOf(rec))
		}
		line, separator = append(line, '}'), ","
		_, err := out.Write(line)
		return err
	})
}

func appendJSONCell(line []byte, c cell) []byte {
	switch {
	case !c.present:
		return append(line, "null"...)
	case math.IsInf(c.value, 0), math.IsNaN(c.value): // JSON has no such numbers
		return fmt.Appendf(line, `"%v"`, c.value)
	}
	return appendNumber(line, c.value)
}

// jsonText encodes a value that holds no floats, and so cannot fail. It leaves
// the angle brackets of C++ names readable.
func jsonText[T any](value T) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return string(bytes.TrimSpace(text.Bytes()))
}
