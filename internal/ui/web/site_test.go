package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func siteOf(trials ...*trial.Trial) *Site {
	var runs []Run
	for _, t := range trials {
		runs = append(runs, Run{Name: t.Name, Source: []string{t.Name}, Trial: t})
	}
	return New(runs, Options{})
}

func ask[Answer any](t *testing.T, site *Site, topic, parameters string) Answer {
	t.Helper()
	q, err := url.ParseQuery(parameters)
	must(t, err)
	answer, err := site.answer(topic, query{q})
	must(t, err)
	return answer.(Answer)
}

func same(a exact, b float64) bool {
	return math.Abs(float64(a)-b) <= 1e-9*math.Abs(b)+1e-12 || math.IsNaN(float64(a)) && math.IsNaN(b)
}

func TestOnlyTheOwnerIsServed(t *testing.T) {
	server, err := Serve(siteOf(trialtest.Ring(t, 4, 1)), Loopback, 0)
	must(t, err)
	defer server.Close()
	root := strings.TrimSuffix(server.URL(), server.token+"/")
	for _, c := range []struct {
		method, url, host, origin string
		want                      int
	}{
		{"GET", root, "", "", 403}, {"GET", root + "ask/regions", "", "", 403}, {"GET", root + server.token[1:] + "/", "", "", 403},
		{"GET", server.URL(), "rebound.example", "", 403}, {"GET", server.URL(), "localhost.example:80", "", 403},
		{"GET", server.URL() + "ask/regions", "", "http://other.example", 403}, {"GET", server.URL(), "", "null", 403},
		{"POST", server.URL(), "", "", 405},
		{"GET", server.URL() + "..%2fsite.go", "", "", 404}, {"GET", server.URL() + "..%2feslint.config.js", "", "", 400}, {"GET", server.URL() + "index.html", "", "", 404},
		{"GET", server.URL(), "", "", 200}, {"GET", server.URL() + "main.js", "localhost:8080", "http://localhost:8080", 200},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, c.url, nil)
		must(t, err)
		if request.Host = c.host; c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != c.want || c.want != 200 && bytes.Contains(body, []byte("solve")) {
			t.Errorf("%+v: status %d, %.60q", c, response.StatusCode, body)
		}
		select {
		case <-server.Viewed():
			if c.want == 403 {
				t.Errorf("%+v counts as a viewer", c)
			}
		default:
		}
	}
}

func TestOneSlowRankShowsInABin(t *testing.T) {
	site := siteOf(trialtest.Ring(t, 5000, 1))
	h := ask[*heat](t, site, "heat", "bins=10")
	if want := (series{12, 8, 8, 8, 8, 8, 8, 8, 8, 8}); h.Rows[0].Name != "solve" || !slices.Equal(h.Rows[0].Values, want) || h.Last[0] != "499" {
		t.Errorf("the heat map starts with %+v, up to rank %s", h.Rows[0], h.Last[0])
	}
	if s := ask[*spread](t, site, "spread", "bins=10&region=solve"); s.Highs[0] != 12 || s.Lows[0] != 8 || s.Largest[0] != (threadValue{"2", "node1", 12}) || s.Median != 8 {
		t.Errorf("the spread is %+v", s)
	}
	if m := ask[*matrix](t, site, "matrix", "bins=2"); !slices.Equal(m.Messages, series{24990, 10, 10, 24990}) {
		t.Errorf("the matrix is %v", m.Messages)
	}
}

func TestMPIsOwnFunctionsAreColouredAsTheCall(t *testing.T) {
	run := trialtest.Ring(t, 4, 1)
	inner := run.AddPath(3, run.AddRegion("opal_progress"))
	run.Store(trial.Tree, trial.Exclusive, run.TimeMetric()).Set(run.Threads()[0], inner, 1)
	found := ask[*rows](t, siteOf(run), "paths", "find=opal").Rows
	if len(found) != 3 || found[0].Activity != "computation" || found[2].Activity != "waiting" {
		t.Errorf("the paths are %+v", found)
	}
}

