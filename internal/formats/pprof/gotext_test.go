package pprof_test

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/debug"
	gopprof "runtime/pprof"
	"strings"
	"sync"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/pprof"
	"github.com/stint/stint/trial"
)

const goMutex = `--- mutex:
cycles/second=2000000000
sampling period=3
3000000000 6 @ 0x11 0x21
#	0x10	sync.(*Mutex).Unlock+0x5b	sync/mutex.go:65
#	0x20	main.work+0xe		/my code/main.go:14

1000000000 3 @ 0x21
#	0x20	main.work+0xe		/my code/main.go:14

`

const goGoroutines = `goroutine profile: total 4
3 @ 0x11 0x21
# labels: {"a":"b"}
#	0x20	main.idle+0xe	main.go:16

1 @ 0x0 0x0
#	0x0

`

var kept [][]byte

//go:noinline
func contend(done <-chan struct{}) {
	var mu sync.Mutex
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for range 500 {
				mu.Lock()
				kept = append(kept, make([]byte, 10<<10))
				runtime.Gosched()
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	for range 3 {
		workers.Add(1)
		go idle(&workers, done)
	}
	workers.Wait()
}

//go:noinline
func idle(started *sync.WaitGroup, done <-chan struct{}) {
	started.Done()
	<-done
}

func TestGoTextAgreesWithGoProtobuf(t *testing.T) {
	done := make(chan struct{})
	defer close(done)
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(3)
	contend(done)
	runtime.SetBlockProfileRate(0)
	runtime.SetMutexProfileFraction(0)
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would change the heap profile
	runtime.GC()
	for name, function := range map[string]string{"heap": "contend.func1", "block": "contend.func1", "mutex": "contend.func1", "goroutine": "idle"} {
		var forms [2]*trial.Trial
		for level := range forms {
			var content bytes.Buffer
			if err := gopprof.Lookup(name).WriteTo(&content, level); err != nil {
				t.Fatal(err)
			}
			forms[level] = formattest.Read(t, pprof.Reader, formattest.Text(name, content.String()))
		}
		binary, text := forms[0], forms[1]
		if text.DefaultMetric().Name != binary.DefaultMetric().Name || len(text.Warnings) > 0 {
			t.Errorf("%s: the default metric is %s, and the warnings are %q", name, text.DefaultMetric().Name, text.Warnings)
		}
		for _, metric := range binary.Metrics() {
			fact := formattest.Fact{Thread: "0", Row: "github.com/stint/stint/internal/formats/pprof_test." + function, Metric: metric.Name, Kind: trial.Inclusive}
			if got, want := fact.Measure(t, text), fact.Measure(t, binary); !(want > 0 && 0.9999*want < got && got < 1.0001*want) {
				t.Errorf("%s: %s is %g in the text, and %g in the protobuf", name, metric.Name, got, want)
			}
		}
	}
}

func TestGoText(t *testing.T) {
	for _, c := range []struct{ content, facts string }{
		{goMutex, `
			tree | 0 | main.work => sync.(*Mutex).Unlock | delay       | exclusive | 1.5
			flat | 0 | main.work                         | contentions | inclusive | 9`},
		{strings.Replace(goMutex, " 6 @", " 2 @", 1), `flat | 0 | main.work | delay | inclusive | 6`}, // not yet multiplied
		{goGoroutines, `
			flat | 0 | main.idle  | goroutine | exclusive | 3
			flat | 0 | <no stack> | goroutine | exclusive | 1`},
	} {
		formattest.CheckTable(t, formattest.Read(t, pprof.Reader, formattest.Text("a", "job 17\n"+c.content)), c.facts)
	}
	for content, want := range map[string]string{
		formattest.Before(goGoroutines, "1 @"):           "a:5: the samples count 3, not 4",
		strings.TrimSuffix(goMutex, "in.go:14\n\n"):      "a:9: the file is cut short",
		strings.Replace(goMutex, " 3 @", " 3 4 @", 1):    "a:8: ",
		strings.Replace(goMutex, "#\t0x10", "step 3", 1): "a:5: not a frame",
		fmt.Sprint(goGoroutines, goMutex):                "a:9: a second profile starts here",
	} {
		formattest.CheckComplaint(t, pprof.Reader, want, formattest.Text("a", content))
	}
}
