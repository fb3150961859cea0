package tabular

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

var awkwardNames = []string{"plain", "a,b", `say "hi"`, "two\nlines", " padded ", "=1+1", "+x", "-x", "@x", "f<T>&", "計算", "a;=b"}

// A place is where a value stands in the output.
type place struct{ thread, event, column string }

// sparseTrial returns a random trial with gaps, and every value put into it.
func sparseTrial(seed uint64) (*trial.Trial, map[place]float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	t, values := trial.New(), map[place]float64{}
	metric := t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	for rank := range 3 {
		th := t.AddThread(trial.ThreadID{Node: rank})
		for _, name := range awkwardNames {
			for kind := trial.Inclusive; kind <= trial.Subroutines; kind++ {
				choices := []float64{0, float64(random.Int64()), random.NormFloat64() * math.Pow(10, float64(random.IntN(60)-30))}
				if pick := random.IntN(2 * len(choices)); pick < len(choices) {
					t.Store(trial.Flat, kind, metric).Set(th, t.AddRegion(name), choices[pick])
					values[place{th.ID.String(), name, kind.String()}] = choices[pick]
				}
			}
		}
	}
	return t, values
}

func TestCSVReadsBackExactly(t *testing.T) {
	for seed := range uint64(50) {
		source, want := sparseTrial(seed)
		var out bytes.Buffer
		if err := CSV(&out, source, Selection{trial.Flat, source.Metrics(), aggregate.Each}); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(&out).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		got := map[place]float64{}
		for _, row := range rows[1:] {
			if strings.IndexAny(row[1], "=+-@") == 0 {
				t.Errorf("a spreadsheet would evaluate %q", row[1])
			}
			for i := 4; i < len(row); i++ {
				if value, err := strconv.ParseFloat(row[i], 64); err == nil {
					got[place{row[0], strings.TrimPrefix(row[1], "'"), rows[0][i]}] = value
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

type document struct {
	Threads []thread
	Version int
	Trial   Description
	Events  []event
	Rows    []map[string]any
}

func decodeJSON(t *testing.T, source *trial.Trial, s Selection) (doc document) {
	t.Helper()
	var out bytes.Buffer
	if err := JSON(&out, source, s); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &doc); err != nil {
		t.Fatalf("%v in\n%s", err, out.String())
	}
	return doc
}

func TestJSONReadsBackExactly(t *testing.T) {
	for seed := range uint64(50) {
		source, want := sparseTrial(seed)
		doc := decodeJSON(t, source, Selection{trial.Flat, source.Metrics(), aggregate.Each})
		got := map[place]float64{}
		for _, row := range doc.Rows {
			for key, value := range row {
				if number, ok := value.(float64); ok && key != "id" {
					got[place{row["thread"].(string), doc.Events[int(row["id"].(float64))].Name, key}] = number
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestJSONSaysWhatDiffersBetweenThreads(t *testing.T) {
	source := trial.New()
	source.Shape = trial.FullTree
	source.AddThread(trial.ThreadID{}).SetMetadata("Hostname", "n1")
	open := source.AddPath(source.AddPath(trial.None, source.AddRegion("main")), source.AddRegion("solve"))
	source.AddThread(trial.ThreadID{Node: 1}).Halt = &trial.Halt{Reason: "died", Path: open}

	const want = "[{0.0.0 map[Hostname:n1]  } {1.0.0 map[] died main => solve}]"
	if got := fmt.Sprint(decodeJSON(t, source, Selection{trial.Flat, nil, aggregate.Sum}).Threads); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestJSONOfATree(t *testing.T) {
	source := trial.New()
	source.Shape = trial.FullTree
	source.AddMetric(trial.Metric{Name: "ghost", Hidden: true})
	metric := source.AddMetric(trial.Metric{Name: "rate"})
	leaf := source.AddPath(source.AddPath(trial.None, source.AddRegion("main")), source.AddRegion("a => b"))
	source.Store(trial.Tree, trial.Exclusive, metric).Set(source.AddThread(trial.ThreadID{}), leaf, math.Inf(1))

	doc := decodeJSON(t, source, Selection{trial.Tree, []*trial.Metric{metric}, aggregate.Sum})
	if e := doc.Events[leaf]; e.Name != "a => b" || *e.Parent != 0 || doc.Events[0].Parent != nil {
		t.Errorf("the events are %+v", doc.Events)
	}
	const want = "map[calls:<nil> event:main => a => b exclusive:+Inf id:1 inclusive:+Inf metric:rate subroutines:<nil> thread:* unit:]"
	if got := fmt.Sprint(doc.Rows[1]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := fmt.Sprint(doc.Version, doc.Trial.Metrics); got != "1 [rate]" {
		t.Errorf("the version and metrics are %s", got)
	}
}

func checkCSV(t *testing.T, source *trial.Trial, s Selection, want string) {
	t.Helper()
	var out strings.Builder
	if err := CSV(&out, source, s); err != nil {
		t.Fatal(err)
	}
	if _, rows, _ := strings.Cut(out.String(), "\n"); rows != want {
		t.Errorf("%s: got\n%swant\n%s", s.Threads, rows, want)
	}
}

func TestThreadsCombineByTheMetricsRule(t *testing.T) {
	source := trial.New()
	peak := source.AddMetric(trial.Metric{Name: "peak", Unit: trial.Bytes, Rule: trial.Maximum})
	sent := source.AddMetric(trial.Metric{Name: "sent", Unit: trial.Bytes})
	source.Store(trial.Flat, trial.Exclusive, sent).Zeros = true
	for rank, value := range []float64{10, 50} {
		th := source.AddThread(trial.ThreadID{Node: rank})
		source.Store(trial.Flat, trial.Exclusive, peak).Set(th, source.AddRegion("f"), value)
		source.Store(trial.Flat, trial.Calls, nil).Set(th, source.AddRegion("f"), 3)
	}
	source.AddThread(trial.ThreadID{Node: 2})
	checkCSV(t, source, Selection{trial.Flat, source.Metrics(), aggregate.Sum}, "*,f,peak,bytes,50,,6,\n*,f,sent,bytes,0,,6,\n")
	checkCSV(t, source, Selection{trial.Flat, nil, aggregate.Mean}, "mean,f,,,,,2,\n")
}

func TestUserEventsArePooled(t *testing.T) {
	source := trial.New()
	first, second := source.AddThread(trial.ThreadID{}), source.AddThread(trial.ThreadID{Node: 1})
	size, bare := source.AddUserEvent("size"), source.AddUserEvent("bare")
	source.AddSamples(first, size, trial.Samples{Count: 3, Min: 1, Max: 3, Mean: 2, SumSqr: 14}) // 1, 2 and 3
	source.AddSamples(second, size, trial.Samples{Count: 1, Min: 10, Max: 10, Mean: 10, SumSqr: 100})
	source.AddSamples(second, bare, trial.Samples{Count: 1, Min: math.NaN(), Max: math.NaN(), Mean: 7, SumSqr: math.NaN()})
	checkCSV(t, source, Selection{View: trial.User, Threads: aggregate.Each}, "0.0.0,size,3,1,3,2,14\n1.0.0,size,1,10,10,10,100\n1.0.0,bare,1,,,7,\n")
	checkCSV(t, source, Selection{View: trial.User, Threads: aggregate.Sum}, "*,size,4,1,10,4,114\n*,bare,1,,,7,\n")
	checkCSV(t, source, Selection{View: trial.User, Threads: aggregate.Mean}, "mean,size,2,1,10,4,57\nmean,bare,0.5,,,7,\n")
}

func TestNoCellIsAFormula(t *testing.T) {
	for name, guarded := range map[string]bool{
		"=1": true, "\t=1": true, "\r+1": true, "\n-1": true, "  @x": true, " \t\u00a0=1": true, "\ufeff=1": true, "＝1": true, "\tx": true,
		" x": false, "a=1": false, "計算": false,
	} {
		source := trial.New()
		metric := source.AddMetric(trial.Metric{Name: name, Unit: trial.Unit(name)})
		source.Store(trial.Flat, trial.Exclusive, metric).Set(source.AddThread(trial.ThreadID{}), source.AddRegion(name), 1)
		var out bytes.Buffer
		row := func(yield func([]any, error) bool) { yield([]any{name, []byte(name)}, nil) }
		if err := errors.Join(CSV(&out, source, Selection{trial.Flat, source.Metrics(), aggregate.Each}), ResultCSV(&out, []string{name, name}, row)); err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(out.String(), "'"+name); guarded && got != 7 || !guarded && got != 0 {
			t.Errorf("%q has an apostrophe %d times in %q", name, got, &out)
		}
	}
}