func TestNoAnswerPassesTwoMegabytes(t *testing.T) {
	crowded := func(scale float64) *trial.Trial {
		run := trialtest.Ring(t, 1500, scale)
		th, random := run.Threads()[0], rand.New(rand.NewPCG(1, 1))
		for i := range 3000 {
			name := fmt.Sprint(strings.Repeat(`operator<"T", \>::`, 40), i, strings.Repeat("x", 300))
			path := run.AddPath(0, run.AddRegion(name))
			run.Store(trial.Tree, trial.Exclusive, run.TimeMetric()).Set(th, path, random.Float64()*scale)
			run.Store(trial.Tree, trial.Calls, nil).Set(th, path, 7)
			run.AddSamples(th, run.AddUserEvent(name), trial.Samples{Count: 3, Min: random.Float64(), Max: 2 + random.Float64(), Mean: 1 + random.Float64(), SumSqr: 30})
			run.Metadata[name] = name + name
			th.SetMetadata(name, name)
		}
		return run
	}
	site := siteOf(crowded(1), crowded(1.1))
	for _, topic := range []string{"overview", "regions", "paths", "callers", "lines", "place", "heat", "spread", "matrix", "files", "events", "metadata", "diff"} {
		if reply := site.reply(topic, query{url.Values{"bins": {"99999"}}}); len(reply) > 2_000_000 || bytes.HasPrefix(reply, []byte(`{"error`)) {
			t.Errorf("%s: %d bytes: %.80s", topic, len(reply), reply)
		}
	}
	last := site.runs[0].profile.labels[3003]
	if found := ask[*rows](t, site, "regions", "find=2999x").Rows; len(found) != 1 || found[0].Name != last {
		t.Errorf("a search among the rows that are left out finds %+v", found)
	}
}

func TestADivisionByZeroSpoilsNoSpread(t *testing.T) {
	q := url.Values{"metric": {"=8 / (12 - metric::time(e))"}, "region": {"solve"}}
	if s := ask[*spread](t, siteOf(trialtest.Ring(t, 4, 1)), "spread", q.Encode()); s.Max != 2 || !same(s.Mean, 8./(12-9)) || !strings.Contains(strings.Join(s.Notes, ""), "overflows on 1 rank") {
		t.Errorf("the spread is %+v", s)
	}
}

func TestAnExportedDifferenceHasEveryMetric(t *testing.T) {
	runs := []*trial.Trial{trialtest.Ring(t, 4, 1), trialtest.Ring(t, 4, 2)}
	for _, run := range runs {
		run.Store(trial.Tree, trial.Exclusive, run.AddMetric(trial.Metric{Name: "FLOPS", Unit: trial.Count})).Set(run.Threads()[0], 1, 5)
	}
	var file bytes.Buffer
	_, err := siteOf(runs...).Export(&file)
	if must(t, err); !strings.Contains(file.String(), `"diff\nmetric=FLOPS":{"a"`) {
		t.Error("the menu offers a metric whose difference the file lacks")
	}
}

func TestAnExportDoesNotStopJustShortOfTheLastRank(t *testing.T) {
	run, err := format.Open(formattest.Corpus(t, "cube", "fastest-mpi-unordered-ids", "data"))
	must(t, err)
	var file bytes.Buffer
	reduced, err := siteOf(run).Export(&file)
	if must(t, err); strings.Contains(strings.Join(reduced, "\n"), "shown alone") || file.Len() > exportBudget*5/4 {
		t.Errorf("the file has %d bytes, and %q", file.Len(), reduced)
	}
}

func TestAFormulaCannotReadTheEnvironment(t *testing.T) {
	t.Setenv("STINT_TEST_SECRET", "4242")
	reply := siteOf(trialtest.Ring(t, 4, 1)).reply("regions", query{url.Values{"metric": {`=env("STINT_TEST_SECRET")`}}})
	if bytes.Contains(reply, []byte("4242")) || !bytes.Contains(reply, []byte("environment")) {
		t.Errorf("got %s", reply)
	}
}

func TestEveryProfileHasEveryView(t *testing.T) {
	for _, c := range formattest.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			run, err := format.Open(c.Paths...)
			must(t, err)
			site := siteOf(run)
			for _, topic := range []string{"overview", "regions", "paths", "callers", "lines", "place", "heat", "spread", "matrix", "files", "events", "metadata"} {
				if reply := site.reply(topic, query{url.Values{}}); bytes.HasPrefix(reply, []byte(`{"error`)) && run.Len(trial.Flat) > 0 {
					t.Errorf("%s: %s", topic, reply)
				}
			}
		})
	}
}

func FuzzQuestions(f *testing.F) {
	for _, seed := range []string{"threads=0.0.0-1,3&zoom=1&bins=-1", "threads=3-1", "threads=-&page=9", "metric==1/0&region=solve", "run=7&a=1&b=1&find=("} {
		f.Add(seed)
	}
	site := siteOf(trialtest.Ring(f, 4, 1), trialtest.Ring(f, 8, 1))
	f.Fuzz(func(t *testing.T, parameters string) {
		for _, topic := range []string{"overview", "regions", "paths", "callers", "lines", "place", "heat", "spread", "matrix", "files", "events", "metadata", "diff", "scale", "timeseries", "now", "threads", "text"} {
			q, _ := url.ParseQuery(parameters)
			if reply := site.reply(topic, query{q}); !json.Valid(reply) {
				t.Errorf("%s: %s", topic, reply)
			}
		}
	})
}
