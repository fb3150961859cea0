//go:build unix

// Scale takes a generated run folder of 100,000 ranks and 10,000 call paths through
// each command, and then one of a tenth of the ranks. It fails if a command needs
// more than 4 GiB, or if its CPU time or memory grows faster than the run.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/prose"
)

const (
	mostMemory = 4 << 30
	// mostGrowth allows for noise, and for caches that hold more of a small run.
	mostGrowth = 15
)

// Each step runs in the folder that holds the run.
var steps = []string{
	"report run",
	"report --view tree run",
	"summary run",
	"view run",
	"export --to csv --view tree run",
	"export --to trial -o run.trial run",
	"report run.trial",
	"db add run",
	"report db:1",
}

var ranks = flag.Int("ranks", 100_000, "the ranks of the large run")

func main() {
	flag.Parse()
	if !withinBounds() {
		log.Fatalf("a command needed more than %d GiB, or grew more than %d times", mostMemory>>30, mostGrowth)
	}
}

func withinBounds() bool {
	dir := measure.Must(os.MkdirTemp("", "stint-scale"))
	defer os.RemoveAll(dir)
	stint := measure.BuildStint(dir)
	large, small := filepath.Join(dir, "large"), filepath.Join(dir, "small")
	writeRun(filepath.Join(large, "run"), *ranks)
	writeRun(filepath.Join(small, "run"), *ranks/10)
	within := true
	for _, step := range steps {
		whole, tenth := take(stint, large, step), take(stint, small, step)
		what := fmt.Sprintf("`%s`, %s ranks", step, prose.Grouped(*ranks))
		measure.Ratio(what+": CPU time, to a tenth's", whole.CPU, tenth.CPU, 1)
		measure.Row(what+": memory, to a tenth's", fmt.Sprintf("%.2f", float64(whole.Peak)/float64(tenth.Peak)),
			fmt.Sprintf("%d MiB / %d MiB", whole.Peak>>20, tenth.Peak>>20))
		within = within && whole.Peak <= min(mostMemory, mostGrowth*tenth.Peak) && whole.CPU <= mostGrowth*tenth.CPU
	}
	return within
}

func take(stint, dir, step string) measure.Usage {
	cmd := exec.Command(stint, strings.Fields(step)...)
	var messages strings.Builder
	cmd.Dir, cmd.Stderr = dir, &messages
	cmd.Env = append(os.Environ(), "STINT_DB="+filepath.Join(dir, "store.db"))
	run := cmd.Run
	if cmd.Args[1] == "view" {
		run = func() error { return firstScreen(cmd) }
	}
	if err := run(); err != nil {
		log.Fatalf("stint %s: %v\n%s", step, err, &messages)
	}
	return measure.UsageOf(cmd.ProcessState)
}

// firstScreen starts a server, fetches the page with which it opens, and stops it.
func firstScreen(server *exec.Cmd) error {
	output := measure.Must(server.StdoutPipe())
	measure.Check(server.Start())
	address, err := bufio.NewReader(output).ReadString('\n')
	if err == nil {
		err = fetch(strings.TrimSpace(address))
	}
	_ = server.Process.Signal(os.Interrupt) // if it has ended, Wait says why
	return errors.Join(err, server.Wait())
}

func fetch(address string) error {
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
