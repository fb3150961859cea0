package cli

import (
	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/formats/tabular"
	"github.com/stint/stint/internal/ui/report"
	"github.com/stint/stint/internal/ui/terminal"
)

func newInfoCommand() *cobra.Command {
	var data dataFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info [--json] PATH...",
		Short: "Say what a profile is and what it holds",
		Example: `  stint info run1
  stint info --json profile.cubex | jq .metrics`,
		Args: needPaths,
		RunE: func(cmd *cobra.Command, paths []string) error {
			t, err := data.open(cmd, paths)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, tabular.Describe(t))
			}
			return report.Info(cmd.OutOrStdout(), t, terminal.Detect(cmd.OutOrStdout()))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	data.addInputFlags(cmd)
	return cmd
}
