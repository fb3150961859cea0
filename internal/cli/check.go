package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/analyze/budget"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/ui/report"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

type checkFlags struct {
	dataFlags
	outputFlags
	alpha                  float64
	minEffect, largeEffect float64
	budgets                string
	all                    bool
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [flags] BASELINE... -- CANDIDATE...",
		Short: "Fail if repeated runs show a regression",
		Long: `Compare repeated runs of a baseline and a candidate, as a gate for CI.

Each path is a run or a folder of runs; between two paths the -- may be left out.
Take 10 runs a side, and at least 4. The whole run and each region get a rank test,
corrected for their number. MPI and waiting count as one region, and time that only
moved between regions is no regression. With --budgets, the baseline may be left out.

It exits 0 if the runs rule out a large regression, and 1 on a regression or an
exceeded budget. If the runs cannot tell, it exits 2, and says how many to take.
It exits 3 if a run cannot be read, or the command line or the budgets have a mistake.`,
		Example: `  stint check main-runs/ branch-runs/
  stint check --markdown main-*.cubex -- branch-*.cubex > comment.md
  stint check --budgets budgets.txt run1`,
		Annotations: map[string]string{givesVerdict: ""},
		RunE:        f.run,
	}
	flags := cmd.Flags()
	flags.Float64Var(&f.minEffect, "least-effect", 5, "the smallest change that counts, in `PERCENT`")
	flags.Float64Var(&f.largeEffect, "large-effect", 0, "the change of the whole run that a pass rules out, in `PERCENT` (default 20, or twice the least effect)")
	flags.Float64Var(&f.alpha, "alpha", 0.05, "the `CHANCE` of a false alarm, over all regions")
	flags.StringVar(&f.budgets, "budgets", "", "a `FILE` with lines such as \"1.5s solve\", \"30% (MPI)\" and \"80% (load balance)\"")
	f.addOneMetricFlag(cmd)
	flags.BoolVarP(&f.all, "all", "a", false, "show every region that was tested")
	f.addOutputFlags(cmd, "print JSON")
	f.addInputFlags(cmd)
	return cmd
}

// sides parts the paths, and refuses a wrong call before any is read.
func (f *checkFlags) sides(cmd *cobra.Command, paths []string) (baseline, candidate []string, err error) {
	switch paths, dash := f.derive.takeSpecAndDash(cmd, paths); {
	case !(f.alpha > 0 && f.alpha < 1):
		err = errors.New("--alpha must lie between 0 and 1")
	case !(f.minEffect > 0):
		err = errors.New("--least-effect must be above 0")
	case cmd.Flags().Changed("large-effect") && !(f.largeEffect >= f.minEffect):
		err = errors.New("--large-effect must not be below --least-effect")
	case dash >= 0 && dash < len(paths) && (dash > 0 || f.budgets != ""):
		return paths[:dash], paths[dash:], nil
	case dash < 0 && len(paths) == 2:
		return paths[:1], paths[1:], nil
	case dash < 0 && len(paths) == 1 && f.budgets != "":
		return nil, paths, nil
	default:
		err = errors.New("name the baseline's runs, then --, then the candidate's; or two folders of runs")
	}
	return nil, nil, usageError{err}
}

func (f *checkFlags) run(cmd *cobra.Command, paths []string) error {
	baselinePaths, candidatePaths, err := f.sides(cmd, paths)
	if err != nil {
		return err
	}
	verdict, err := f.judge(cmd, baselinePaths, candidatePaths)
	if err != nil {
		return err
	}
	show := func(w io.Writer, screen terminal.Screen) error { return report.Check(w, verdict, f.all, screen) }
	// A closed pipe must not turn a failed check into a success.
	if err := f.print(cmd, verdict, show); err != nil && verdict.Result == "pass" {
		return err
	}
	return map[string]error{"fail": exitStatus(exitFailure), "inconclusive": exitStatus(exitInconclusive)}[verdict.Result]
}

func (f *checkFlags) judge(cmd *cobra.Command, baselinePaths, candidatePaths []string) (*analysis.Verdict, error) {
	baseline, _, err := f.openRepeats(cmd, baselinePaths)
	if err != nil {
		return nil, err
	}
	options := analysis.CheckOptions{Alpha: f.alpha, LeastEffect: f.minEffect / 100, LargeEffect: f.largeEffect / 100}
	var candidate []*trial.Trial
	if candidate, options.Metric, err = f.openRepeats(cmd, candidatePaths); err != nil {
		return nil, err
	}
	if options.Budgets, err = f.readBudgets(candidate[0]); err != nil {
		return nil, err
	}
	_, stop := f.progress.show(cmd.ErrOrStderr(), "comparing")
	defer stop()
	return analysis.Check(baseline, candidate, options)
}

func (f *checkFlags) readBudgets(t *trial.Trial) ([]analysis.Budget, error) {
	metrics, err := f.chooseMetrics(t)
	if f.budgets == "" || len(metrics) == 0 {
		return nil, err
	}
	return budget.Read(formats.NewFile(f.budgets), metrics[0].Unit)
}
