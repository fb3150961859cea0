// View measures the server of `stint view` on a large run: the first screen, each click,
// and the size of the answers. The floor is one pass over one column of the run.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/prose"
	"github.com/stint/stint/internal/web"
	"github.com/stint/stint/trial"
)

var (
	threads = flag.Int("threads", 100_000, "the ranks of the run")
	regions = flag.Int("regions", 500, "its regions")
	serve   = flag.Duration("serve", 0, "print the address, and go on serving for this long")
)

func main() {
	flag.Parse()
	t := makeRun(*threads, *regions)
	site := web.New([]web.Run{{Name: t.Name, Source: []string{t.Name}, Trial: t}}, web.Options{})
	loading := measure.Timed(func() { measure.Check(site.Load()) })()
	server := measure.Must(web.Serve(site, web.Loopback, 0))
	defer server.Close()

	largest := 0
	get := func(path string) time.Duration {
		began := time.Now()
		response := measure.Must(http.Get(server.URL() + path))
		defer response.Body.Close()
		body := measure.Must(io.ReadAll(response.Body))
		if strings.HasPrefix(string(body), `{"error"`) {
			log.Fatalf("%s: %s", path, body)
		}
		largest = max(largest, len(body))
		return time.Since(began)
	}
	column := measure.Must(t.Values(trial.Flat, trial.Exclusive, t.TimeMetric()))
	floor := measure.Timed(func() { column.Total() })()
	size := fmt.Sprintf("%s ranks × %d regions", prose.Grouped(*threads), *regions)
	measure.Ratio("stint view, "+size+": deriving its columns, which is part of loading", loading, floor, 1)
	measure.Ratio("the first screen after that", get(""), floor, 1)
	time.Sleep(2 * time.Second) // the summary is being read
	most := fmt.Sprintf("threads=%d-%d", *threads/100, *threads*9/10)
	for _, click := range [][2]string{
		{"the table", "regions"}, {"the call tree or flame graph", "paths"}, {"the heat map", "heat?bins=400"},
		{"a region's spread", "spread?bins=400&region=kernel_7"}, {"the messages", "matrix?bins=256"}, {"the user events", "events"},
		{"the metadata", "metadata"}, {"the table of most ranks", "regions?" + most}, {"the heat map of most ranks", "heat?bins=1200&" + most},
	} {
		measure.Ratio("a first click on "+click[0], get("ask/"+click[1]), floor, 1)
	}
	measure.Row("the largest answer", prose.Quantity(float64(largest), trial.Bytes), "")
	if *serve > 0 {
		fmt.Println(server.URL())
		time.Sleep(*serve)
	}
}

// makeRun returns a run in which one rank is slow in kernel_7, and the others wait for it.
func makeRun(threads, regions int) *trial.Trial {
	const fanOut, slowKernel, ranksPerHost = 6, 7, 128
	t, random := trial.New(), rand.New(rand.NewPCG(1, 2))
	t.Name, t.Shape = "large", trial.FullTree
	metric := t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	ids, usual := make([]trial.ID, regions), make([]float64, regions)
	ids[0] = t.AddPath(trial.None, t.AddRegion("large"))
	t.Region(0).Program = true
	for i := 1; i < regions-1; i++ {
		ids[i], usual[i] = t.AddPath(ids[(i-1)/fanOut], t.AddRegion(fmt.Sprint("kernel_", i))), 20/float64(i+3)
	}
	wait := regions - 1
	ids[wait] = t.AddPath(ids[0], t.AddRegion("MPI_Allreduce()"))
	ones := slices.Repeat([]float64{1}, regions)
	exclusive, calls := t.Store(trial.Tree, trial.Exclusive, metric), t.Store(trial.Tree, trial.Calls, nil)
	for rank := range threads {
		th, values := t.AddThread(trial.ThreadID{Node: rank}), make([]float64, regions)
		for i := range values {
			values[i] = usual[i] * (1 + 0.05*random.Float64())
		}
		if values[wait] = 21; rank == threads*5/8 {
			values[slowKernel], values[wait] = values[slowKernel]+20, 1
		}
		exclusive.SetRow(th, trial.Row{IDs: ids, Values: values})
		calls.SetRow(th, trial.Row{IDs: ids, Values: ones})
		th.SetMetadata("Hostname", fmt.Sprint("node", rank/ranksPerHost))
		peer := t.AddUserEvent(fmt.Sprint("Message size sent to node ", (rank+threads/10)%threads))
		t.AddSamples(th, peer, trial.Samples{Count: 100, Min: 4096, Max: 4096, Mean: 4096, SumSqr: 100 * 4096 * 4096})
	}
	measure.Check(t.Finish())
	return t
}
