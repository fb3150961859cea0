//go:build unix

package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/testenv/mpitest"
)

var (
	rounds = flag.Int("rounds", 20, "how often to run the program, watched and not; 0 leaves that out")
	steps  = flag.Int("steps", 30_000, "its time steps")
)

// measureWatching runs one rank, which leaves a core free. A difference under 1% drowns in
// most machines' noise, so it also gives stint's own CPU time, which is spent on that free core.
func measureWatching() {
	dir := measure.Must(os.MkdirTemp("", "stint-view"))
	defer os.RemoveAll(dir)
	stint, wave, out := measure.BuildStint(dir), filepath.Join(dir, "wave"), filepath.Join(dir, "out")
	flags := strings.Fields(string(measure.Must(exec.Command(stint, "config", "--cflags", "--libs").Output())))
	measure.Command(slices.Concat([]string{mpitest.MPICH.Tool("mpicc"), "-O2", "-o", wave, measure.InCheckout("examples", "wave", "wave.c"), "-lm"}, flags)...).Run()
	measure.Check(os.Setenv("UCX_TLS", "self,sm"))

	measure.Command(stint, "run", "-q", "-o", out, "--", wave, "1", "8").Run() // it builds the wrappers

	loads := map[bool][]float64{}
	run := func(watched bool) time.Duration {
		measure.Check(os.RemoveAll(out))
		args := []string{"run", "-q", "-o", out}
		if watched {
			args = append(args, "--wait", "--port=0")
		}
		cmd := exec.Command(stint, append(args, "--", wave, strconv.Itoa(*steps), "400")...)
		messages := bufio.NewScanner(measure.Must(cmd.StderrPipe()))
		measure.Check(cmd.Start())
		for messages.Scan() {
			if _, address, found := strings.Cut(messages.Text(), "waiting for a viewer at "); found {
				watch(address)
			}
		}
		measure.Check(cmd.Wait())

		t := measure.Must(format.Open(out))
		wall, _ := t.Inclusive(t.Threads()[0].ID, "wave", "TIME")
		own := measure.Must(strconv.ParseFloat(t.Metadata["CPU Time (s)"], 64))
		loads[watched] = append(loads[watched], ((cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()-own)/wall)
		return time.Duration(wall * 1e9)
	}
	measure.Overhead("wave's run time with a viewer, over stint run without", *rounds,
		func() time.Duration { return run(true) }, func() time.Duration { return run(false) })
	percent := func(watched bool) string {
		return fmt.Sprintf("%.2f%%", 100*slices.Sorted(slices.Values(loads[watched]))[*rounds/2])
	}
	measure.Row("stint's own use of a core meanwhile, start and end included", percent(true), percent(false)+" without")
}

// watch asks what page/live.js asks, as often, until the run has ended.
func watch(address string) {
	measure.Must(fetch(address))
	for turn := 0; ; turn++ {
		series := string(measure.Must(fetch(address + "ask/timeseries")))
		ended := strings.Contains(series, `"running":false`)
		if ended || turn%3 == 0 {
			measure.Must(fetch(address + "ask/now"))
		}
		if ended && !strings.Contains(series, "MFLOP/s") {
			log.Fatalf("the viewer saw no time series: %s", series)
		} else if ended {
			return
		}
		time.Sleep(500 * time.Millisecond)
	}
}
