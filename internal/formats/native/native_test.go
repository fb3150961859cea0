package native

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/testenv/waitstest"
	"github.com/stint/stint/trial"
)

// sample has something of everything.
func sample() *trial.Trial {
	t := trial.New()
	t.Name, t.ID, t.Format, t.Shape, t.Incomplete = "heat", 7, "cube", trial.FullTree, true
	t.Warnings, t.Metadata["command"] = []string{"rank 1 was killed"}, "./heat -n 4"
	t.Attachments = map[string][]byte{"remapping.spec": {0, 0xff}}
	t.SetOriginalThreads(64)

	main := t.AppendRegion(trial.Region{Name: "main", Program: true, Module: "heat", File: "heat.c", Line: 3, EndLine: 40})
	solve := t.AppendRegion(trial.Region{Name: "solve\xff\n", Groups: []string{"A", "B"}, Phase: true, Attributes: map[string]string{"role": "loop"},
		Class: trial.Class{Paradigm: trial.MPI, Activity: trial.Starting, Role: trial.RoleBarrier, Call: "MPI_Init", Sampled: true}})
	twin := t.AppendRegion(trial.Region{Name: "main", Repeats: true})
	root := t.AppendPath(trial.None, main)
	first, second := t.AppendPath(root, solve), t.AppendPath(root, solve)
	leaf := t.AppendPath(second, twin)
	t.SetPathAttributes(second, map[string]string{"line": "12"})

	killed, whole := t.AddThread(trial.ThreadID{Node: 1, Thread: 2}), t.AddThread(trial.ThreadID{})
	t.AddThread(trial.ThreadID{Node: 5, Context: 1}).Metadata = map[string]string{}
	killed.Halt = &trial.Halt{Reason: "killed by SIGKILL", Path: leaf, Seconds: 0.25, Cause: trial.Cause{Kind: trial.Signaled, Code: 9},
		Stack: &trial.Frame{Function: "solve", File: "heat.c", Line: 7, Caller: &trial.Frame{Function: "main"}}}
	row := &trial.Communicator{Name: "row", Ranks: []trial.RankRange{{First: 1, Last: 3}}, Collectives: []trial.Collective{
		{Number: 7, Call: "MPI_Bcast", Root: 2, Ranks: []trial.RankRange{{First: 2, Last: 3}}, Stack: killed.Halt.Stack.Caller},
	}}
	killed.Halt.State, killed.Halt.Detail, killed.Halt.Seen = trial.StateFailed, "stack overflow", 1.7e9
	killed.Halt.Pending = []trial.Operation{
		{Kind: trial.ReceiveOperation, Communicator: row, Peer: trial.Any, Tag: 4, Stray: &trial.Operation{Kind: trial.SendOperation, Communicator: row, Peer: 3, Tag: 5}},
		{Kind: trial.CollectiveOperation, Communicator: row, Number: 8, Matched: true}, {Kind: trial.FinalizeOperation},
	}
	killed.Halt.Others = []*trial.Halt{{Path: trial.None, State: trial.StateBlocked, Seconds: 3, Stack: &trial.Frame{Function: "sleep", Library: true}}}
	killed.Host, killed.Kind, killed.Parent = "b", trial.MergedProcesses, &trial.ThreadID{Node: 1}
	t.Absences = []trial.Absence{{Ranks: []trial.RankRange{{First: 2, Last: 4}, {First: 6, Last: 6}}, Host: "c", Seconds: 1.5, Reason: "c was lost"}}
	killed.SetMetadata("host", "b")

	mpi := t.AddMetric(trial.Metric{Name: "mpi", Unit: trial.Seconds, Hidden: true, Attributes: map[string]string{"url": "x"}})
	time := t.AddMetric(trial.Metric{Name: "time", Unit: trial.Seconds, Main: true, Description: "Wall clock"})
	mpi.Parent = time
	peak := t.AddMetric(trial.Metric{Name: "peak", Unit: trial.Bytes, Rule: trial.Maximum, Parent: mpi})
	for _, th := range []*trial.Thread{whole, killed} {
		t.Store(trial.Tree, trial.Exclusive, time).SetRow(th, trial.Row{IDs: []trial.ID{root, first, leaf}, Values: []float64{0.1, 0, 1e-9}})
	}
	t.Store(trial.Tree, trial.Inclusive, mpi).Zeros = true
	t.Store(trial.Tree, trial.Calls, nil).Add(whole, first, 1<<53)
	peaks := t.Store(trial.Flat, trial.Exclusive, peak)
	peaks.Add(killed, solve, math.Inf(1))
	peaks.Aggregates = aggregates{trial.Row{IDs: []trial.ID{1}, Values: []float64{3}}, trial.Row{IDs: []trial.ID{0}, Values: []float64{-2}}}
	t.AddSamples(killed, t.AddUserEvent("bytes"), trial.Samples{Count: 2, Min: 1, Max: 3, Mean: 2, SumSqr: math.NaN()})

	lines := &trial.Lines{}
	lines.Seconds.Add(killed, lines.Add(trial.Line{Path: leaf, Function: "inlined", File: "heat.h", Number: 5}), 1e-9)
	lines.Seconds.Add(whole, lines.Add(trial.Line{Path: trial.None, Function: "main", File: "heat.c", Number: 9}), 0.1)
	t.SetLines(func() (*trial.Lines, error) { return lines, nil })
	t.SetTimeSeries(func() (*trial.TimeSeries, error) {
		return &trial.TimeSeries{Colours: map[string]string{"evol": "#ff0000"}, NoMarks: true, Warnings: []string{"c.curve is cut short"}, Nodes: []*trial.Readings{
			{Times: []float64{1.8e9, 1.8e9 + 0.25}, Tracks: []trial.Track{{Kind: "mark", Name: "evol", Colour: "#123456", Values: []float64{0, 1.0 / 7}}}},
			{Times: []float64{1, 2, 3}, Tracks: []trial.Track{{Rank: 1, Kind: "sum", Values: []float64{0, -2, 5}}, {Rank: 5, Kind: "mpi", Values: []float64{0, 0, 1}}}, Unfinished: true},
		}}, nil
	})
	t.SetTimelines(func(th *trial.Thread) (*trial.Timeline, error) {
		return map[*trial.Thread]*trial.Timeline{killed: {
			Edges: []float64{0, 0.1, 0.2, 0.3, 7}, Shares: []trial.Share{{Path: leaf, Seconds: 0.01}, {Path: root, Seconds: 0.09}, {Bin: 3, Path: first, Seconds: 6, Calls: 2.5}},
		}}[th], nil
	})
	t.SetTraces(func(th *trial.Thread) (*trial.Trace, error) {
		return map[*trial.Thread]*trial.Trace{whole: {Times: []int64{5, 5, 1 << 40}, Paths: []trial.ID{root, leaf, trial.None}, Exchanges: []trial.Exchange{
			{Kind: trial.ReceiveOperation, Peer: trial.Any, Tag: trial.Any, Request: math.MaxUint32, Posts: true, Communicator: math.MaxUint64},
			{Kind: trial.SendOperation, Step: 1, Peer: 5, Tag: 9, Bytes: 1 << 33, Posts: true, Completes: true},
			{Kind: trial.CollectiveOperation, Step: 1, Request: 3, Completes: true},
		}}}[th], nil
	})
	return t
}

