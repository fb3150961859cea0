package browsertest

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/cli"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

// internal/cli/agreement holds the server's answers to the other outputs. These tests add what the scripts make of them.

func openCase(t *testing.T, name string) (tab, *trial.Trial) {
	run, err := format.Open(formattest.Corpus(t, name, "data"))
	must(t, err)
	return openRuns(t, run), run
}

func (p tab) choose(state string) tab {
	return p.do(chromedp.Evaluate("location.hash = "+strconv.Quote(state), nil))
}

func TestTheTableReadsAsTheTerminalsDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 14))
	for _, name := range []string{"cube/fastest-mpi-unordered-ids", "cube/btmz-scout-trace", "tau/mpi-exec"} {
		p, run := openCase(t, name)
		all := run.Threads()
		for _, formula := range []string{"", "metric::time() * 2", "metric::time() / (metric::visits(e) + 1)"} {
			from, mode := random.IntN(len(all)-1), []string{"sum", "mean"}[random.IntN(2)]
			var ids []string
			for _, th := range all[from : from+2+random.IntN(len(all)-from-1)] {
				ids = append(ids, th.ID.String())
			}
			state := url.Values{"view": {"table"}, "combine": {mode}, "threads": {strings.Join(ids, ",")}}
			args := []string{"report", "--top", "3", "--threads", mode, "--thread", state.Get("threads"), formattest.Corpus(t, name, "data")}
			if formula != "" {
				state.Set("metric", "="+formula)
				args = append(args, "--derive", "f="+formula, "--metric", "f")
			}
			var report strings.Builder
			if status := cli.Run(t.Context(), args, nil, &report, io.Discard); status != 0 {
				t.Fatalf("%q: exit %d", args, status)
			}
			p.choose(state.Encode())
			// Each row starts with its share, if it has one, and its value, min and max.
			lines := strings.Split(report.String(), "\n")
			titles := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "  region") })
			end := strings.Index(lines[titles], " max") + len(" max")
			for _, line := range lines[titles+1 : titles+4] {
				p.shows("tbody", strings.Join(strings.Fields(string([]rune(line)[:end])), " "))
			}
		}
	}
}

func TestKnownValuesOfOtherToolsProfiles(t *testing.T) {
	p, _ := openCase(t, "cube/fastest-mpi-unordered-ids")
	p.choose("view=table&combine=sum&threads=0-7&metric="+url.QueryEscape("=metric::time()*2")).shows("tbody", "sipsol_ 21,316")
	p.choose("view=table&metric=max_time").shows("main", "max_time, max over 16 ranks")

	p, _ = openCase(t, "mpip/v35-concise")
	p.shows(".tiles", "Run time 351 ms", "on the longest rank")

	p, _ = openCase(t, "cube/btmz-scout-trace")
	p.choose("view=spread&region=MPI_Waitall").shows(".tiles", "only 8 of 32 have it", "Imbalance 1.46× max over the mean of 8 threads")
}

func TestTheTilesOfADifferenceFollowMeanAndSum(t *testing.T) {
	p := openRuns(t, trialtest.Ring(t, 4, 1), trialtest.Ring(t, 8, 0.75)).shows(".tiles", "A 14.0 s", "B 10.5 s", "Change −3.50 s −25.0%")
	p.click(`[data-key="combine=sum"]`).shows(".tiles", "A 56.0 s", "B 84.0 s", "Change +28.0 s +50.0%")
}

func TestTheLastSizeFollowsTheSecondParameter(t *testing.T) {
	var series []*trial.Trial
	for _, size := range []int{1, 2, 3} {
		for _, ranks := range []int{4, 8, 16} {
			run := trialtest.Ring(t, ranks, float64(size))
			run.Name = fmt.Sprintf("ring.p%d.size%d", ranks, size)
			series = append(series, run)
		}
	}
	// On 16 ranks, solve takes (15 × 8 s + 12 s) / 16 for each unit of size.
	openRuns(t, series...).shows("tbody tr", "solve", "24.8 s").choose("view=scaling&slice=1").shows("tbody tr", "solve", "8.25 s")
}
