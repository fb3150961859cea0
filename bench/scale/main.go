//go:build unix

// Scale takes a generated run folder of 10,000 call paths through each command, and then
// one of a tenth of the ranks. It fails if a command needs more than 4 GiB, or if its CPU time
// or memory grows faster than the run. The size that docs/limits.md promises is -ranks 100000.
package main

import (
	"bufio"
	"cmp"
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
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/profile/humanize"
)

// maxGrowth allows for noise, and for caches that hold more of a small run.
const maxGrowth = 15

// Each step runs in the folder that holds the run.
var steps = []string{
	"report run",
	"report --view tree run",
	"summary run",
	"diff run run",
	"view run",
	"export --to csv --view tree run",
	"export --to trial -o run.stint run",
	"report run.stint",
	"db add run",
	"report db:1",
}

var (
	ranks      = flag.Int("ranks", 20_000, "the ranks of the large run")
	pathsARank = flag.Int("paths", 200, "the call paths that a rank visits, 200 at most")
	copyOf     = flag.String("copy", "", "fill the run with copies of the ranks of this run folder instead")
	keep       = flag.String("keep", "", "leave the runs in this folder, or use those that were left there")
	only       = flag.String("only", "", "run only the commands that begin so")
	maxGiB     = flag.Int64("gib", 4, "the memory that a command may take")
)

func main() {
	flag.Parse()
	if !withinBounds() {
		log.Fatalf("a command needed more than %d GiB, or grew more than %d times", *maxGiB, maxGrowth)
	}
}

func withinBounds() bool {
	dir := measure.Must(os.MkdirTemp("", "stint-scale"))
	defer os.RemoveAll(dir)
	stint := measure.BuildStint(dir)
	large, small := setUp(dir, *ranks), setUp(dir, *ranks/10)
	within := true
	for _, step := range steps {
		if !strings.HasPrefix(step, *only) {
			continue
		}
		start := time.Now()
		whole, wall, tenth := take(stint, large, step), time.Since(start), take(stint, small, step)
		what := fmt.Sprintf("`%s`, %s ranks", step, humanize.Grouped(*ranks))
		measure.Row(what+": wall time", fmt.Sprintf("%.1f s", wall.Seconds()), "")
		measure.Ratio(what+": CPU time, to a tenth's", whole.CPU, tenth.CPU, 1)
		measure.Row(what+": memory, to a tenth's", fmt.Sprintf("%.2f", float64(whole.Peak)/float64(tenth.Peak)),
			fmt.Sprintf("%d MiB / %d MiB", whole.Peak>>20, tenth.Peak>>20))
		within = within && whole.Peak <= min(*maxGiB<<30, maxGrowth*tenth.Peak) && whole.CPU <= maxGrowth*tenth.CPU
	}
	return within
}

// setUp returns a new folder that holds only a run.
func setUp(dir string, ranks int) string {
	kept := measure.Must(filepath.Abs(filepath.Join(cmp.Or(*keep, dir), fmt.Sprint("run-", ranks))))
	if _, err := os.Stat(kept); err != nil {
		writeRun(kept, ranks)
	}
	own := measure.Must(os.MkdirTemp(dir, ""))
	measure.Check(os.Symlink(kept, filepath.Join(own, "run")))
	return own
}

func take(stint, dir, step string) measure.Usage {
	cmd := exec.Command(stint, strings.Fields(step)...)
	var messages strings.Builder
	cmd.Dir, cmd.Stderr = dir, &messages
	cmd.Env = append(os.Environ(), "STINT_DB="+filepath.Join(dir, "store.db"))
	run := cmd.Run
	if cmd.Args[1] == "view" {
		run = func() error { return browse(cmd) }
	}
	if err := run(); err != nil {
		log.Fatalf("stint %s: %v\n%s", step, err, &messages)
	}
	return measure.UsageOf(cmd.ProcessState)
}

// browse starts a server, fetches its first screen, table, tree and heat map, and stops it.
func browse(server *exec.Cmd) error {
	output := measure.Must(server.StdoutPipe())
	measure.Check(server.Start())
	address, err := bufio.NewReader(output).ReadString('\n')
	for _, path := range []string{"", "ask/regions", "ask/paths", "ask/heat?bins=400"} {
		if err == nil {
			err = fetch(strings.TrimSpace(address) + path)
		}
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
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK || strings.HasPrefix(string(body), `{"error"`) {
		return fmt.Errorf("%s: %s", response.Status, body)
	}
	return err
}