func encode(tb testing.TB, t *trial.Trial, metrics ...*trial.Metric) []byte {
	tb.Helper()
	if metrics == nil {
		metrics = t.Metrics()
	}
	var content bytes.Buffer
	if dropped, err := Writer.File(&content, t, metrics); err != nil || len(dropped) > 0 {
		tb.Fatalf("writing drops %q, and fails with %v", dropped, err)
	}
	return content.Bytes()
}

func inMemory(content []byte) *formats.File { return formats.NewMemoryFile("run.stint", content) }

func TestNothingIsLost(t *testing.T) {
	got := formattest.Read(t, Reader, inMemory(encode(t, sample())))
	formattest.CheckSame(t, formattest.Describe(got), formattest.Describe(sample()))
	if got.Name != "heat" || got.Origin != "cube" {
		t.Errorf("the name is %q and the origin %q", got.Name, got.Origin)
	}
	if !bytes.Equal(encode(t, got), encode(t, sample())) {
		t.Error("writing it again gives other bytes")
	}
}

func randomTrial(seed uint64, threads, rows int) *trial.Trial {
	random := rand.New(rand.NewPCG(seed, 0))
	t := trial.New()
	t.Shape = trial.Shape(seed % 3)
	for id := range rows {
		if region := t.AppendRegion(trial.Region{Name: fmt.Sprint("f", random.IntN(rows))}); t.Shape != trial.FlatList {
			t.AppendPath(trial.ID(random.IntN(id+1)-1), region)
		}
	}
	column := t.Store(trial.Tree, trial.Exclusive, t.AddMetric(trial.Metric{Name: "TIME"}))
	lines := &trial.Lines{}
	for node := range threads {
		th, gap := t.AddThread(trial.ThreadID{Node: random.IntN(9), Thread: node}), 1+random.IntN(3)
		for id := random.IntN(2) * random.IntN(rows+1); id < rows; id += gap {
			column.Add(th, trial.ID(id), random.NormFloat64())
			lines.Seconds.Add(th, lines.Add(trial.Line{Path: trial.None, File: "a.c", Number: id}), random.Float64())
		}
	}
	t.SetLines(func() (*trial.Lines, error) { return lines, nil })
	return t
}

