package cli

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/ui/chart"
	"github.com/stint/stint/internal/ui/report"
	"github.com/stint/stint/internal/ui/terminal"
)

type scaleFlags struct {
	dataFlags
	rowFlags
	options analysis.ScaleOptions
	predict []string
	plot    plotFlag
	asJSON  bool
}

func newScaleCommand() *cobra.Command {
	var f scaleFlags
	cmd := &cobra.Command{
		Use:   "scale [flags] PATH...",
		Short: "Show how a program scales, and predict larger runs",
		Long: `Show speed-up and efficiency over a series of runs, find a model for each region
as Extra-P does, and predict which regions will dominate at a larger size.

Each path is a run or a folder of runs. A parameter is p (the number of ranks),
threads, a tag, or a word with a number after it in the runs' paths, as size in
lulesh.p27.size30. Runs with the same parameters are averaged. Models want five
values of each parameter.`,
		Example: `  stint scale run-4 run-8 run-16 run-32 run-64
  stint scale --predict 4096 --plot scaling.svg runs/
  stint scale --param p,size --predict p=1000,size=60 lulesh.p*
  stint scale --param n --metric PAPI_FP_OPS --json runs/ | jq '.models[0]'`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name the runs, or a folder of them")
			}
			return nil
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Parameters, "param", nil, "one or two `NAMES` of parameters (default p, and what else varies)")
	addChoiceFlag(cmd, &f.options.Kind, "scaling", []string{"strong", "weak"}, "the `KIND`: strong or weak (default: judged from the runs' work)")
	flags.StringSliceVar(&f.predict, "predict", nil, "predict the run at this `SIZE`, such as 4096 or p=4096,size=60")
	flags.StringVar(&f.plot.path, "plot", "", "draw the series in this `FILE`, which ends in .svg or .png")
	f.addOneMetricFlag(cmd)
	f.addRowFlags(cmd)
	flags.BoolVar(&f.asJSON, "json", false, "print JSON, with every model")
	f.addInputFlags(cmd)
	return cmd
}

func (f *scaleFlags) run(cmd *cobra.Command, paths []string) error {
	top, err := f.rows(cmd)
	if err != nil {
		return err
	}
	if err := f.plot.check(); err != nil {
		return err
	}
	target, err := parseSize(f.predict)
	if err != nil {
		return err
	}
	runs, metric, err := f.openRuns(cmd, f.derive.takeSpec(paths))
	if err != nil {
		return err
	}
	f.options.Metric = metric
	_, stop := f.progress.show(cmd.ErrOrStderr(), "fitting models")
	scaling, err := analysis.Scale(runs, f.options)
	stop()
	if err != nil {
		return err
	}
	var prediction *analysis.Prediction
	if len(target) > 0 {
		if value, unnamed := target[""]; unnamed {
			target[scaling.Parameters[0]] = value
			delete(target, "")
		}
		if prediction, err = scaling.Predict(target); err != nil {
			return err
		}
	}
	if err := f.plot.draw(func(w io.Writer, extension string) error { return chart.Scaling(w, extension, scaling, prediction) }); err != nil {
		return err
	}
	if f.asJSON {
		return printJSON(cmd, struct {
			*analysis.Scaling
			Prediction *analysis.Prediction `json:"prediction,omitempty"`
		}{scaling, prediction})
	}
	return report.Scale(cmd.OutOrStdout(), scaling, prediction, top, terminal.Detect(cmd.OutOrStdout()))
}

// parseSize keeps a bare number under the empty name.
func parseSize(settings []string) (map[string]float64, error) {
	size := map[string]float64{}
	for _, setting := range settings {
		name, text, named := strings.Cut(setting, "=")
		if !named {
			name, text = "", setting
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		name = strings.TrimSpace(name)
		if _, twice := size[name]; err != nil || !(value > 0) || twice {
			return nil, usageErrorf("--predict takes one number above zero for each parameter, as in 4096 or p=4096,size=60, not %q", strings.Join(settings, ","))
		}
		size[name] = value
	}
	return size, nil
}
