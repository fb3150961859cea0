// Package speedscope reads and writes the JSON of the speedscope viewer, which
// py-spy, rbspy, pyinstrument and dotnet-trace write.
package speedscope

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/namesakes"
	"github.com/stint/stint/internal/formats/parts"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Reader makes a rank of each profile in a file.
var Reader = formats.Reader{
	Name:  "speedscope",
	Title: "speedscope's JSON, as of py-spy and pyinstrument",
	Sniff: sniff,
	Read: func(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
		return parts.Read(files, read)
	},
}

const schema = "https://www.speedscope.app/file-format-schema.json"

// marks are searched for in this order, each quickly by its literal start. The schema may be left out, or come last.
var marks = []*lazyregexp.Regexp{
	lazyregexp.New(`"\$schema"\s*:\s*"[^"]*speedscope[^"]*"\s*,\s*"(shared|profiles|name|exporter|activeProfileIndex|version)"`),
	lazyregexp.New(`"shared"\s*:\s*\{\s*"frames"\s*:\s*\[`),
	lazyregexp.New(`"type"\s*:\s*"(sampled|evented)"`),
}

func sniff(file *formats.File) bool {
	head := bytes.TrimSpace(file.Head())
	if !bytes.HasPrefix(head, []byte("{")) {
		return false
	}
	tail := file.Tail()
	for _, mark := range marks {
		if mark.Match(head) || mark.Match(tail) {
			return true
		}
	}
	return false
}

func read(file *formats.File) (parts.Part, error) {
	r, err := file.OpenText()
	if err != nil {
		return parts.Part{}, err
	}
	defer r.Close()
	d := newDocument(r)
	damage := d.read()
	if damage != nil {
		damage = file.Errorf("offset %d: %w", d.json.InputOffset(), formats.BlameJSONComma(file, damage))
	}
	if errors.Is(damage, formats.ErrOverLimit) || damage != nil && (!d.hasFrames || len(d.profiles) == 0) {
		return parts.Part{}, damage
	}
	t, err := d.build()
	if err != nil {
		return parts.Part{}, cmp.Or(damage, file.Errorf("%w", err))
	}
	formats.WarnDamage(t, damage)
	return parts.Part{Trial: t}, nil
}

var perSecond = map[string]float64{"nanoseconds": 1e9, "microseconds": 1e6, "milliseconds": 1e3, "seconds": 1}

func (p *profile) metric() (metric trial.Metric, per float64, err error) {
	switch {
	case perSecond[p.unit] > 0:
		return trial.Metric{Name: "time", Unit: trial.Seconds, Main: true}, perSecond[p.unit], nil
	case p.unit == "bytes":
		return trial.Metric{Name: "bytes", Unit: trial.Bytes}, 1, nil
	case p.unit == "none":
		return trial.Metric{Name: "samples"}, 1, nil
	}
	return metric, 0, fmt.Errorf("the profile %.40q has the unit %.40q, which speedscope does not know", p.name, p.unit)
}

// linePerFrame reports whether a frame's line is where the program was, and not where its function starts.
func (d *document) linePerFrame() bool { return d.isFrom("py-spy", "rbspy", "austin") }

func (d *document) isFrom(tools ...string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool { return strings.Contains(strings.ToLower(d.exporter), tool) })
}

func (d *document) build() (*trial.Trial, error) {
	if len(d.profiles) == 0 {
		return nil, errors.New("the file has no profiles")
	}
	t := trial.New()
	t.Shape = trial.FullTree
	if d.exporter != "" {
		t.Metadata["exporter"] = d.exporter
	}
	if len(d.profiles) > 1 { // they are often all the threads of an interpreter
		t.Metadata[wellknown.UnrelatedKey] = wellknown.UnrelatedRanks
	}
	paths, err := d.addPaths(t)
	if err != nil {
		return nil, err
	}
	lines := d.sourceLines(t, paths)
	countsCalls := !d.isFrom("pyinstrument") // which makes its events from samples
	for k, p := range d.profiles {
		metric, per, err := p.metric()
		if err != nil {
			return nil, err
		}
		th := t.AddThread(trial.ThreadID{Node: k})
		if p.name != "" {
			th.SetMetadata(wellknown.LabelKey, p.name)
		}
		column := t.Store(trial.Tree, trial.Exclusive, t.AddMetric(metric))
		column.Zeros = true
		for _, c := range p.cells {
			column.Add(th, paths[c.node], c.weight/per)
			if c.calls > 0 && countsCalls {
				t.Store(trial.Tree, trial.Calls, nil).Add(th, paths[c.node], c.calls)
			}
			if metric.Unit == trial.Seconds {
				lines.add(th, c.node, c.weight/per)
			}
		}
		if p.unclosed > 0 {
			t.Incomplete = true
			t.Warn("the profile %.40q ends with %d frames open, which are counted up to its last event", p.name, p.unclosed)
		}
	}
	lines.attach()
	return t, nil
}

// addPaths returns the path of each node.
func (d *document) addPaths(t *trial.Trial) ([]trial.ID, error) {
	var functions namesakes.Table
	paths, linePerFrame := make([]trial.ID, len(d.nodes)), d.linePerFrame()
	for id, n := range d.nodes {
		f := namesakes.Function{Name: "<no stack>"}
		if n.frame >= len(d.frames) {
			return nil, fmt.Errorf("a stack has the frame %d, but there are only %d frames", n.frame, len(d.frames))
		} else if n.frame != noFrame {
			frame := d.frames[n.frame]
			if f = (namesakes.Function{Name: cmp.Or(frame.Name, "<unnamed>"), File: frame.File}); !linePerFrame {
				f.Line = frame.line()
			}
		}
		parent := trial.None
		if n.parent != noNode {
			parent = paths[n.parent]
		}
		paths[id] = t.AddPath(parent, functions.ID(f))
	}
	functions.AddRegions(t)
	return paths, nil
}
