//go:build unix

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/ui/web"
	"github.com/stint/stint/trial"
)

const regions, seconds = 20, 100

// skeleton has a root and its callees on each rank.
func skeleton(ranks int) *trial.Trial {
	t := trial.New()
	t.Shape = trial.FullTree
	row := trial.Row{IDs: []trial.ID{t.AddPath(trial.None, t.AddRegion("main"))}, Values: slices.Repeat([]float64{float64(seconds) / regions}, regions)}
	for i := 1; i < regions; i++ {
		row.IDs = append(row.IDs, t.AddPath(0, t.AddRegion(fmt.Sprint("function", i))))
	}
	time := t.Store(trial.Tree, trial.Exclusive, t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds, Main: true}))
	for rank := range ranks {
		time.SetRow(t.AddThread(trial.ThreadID{Node: rank}), row)
	}
	return t
}

// binned makes each timeline when it is asked for, as a run's reader and a trial file's do.
func binned(ranks int) *trial.Trial {
	const bins, inABin = 128, 5
	t := skeleton(ranks)
	t.SetTimelines(func(th *trial.Thread) (*trial.Timeline, error) {
		line, random := &trial.Timeline{Edges: []float64{0}}, rand.New(rand.NewPCG(1, uint64(th.ID.Node)))
		for bin := range int32(bins) {
			line.Edges = append(line.Edges, float64(bin+1)*seconds/bins)
			for range inABin {
				line.Shares = append(line.Shares, trial.Share{Bin: bin, Path: trial.ID(random.IntN(regions)), Seconds: float32(seconds) / bins / inABin})
			}
		}
		return line, nil
	})
	return t
}

func traced(ranks, events int) *trial.Trial {
	t := skeleton(ranks)
	t.SetTraces(func(th *trial.Thread) (*trial.Trace, error) {
		steps, random := events/ranks, rand.New(rand.NewPCG(2, uint64(th.ID.Node)))
		trace := &trial.Trace{Times: make([]int64, steps), Paths: make([]trial.ID, steps)}
		for i := 1; i < steps; i++ {
			trace.Times[i], trace.Paths[i] = trace.Times[i-1]+random.Int64N(2e9*seconds/int64(steps)), trial.ID(i%2*(1+random.IntN(regions-1)))
		}
		trace.Paths[steps-1] = trial.None
		return trace, nil
	})
	return t
}

// zoom takes the slowest of some views, from the whole run to a millisecond of it. The first has loaded the traces.
func zoom(what string, t *trial.Trial) {
	measure.Check(t.Finish())
	server := measure.Must(web.Serve(web.New([]web.Run{{Trial: t}}, web.Options{}), web.Loopback, 0))
	defer server.Close()
	ask := func(question string) time.Duration {
		return measure.Timed(func() {
			response := measure.Must(http.Get(server.URL() + "ask/" + question))
			defer response.Body.Close()
			if answer := string(measure.Must(io.ReadAll(response.Body))); response.StatusCode != http.StatusOK || strings.HasPrefix(answer, `{"error"`) {
				measure.Check(fmt.Errorf("%s: %s", question, answer))
			}
		})()
	}
	first, slowest := ask("timeline"), time.Duration(0)
	for _, question := range []string{"shade=waiting", "span=10:90", "span=30:50", "span=40:41", "span=40:40.001", "threads=0-31"} {
		times := []time.Duration{ask("timeline?" + question), ask("timeline?" + question), ask("timeline?" + question)}
		slices.Sort(times)
		slowest = max(slowest, times[1])
	}
	measure.Row("the timeline of "+what+": the slowest zoom", slowest.Round(time.Millisecond).String(), "the first picture takes "+first.Round(time.Millisecond).String())
	measure.Row("the profile of half of that run", ask("regions?span=25:75").Round(time.Millisecond).String(), "")
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	measure.Memory("the memory taken so far", int64(memory.Sys))
}
