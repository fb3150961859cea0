package speedscope

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/stacks"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// Writer writes one metric, as a sampled profile for each thread.
var Writer = formats.Writer{
	Name:      "speedscope",
	Title:     "speedscope's JSON",
	Extension: ".speedscope.json",
	Text:      true,
	Foreign:   true,
	File:      write,
}

// maxStacks keeps the file within what a browser can parse.
const maxStacks = 1_000_000

type writer struct {
	*bufio.Writer
	stacks *stacks.Stacks
	unit   string
	unfit  int
}

func write(out io.Writer, t *trial.Trial, metrics []*trial.Metric) ([]string, error) {
	s, err := stacks.Of(t, metrics)
	if err != nil {
		return nil, err
	}
	weights, err := s.One()
	if err != nil {
		return nil, err
	}
	w := &writer{Writer: bufio.NewWriter(out), stacks: s, unit: "none"}
	if unit, known := map[trial.Unit]string{trial.Seconds: "seconds", trial.Bytes: "bytes"}[weights.Metric.Unit]; known {
		w.unit = unit
	}
	fmt.Fprintf(w, `{"$schema":%q,"exporter":"stint","name":%s,"shared":{"frames":[`, schema, encode(t.Name))
	for id := range trial.ID(t.Len(trial.Flat)) {
		region := t.Region(id)
		w.separate(int(id))
		w.WriteString(encode(frame{region.Name, region.File, float64(max(region.Line, 0))}))
	}
	w.WriteString("]},\n\"profiles\":[")
	w.profiles(t, weights)
	w.WriteString("]}\n")
	if w.unfit > 0 {
		s.Drop("%d stacks are left out, since a flame graph has no negative or infinite widths", w.unfit)
	}
	return s.Dropped, w.Flush()
}

func encode(value any) string {
	text, _ := json.Marshal(value) // of strings and finite numbers
	return string(text)
}

func (w *writer) separate(index int) {
	if index > 0 {
		w.WriteString(",\n")
	}
}

func (w *writer) profiles(t *trial.Trial, weights stacks.Weights) {
	threads, cells := t.Threads(), 0
	for _, th := range threads {
		cells += len(weights.Column.Row(th).IDs)
	}
	if len(threads) > 1 && cells > maxStacks {
		w.stacks.Drop("the %d threads are added up, since they have over %d stacks", len(threads), maxStacks)
		w.profile(weights.Metric.Name+", all threads", weights.Column.Total())
		return
	}
	naming := humanize.NamingFor(threads)
	for i, th := range threads {
		w.separate(i)
		w.profile(fmt.Sprintf("%s, %s %s", weights.Metric.Name, naming.Noun, naming.ID(th)), weights.Column.Row(th))
	}
}

func (w *writer) profile(name string, row trial.Row) {
	fmt.Fprintf(w, `{"type":"sampled","name":%s,"unit":%q,"samples":[`, encode(name), w.unit)
	var frames []trial.ID
	var line []byte
	weights, sum := []float64{}, 0.0
	for i, stack := range row.IDs {
		weight := row.Values[i]
		if frames = w.stacks.Frames(frames[:0], stack); weight == 0 || len(frames) == 0 {
			continue
		}
		if !(weight > 0) || math.IsInf(sum+weight, 0) {
			w.unfit++
			continue
		}
		line = append(line[:0], '[')
		for _, region := range slices.Backward(frames) {
			line = append(strconv.AppendInt(line, int64(region), 10), ',')
		}
		line[len(line)-1] = ']'
		w.separate(len(weights))
		w.WriteString(string(line))
		weights, sum = append(weights, weight), sum+weight
	}
	fmt.Fprintf(w, "],\n\"weights\":%s,\"startValue\":0,\"endValue\":%s}", encode(weights), encode(sum))
}