func TestRandomTrialsComeBack(t *testing.T) {
	for seed := range uint64(30) {
		want := randomTrial(seed, 1+int(seed), int(seed*seed))
		if seed == 1 {
			want = randomTrial(seed, 700, 1500) // several blocks
		}
		formattest.CheckSame(t, formattest.Describe(formattest.Read(t, Reader, inMemory(encode(t, want)))), formattest.Describe(want))
	}
}

// repetitive has leaves, each with one caller. Only its flat inclusive values are news.
func repetitive(threads, regions int, value func() float64) *trial.Trial {
	t := trial.New()
	t.Shape = trial.FullTree
	metric := t.AddMetric(trial.Metric{Name: "TIME"})
	for r := range regions {
		t.AppendRegion(trial.Region{Name: fmt.Sprint("f", r)})
	}
	for r := range regions {
		t.AppendPath(trial.None, trial.ID(regions-1-r))
	}
	for node := range threads {
		th := t.AddThread(trial.ThreadID{Node: node})
		for r := node % 2; r < regions; r++ {
			v := value()
			for _, kind := range []trial.Kind{trial.Inclusive, trial.Exclusive} {
				t.Store(trial.Flat, kind, metric).Add(th, trial.ID(r), v)
				t.Store(trial.Tree, kind, metric).Add(th, trial.ID(regions-1-r), v)
			}
		}
		t.Store(trial.Tree, trial.Exclusive, metric).Set(th, trial.ID(regions-1), value())
	}
	return t
}

func TestRepeatsAndTicksAreSmallAndExact(t *testing.T) {
	const threads, regions = 300, 500 // two blocks
	random := rand.New(rand.NewPCG(1, 0))
	odd := []float64{math.Copysign(0, -1), 0, -3, math.NaN(), math.Inf(1), 5e-324, 1 << 48, 1<<48 - 1, 1e300, 0.1 + 1e-17, 1e-9, 1.0 / 3}
	for name, c := range map[string]struct {
		value func() float64
		bytes int
	}{
		"floats":       {random.Float64, 8},
		"microseconds": {func() float64 { return float64(random.IntN(1<<23)) / 1e6 }, 4},
		"nanoseconds":  {func() float64 { return float64(random.IntN(1<<23)) / 1e9 }, 4},
		"odd":          {func() float64 { return odd[random.IntN(len(odd))] }, 8},
	} {
		want := repetitive(threads, regions, c.value)
		content := encode(t, want)
		if len(content) > c.bytes*threads*regions {
			t.Errorf("%s: %d bytes for %d values", name, len(content), threads*regions)
		}
		got := formattest.Read(t, Reader, inMemory(content))
		for _, k := range slices.Backward(keys(want, want.Metrics())[:4]) {
			read, err := got.Values(k.view, k.kind, got.Metrics()[0])
			for i, th := range want.Threads() {
				if written := want.Store(k.view, k.kind, k.metric).Row(th); err != nil || !sameBits(read.Row(got.Threads()[i]), written) {
					t.Fatalf("%s: thread %d of %v differs, or %v", name, i, k, err)
				}
			}
		}
	}
}

