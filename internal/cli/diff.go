package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/ui/report"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

type diffFlags struct {
	dataFlags
	rowFlags
	asJSON bool
}

func newDiffCommand() *cobra.Command {
	f := diffFlags{dataFlags: dataFlags{threads: "mean"}}
	cmd := &cobra.Command{
		Use:   "diff [flags] A B",
		Short: "Say what changed between two runs",
		Long: `Say what changed from run A to run B: by region and by call path, what appeared and
vanished, and the metadata that differs. The runs may be of different formats and sizes,
but need a quantity in common: wall time is not compared with CPU time.

Two runs cannot tell a change from noise; stint check compares repeated runs.`,
		Example: `  stint diff before after
  stint diff --view tree --all before after
  stint diff --threads sum on-16-ranks on-64-ranks
  stint diff --span 10s:20s --span 10m:10m10s run1
  stint diff tau-profiles/ profile.cubex`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) != 2 && (len(paths) != 1 || len(f.span.spans) != 2) {
				return errors.New("name two profiles, each a file or a folder, or one profile and two spans")
			}
			return nil
		},
		RunE: f.run,
	}
	addChoiceFlag(cmd, &f.view, "view", []string{"flat", "tree"}, "only this `VIEW`: flat (regions) or tree (call paths)")
	f.addOneMetricFlag(cmd)
	addChoiceFlag(cmd, &f.threads, "threads", []string{"mean", "sum"}, "`HOW` to combine the threads: mean or sum")
	f.addRowFlags(cmd)
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON, with every row")
	f.span.add(cmd, 2, spanUsage+"; give it twice for one in A and one in B")
	f.addInputFlags(cmd)
	return cmd
}

func (f *diffFlags) run(cmd *cobra.Command, paths []string) error {
	top, err := f.rows(cmd)
	if err != nil {
		return err
	}
	var runs [2]*trial.Trial
	var metric string
	for i := range runs {
		if runs[i], metric, err = f.openRun(cmd, paths[i%len(paths)]); err != nil {
			return err
		}
		if spans := f.span.texts; len(spans) > 0 {
			runs[i].Name += " at " + spans[i%len(spans)]
		}
	}
	diff, err := analysis.Compare(runs[0], runs[1], analysis.CompareOptions{Metric: metric, Sum: f.threads == "sum"})
	if err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(cmd, diff)
	}
	return report.Diff(cmd.OutOrStdout(), diff, report.View(f.view), top, terminal.Detect(cmd.OutOrStdout()))
}
