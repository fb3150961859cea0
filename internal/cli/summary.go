package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/ui/report"
	"github.com/stint/stint/internal/ui/terminal"
)

func newSummaryCommand() *cobra.Command {
	var data dataFlags
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "summary [flags] PATH...",
		Short: "Say on one screen what is wrong with a run",
		Long: `Say on one screen where a run's time went, and what is worth fixing.

It shows the hot path, the time split into computation, communication, waiting and
I/O, POP's efficiencies, and at most five findings, ranked by the time that fixing
each could save. A healthy run has none.`,
		Example: `  stint summary run1
  stint summary --json profile.cubex | jq .efficiency`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			t, err := data.open(cmd, paths)
			if err != nil {
				return err
			}
			_, stop := data.progress.show(cmd.ErrOrStderr(), "analysing")
			summary, err := analysis.Summarize(t)
			stop()
			if err != nil {
				return err
			}
			return output.print(cmd, summary, func(w io.Writer, screen terminal.Screen) error {
				return data.progress.untilOutput(cmd, "adding up", w, func(w io.Writer) error {
					return report.Summary(w, t, summary, data.source(paths), screen)
				})
			})
		},
	}
	output.addOutputFlags(cmd, "print JSON")
	data.span.add(cmd, 1, spanUsage)
	data.addInputFlags(cmd)
	return cmd
}

// source returns the arguments with which another command opens the same profile.
func (f *dataFlags) source(paths []string) []string {
	const maxPaths = 4
	var words []string
	if f.from != "" {
		words = []string{"--from", f.from}
	}
	for _, span := range f.span.texts {
		words = append(words, "--span", span)
	}
	if len(paths) > maxPaths {
		paths = []string{"PATH..."}
	}
	return append(words, paths...)
}
