// Package caliper reads what LLNL's Caliper writes: .cali record streams and
// json-split tables. Both are general containers, so an attribute's meaning is
// worked out from its name and properties.
package caliper

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/parts"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Reader reads the files of one run. Those that name no rank are numbered in order.
var Reader = formats.Reader{
	Name:  "caliper",
	Title: "Caliper .cali and json-split",
	Sniff: func(file *formats.File) bool { return isCali(file.Head()) || isTable(file.Head()) },
	Runs:  runs,
	Read:  read,
}

func isCali(head []byte) bool {
	const start = recordPrefix + "node,"
	at := bytes.Index(head, []byte(start))
	return at == 0 || at > 0 && head[at-1] == '\n'
}

// The rows usually come first, and push the rest beyond the head.
var tableHeading = lazyregexp.New(`(?m)^\s*\{\s*"data"\s*:\s*\[\s*\[`)

// tableStart returns the offset of a json-split object, which may follow a job's output, or -1.
func tableStart(head []byte) int {
	if bytes.Contains(head, []byte(`"data"`)) {
		if match := tableHeading.FindIndex(head); match != nil && !bytes.Contains(head[:match[0]], []byte("```")) {
			return match[0]
		}
	}
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) && bytes.Contains(head, []byte(`"column_metadata"`)) {
		return 0
	}
	return -1
}

func isTable(head []byte) bool { return tableStart(head) >= 0 }

// runs takes files for one run only if each starts with a rank of its own. More
// often, a folder collects one file from each run.
func runs(files []*formats.File) [][]*formats.File {
	ranks := map[int]bool{}
	buffer := make([]byte, 32<<10)
	for _, file := range files {
		part, err := readFile(formats.NewMemoryFile(file.Path, file.WithHead(buffer).Head()))
		if err != nil || !part.Ranked || len(part.Threads()) != 1 || ranks[part.Threads()[0].ID.Node] {
			return slices.Collect(slices.Chunk(files, 1))
		}
		ranks[part.Threads()[0].ID.Node] = true
	}
	return formats.OneRun(files)
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	t, err := parts.Read(files, readFile)
	if err != nil {
		return nil, err
	}
	for _, metric := range t.Metrics() {
		addSynonym(t, metric)
	}
	if ranks := t.Metadata["mpi.world.size"]; ranks != "" && holdsSums(t) {
		t.Metadata[wellknown.SummedRanksKey] = ranks
	}
	return t, nil
}

// holdsSums reports whether spot has added up the ranks' main time.
func holdsSums(t *trial.Trial) bool {
	time := t.TimeMetric()
	return t.Metadata["spot.metrics"] != "" && len(t.Threads()) == 1 && time != nil &&
		strings.HasPrefix(cmp.Or(time.Attributes[attributeKey], time.Name), "sum#")
}

// addSynonym lets a metric that goes by its alias be asked for by its attribute's name too.
func addSynonym(t *trial.Trial, metric *trial.Metric) {
	if name := metric.Attributes[attributeKey]; name != "" {
		t.AddMetric(trial.Metric{
			Name: name, Unit: metric.Unit, Rule: metric.Rule, Hidden: true,
			Load: func(view trial.View, kind trial.Kind) (*trial.Column, error) { return t.Values(view, kind, metric) },
		})
	}
}

func readFile(file *formats.File) (parts.Part, error) {
	b := newBuilder()
	readRecords := readCali
	if isTable(file.Head()) {
		readRecords = readTable
	}
	if err := readRecords(b, file); err != nil {
		return parts.Part{}, err
	}
	part, err := b.finish()
	if err != nil {
		return part, file.Errorf("%w", err)
	}
	return part, nil
}