func sameBits(a, b trial.Row) bool {
	return slices.Equal(a.IDs, b.IDs) && slices.EqualFunc(a.Values, b.Values, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
}

func TestChosenMetricsKeepTheirHierarchy(t *testing.T) {
	whole := sample()
	got := formattest.Read(t, Reader, inMemory(encode(t, whole, whole.Metric("peak"), whole.Metric("time"))))
	if len(got.Metrics()) != 2 || got.Metric("peak").Parent != got.Metric("time") {
		t.Errorf("the metrics are %+v", got.Metrics())
	}
}

func TestAMetricIsLoadedAlone(t *testing.T) {
	content := encode(t, sample())
	content[headerSize+10] ^= 1 // within the first column, which is mpi's
	got := formattest.Read(t, Reader, inMemory(content))
	formattest.Check(t, got, formattest.Fact{View: trial.Flat, Row: "solve\xff\n", Kind: trial.Inclusive, Value: 2e-9})
	const want = "metric mpi: run.stint: offset 12: the block is damaged"
	if _, err := got.Values(trial.Flat, trial.Exclusive, got.Metric("mpi")); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("loading fails with %v, want %q", err, want)
	}
	if _, err := Writer.File(io.Discard, got, got.Metrics()); err == nil {
		t.Error("the damaged metric is written as if it were empty")
	}
}

func TestLinesAndTheTimeSeriesAreLoadedAlone(t *testing.T) {
	content := encode(t, sample())
	indexSize := int(binary.LittleEndian.Uint64(content[len(content)-trailerSize:]))
	content[len(content)-trailerSize-indexSize-1] ^= 1 // within the last block, which is a node's
	got := formattest.Read(t, Reader, inMemory(content))
	if lines, err := got.Lines(); err != nil || len(lines.All()) != 2 {
		t.Errorf("the lines are %v, %v", lines, err)
	}
	if _, err := got.TimeSeries(); !got.HasTimeSeries() || err == nil || !strings.Contains(err.Error(), "time series: run.stint: offset") {
		t.Errorf("loading fails with %v", err)
	}
}

func TestPutInAnOpenedFile(t *testing.T) {
	got := formattest.Read(t, Reader, inMemory(encode(t, sample())))
	if err := got.PutCalls(trial.ThreadID{Node: -1}, "new", 1); err != nil {
		t.Fatal(err)
	}
	if mean, _ := got.UserEventMean(trial.ThreadID{Node: 1, Thread: 2}, "bytes"); mean != 2 {
		t.Errorf("a new first thread changed a mean to %v", mean)
	}
}

func TestRefusals(t *testing.T) {
	content := encode(t, sample())
	newer := slices.Clone(content)
	older := slices.Clone(content)
	newer[len(magic)], older[len(magic)] = 4, 1
	for want, files := range map[string][]*formats.File{
		"version 4, and this stint reads up to 3": {inMemory(newer)},
		"version 1, which no release":             {inMemory(older)},
		"offset 100: the file is cut short":       {inMemory(content[:100])},
		"does not start as a stint trial":         {inMemory(nil)},
		"separate trials":                         {inMemory(content), inMemory(content)},
	} {
		if _, err := formattest.TryRead(Reader, files...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("reading fails with %v, want %q", err, want)
		}
	}
}

