package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/db/store"
	"github.com/stint/stint/internal/ui/chart"
	"github.com/stint/stint/internal/ui/report"
	"github.com/stint/stint/internal/ui/terminal"
)

func newDBHistoryCommand() *cobra.Command {
	var subject store.Subject
	var chosen filterFlags
	var plot plotFlag
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "history [flags] REGION [FILTER...]",
		Short: "Show a region over time, and the run where it changed",
		Long: `Show a region's mean over threads in each stored run, and the runs where it stepped
to a new level. The region may be named without its signature, location and
namespaces. '(whole run)' is the run time, and '(MPI)' is all MPI calls.

` + filterHelp,
		Example: `  stint db history solve app=heat ranks=64
  stint db history --inclusive --plot main.svg main since=2026-01-01
  stint db history --json MPI_Allreduce | jq .changes`,
		Args: needs("a region, as 'stint report db:last' shows it"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := plot.check(); err != nil {
				return err
			}
			subject.Region = args[0]
			return withStore(cmd, chosen.with(args[1:]), func(s *store.Store, filter store.Filter) error {
				h, err := s.History(cmd.Context(), subject, filter)
				if err != nil {
					return err
				}
				if err := plot.draw(func(w io.Writer, extension string) error { return chart.History(w, extension, h) }); err != nil {
					return err
				}
				if asJSON {
					return printJSON(cmd, h)
				}
				return report.History(cmd.OutOrStdout(), h, all, terminal.Detect(cmd.OutOrStdout()))
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&subject.Metric, "metric", "", "a metric's `NAME`, or time for the main time metric (the default)")
	flags.BoolVar(&subject.Inclusive, "inclusive", false, "count what the region calls too")
	flags.StringVar(&plot.path, "plot", "", "draw the runs in this `FILE`, which ends in .svg or .png")
	chosen.add(cmd)
	flags.BoolVarP(&all, "all", "a", false, "show every run of a long history")
	flags.BoolVar(&asJSON, "json", false, "print JSON, with every run")
	return cmd
}
