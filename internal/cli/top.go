package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/analyze/activity"
	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/internal/ui/report"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

type topFlags struct {
	interval time.Duration
	once     bool
	quantity string

	rankRanges []string
	ranks      []int // sorted
}

func newTopCommand() *cobra.Command {
	var f topFlags
	cmd := &cobra.Command{
		Use:   "top [flags] [DIR]",
		Short: "Watch a running program in the terminal",
		Long: `Watch a program under stint run: its rate, where each rank is and for how long, and
the regions that are busiest now. Ranks in the same place are grouped, and the
smallest group comes first, since in a hang the odd one out is the likely cause.

Without DIR it takes the run that is going in the current folder. q or Ctrl-C
leaves; the program is not touched. Into a pipe or a file it prints one screen,
as it does for a run that has ended, a trial file or a stored trial.`,
		Example: `  stint top run1
  stint top --rank 3 --quantity MPI run1
  ssh node17 stint top run1`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	cmd.Flags().DurationVar(&f.interval, "interval", time.Second, "the `TIME` between two looks")
	cmd.Flags().BoolVar(&f.once, "once", false, "print one screen, and leave")
	cmd.Flags().StringVar(&f.quantity, "quantity", "", "plot the quantity that has this `TEXT` in its name (default: MFLOP/s, if counted)")
	cmd.Flags().StringSliceVar(&f.rankRanges, "rank", nil, "plot only these `RANKS`, as in 0-63,128 (default: all)")
	return cmd
}

func (f *topFlags) run(cmd *cobra.Command, paths []string) (err error) {
	if f.interval <= 0 {
		return usageErrorf("--interval takes a time above zero, such as 2s")
	}
	if f.ranks, err = parseRanks(f.rankRanges); err != nil {
		return err
	}
	f.ranks = slices.Compact(slices.Sorted(slices.Values(f.ranks)))
	if len(paths) == 0 {
		if paths, err = runningHere(); err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	stdout := cmd.OutOrStdout()
	var screen *terminal.FullScreen
	if !f.once {
		screen = terminal.TakeScreen(cmd.InOrStdin(), stdout, stop)
	}
	defer screen.Close()
	last, err := f.watch(ctx, cmd, paths[0], screen)
	screen.Close()
	if err != nil {
		return err
	}
	return report.Top(stdout, last, terminal.Detect(stdout))
}

// watch returns the last screen: when the run ends, when the user leaves or, without a screen, after two looks.
func (f *topFlags) watch(ctx context.Context, cmd *cobra.Command, path string, screen *terminal.FullScreen) (m report.Moment, err error) {
	const restFactor = 10 // a large run is looked at less often
	for {
		began, before := time.Now(), m.Trial
		if m, err = f.look(cmd, path, before, screen.Height()); err != nil || !m.Running || screen == nil && before != nil {
			return m, err
		}
		if screen != nil {
			var frame bytes.Buffer
			if err := errors.Join(report.Top(&frame, m, terminal.Detect(cmd.OutOrStdout())), screen.Show(frame.String())); err != nil {
				return m, err
			}
		}
		pause := f.interval
		if before != nil { // the first look also reads the program's symbols
			pause = max(pause, restFactor*time.Since(began))
		}
		select {
		case <-ctx.Done():
			return m, nil
		case <-time.After(pause):
		}
	}
}

func (f *topFlags) look(cmd *cobra.Command, path string, before *trial.Trial, height int) (m report.Moment, err error) {
	series, running := run.Follow(path) // first, so that a run that ends meanwhile is not taken for cut short
	if m.Trial, err = orStored(cmd, format.Options{Stdin: io.MultiReader()}.Open)(path); err != nil {
		return m, err
	}
	if !isRunFolder(m.Trial, path) {
		if recorder := cmp.Or(m.Trial.Origin, m.Trial.Format); recorder != run.Reader.Name {
			return m, fmt.Errorf("%s is a %s profile, which stint run did not record; try stint report", path, recorder)
		}
		running = false
		if series, err = m.Trial.TimeSeries(); err != nil {
			return m, err
		}
	}
	if m.Running = running && m.Trial.Incomplete; !m.Running {
		before = nil
	}
	const otherLines = 10
	m.Absences = activity.Absences(m.Trial)
	room := max(height-otherLines-2*len(m.Absences), 6)
	m.Now = activity.Between(before, m.Trial, room, room/2)
	m.Busiest = m.Busiest[:min(len(m.Busiest), room-len(m.Places))]

	quantities := timeseries.Quantities(series)
	if len(quantities) == 0 {
		return m, nil
	}
	var names []string
	for _, q := range quantities {
		names = append(names, q.Name)
	}
	chosen := slices.IndexFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(f.quantity)) })
	if chosen < 0 {
		return m, usageErrorf("nothing to plot has %q in its name; there are: %s", f.quantity, strings.Join(names, "; "))
	}
	choice := timeseries.Choice{Quantity: quantities[chosen]}
	if m.Quantity = choice.Quantity; len(f.ranks) > 0 {
		choice.Ranks = func(rank int) bool {
			_, chosen := slices.BinarySearch(f.ranks, rank)
			return chosen
		}
		m.Quantity.Name += " on " + humanize.RanksOf(f.ranks).String()
	}
	m.Plot = timeseries.Draw(series, choice)
	if m.Plot.Ranks == 0 && len(f.ranks) > 0 && !m.Running { // while it runs, they may yet report
		return m, usageErrorf("the run has no time series of %s", humanize.RanksOf(f.ranks))
	}
	return m, nil
}

func runningHere() ([]string, error) {
	entries, err := os.ReadDir(".")
	if err != nil {
		return nil, err
	}
	var running []string
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if _, going := run.Follow(entry.Name()); going {
			running = append(running, entry.Name())
		}
	}
	switch len(running) {
	case 0:
		return nil, usageErrorf("no run is going in this folder; name the folder of one")
	case 1:
		return running, nil
	}
	return nil, usageErrorf("several runs are going; name one of %s", strings.Join(running, ", "))
}