// A changed bit is either noticed or, as in a frame's unused flags, without effect.
func TestDamageIsNeverMisread(t *testing.T) {
	content, want := encode(t, sample()), formattest.Describe(sample())
	for i := range content {
		if _, err := formattest.TryRead(Reader, inMemory(content[:i])); err == nil {
			t.Errorf("the first %d bytes are accepted", i)
		}
		damaged := slices.Clone(content)
		damaged[i] ^= 1 << (i % 8)
		if got, err := formattest.TryRead(Reader, inMemory(damaged)); err == nil {
			if _, err := Writer.File(io.Discard, got, got.Metrics()); err == nil {
				formattest.CheckSame(t, formattest.Describe(got), want)
			}
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorIsReturned(t *testing.T) {
	if _, err := Writer.File(fullDisk{}, sample(), nil); !errors.Is(err, errFull) {
		t.Errorf("writing fails with %v", err)
	}
}

func TestLongTracesComeBackSmall(t *testing.T) {
	job := waitstest.Mixed(2, 40_000) // several blocks of steps and of exchanges
	content := encode(t, job.Trial)
	formattest.CheckSame(t, formattest.Describe(formattest.Read(t, Reader, inMemory(content))), formattest.Describe(job.Trial))
	if steps := len(job.Traces[0].Times); len(job.Traces[0].Exchanges) <= blockSteps || len(content) > steps/10 {
		t.Errorf("twice %d steps that repeat take %d bytes", steps, len(content))
	}
}

// FuzzEvents reaches the decoders of timelines and traces.
func FuzzEvents(f *testing.F) {
	var timeline, steps, exchanges encoder
	t := sample()
	binned, _ := t.Timeline(t.Threads()[1])
	trace, _ := t.Trace(t.Threads()[0])
	timeline.timeline(binned)
	steps.steps(trace.Times, trace.Paths)
	exchanges.exchanges(trace.Exchanges)
	f.Add(timeline.bytes, steps.bytes, exchanges.bytes)
	f.Fuzz(func(test *testing.T, timeline, steps, exchanges []byte) {
		t, trace := sample(), &trial.Trace{}
		d := [3]decoder{{bytes: timeline}, {bytes: steps}, {bytes: exchanges}}
		binned := d[0].timeline(t.Len(trial.Tree))
		d[1].steps(trace, t.Len(trial.Tree))
		if d[2].exchanges(trace); cmp.Or(d[0].end(), d[1].end(), d[2].end(), checkTrace(trace)) != nil {
			return
		}
		t.SetTimelines(func(*trial.Thread) (*trial.Timeline, error) { return binned, nil })
		t.SetTraces(func(*trial.Thread) (*trial.Trace, error) { return trace, nil })
		formattest.CheckSame(test, formattest.Describe(formattest.Read(test, Reader, inMemory(encode(test, t)))), formattest.Describe(t))
	})
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Reader, "run.stint", string(encode(f, sample()))) }

// FuzzInflated reaches the decoders, which checksums hide from FuzzRead.
func FuzzInflated(f *testing.F) {
	var index, rows, list, readings encoder
	t := sample()
	lines, _ := t.Lines()
	series, _ := t.TimeSeries()
	index.index(t, t.Metrics(), contents{
		[]layout{{key: key{trial.Tree, trial.Calls, nil}, blocks: []block{{rows: 3}}}}, make([]eventsLayout, 3), &linesLayout{seconds: []block{{rows: 3}}}, &seriesLayout{*series, []block{{}}},
	})
	rows.rows([]trial.Row{{IDs: []trial.ID{0, 2}, Values: []float64{1, 2}}, {IDs: []trial.ID{0, 2}, Values: []float64{3, 0.4}}, {}}, original{})
	list.lineList(lines)
	readings.readings(series.Nodes[1])
	f.Add(false, index.bytes, rows.bytes, list.bytes, readings.bytes)
	for _, name := range []string{"killed", "lost"} {
		f.Add(true, inflatedIndex(f, released(name)), []byte{}, []byte{}, []byte{})
	}
	f.Fuzz(func(test *testing.T, version2 bool, index, rows, list, readings []byte) {
		d := decoder{bytes: index, version2: version2}
		t, _ := d.index()
		if d.end() != nil || t.Finish() != nil {
			return
		}
		d = decoder{bytes: rows}
		for i, row := range d.rows(len(t.Threads()), t.Len(trial.Tree), original{}) {
			t.Store(trial.Tree, trial.Calls, nil).SetRow(t.Threads()[i], row)
		}
		d = decoder{bytes: list}
		if lines := d.lineList(len(regionsOfPaths(t))); d.end() == nil {
			t.SetLines(func() (*trial.Lines, error) { return lines, nil })
		}
		d = decoder{bytes: readings}
		if node := d.readings(); d.end() == nil && node.Validate() == nil {
			t.SetTimeSeries(func() (*trial.TimeSeries, error) { return &trial.TimeSeries{Nodes: []*trial.Readings{node}}, nil })
		}
		if _, err := t.Lines(); err == nil && t.Finish() == nil {
			again := formattest.Read(test, Reader, inMemory(encode(test, t)))
			formattest.CheckSame(test, formattest.Describe(again), formattest.Describe(t))
		}
	})
}

func inflatedIndex(tb testing.TB, file *formats.File) (index []byte) {
	content, err := file.OpenAt()
	if err != nil {
		tb.Fatal(err)
	}
	s := &source{file: file, content: content}
	b, err := s.findIndex()
	if err := cmp.Or(err, s.decode(b, func(d *decoder) { index = slices.Clone(d.take(int64(len(d.bytes)))) })); err != nil {
		tb.Fatal(err)
	}
	return index
}
