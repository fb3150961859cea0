package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/ui/report"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

type diffFlags struct {
	dataFlags
	rowFlags
	outputFlags
}

func newDiffCommand() *cobra.Command {
	f := diffFlags{dataFlags: dataFlags{threads: "mean"}}
	cmd := &cobra.Command{
		Use:   "diff [flags] A B",
		Short: "Say what changed between two runs, or two sets of repeats",
		Long: `Say what changed from run A to run B: by region and by call path, what appeared and
vanished, and the metadata that differs. The runs may be of different formats and sizes,
but need a quantity in common: wall time is not compared with CPU time.

Two runs cannot tell a change from noise. So A and B may be folders of repeated runs,
or lists of runs with -- between them. Each change is then that of the median, and
has an interval. stint check gives a verdict on the same runs.`,
		Example: `  stint diff before after
  stint diff --markdown main-runs/ branch-runs/
  stint diff --view tree --all before after
  stint diff --threads sum on-16-ranks on-64-ranks
  stint diff --span 10s:20s --span 10m:10m10s run1
  stint diff tau-profiles/ profile.cubex`,
		RunE: f.run,
	}
	addChoiceFlag(cmd, &f.view, "view", []string{"flat", "tree"}, "only this `VIEW`: flat (regions) or tree (call paths)")
	f.addOneMetricFlag(cmd)
	addChoiceFlag(cmd, &f.threads, "threads", []string{"mean", "sum"}, "`HOW` to combine the threads: mean or sum")
	f.addRowFlags(cmd)
	f.addOutputFlags(cmd, "print JSON, with every row")
	f.span.add(cmd, 2, spanUsage+"; give it twice for one in A and one in B")
	f.addInputFlags(cmd)
	return cmd
}

func (f *diffFlags) run(cmd *cobra.Command, paths []string) error {
	top, err := f.rows(cmd)
	if err != nil {
		return err
	}
	sides, err := f.sides(cmd, paths)
	if err != nil {
		return err
	}
	var runs [2][]*trial.Trial
	var names [2]string
	var metric string
	for i, side := range sides {
		f.span.side = i
		if runs[i], metric, err = f.openRepeats(cmd, side); err != nil {
			return err
		}
		if names[i] = runs[i][0].Name; len(runs[i]) > 1 && len(side) == 1 {
			names[i] = side[0]
		} else if len(runs[i]) > 1 {
			names[i] += " and others"
		}
		if spans := f.span.texts; len(spans) > 0 {
			names[i] += " at " + spans[i%len(spans)]
		}
	}
	_, stop := f.progress.show(cmd.ErrOrStderr(), "comparing")
	diff, err := analysis.CompareRepeats(runs[0], runs[1], analysis.CompareOptions{Metric: metric, Sum: f.threads == "sum"})
	stop()
	if err != nil {
		return err
	}
	diff.A.Name, diff.B.Name = names[0], names[1]
	return f.print(cmd, diff, func(w io.Writer, screen terminal.Screen) error {
		return report.Diff(w, diff, report.View(f.view), top, screen)
	})
}

func (f *diffFlags) sides(cmd *cobra.Command, paths []string) ([2][]string, error) {
	switch paths, dash := f.derive.takeSpecAndDash(cmd, paths); {
	case dash > 0 && dash < len(paths):
		return [2][]string{paths[:dash], paths[dash:]}, nil
	case len(paths) == 2:
		return [2][]string{paths[:1], paths[1:]}, nil
	case len(paths) == 1 && len(f.span.spans) == 2:
		return [2][]string{paths, paths}, nil
	}
	return [2][]string{}, usageErrorf("name two profiles or folders of runs, two lists of runs with -- between them, or one profile and two spans")
}
