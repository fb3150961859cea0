package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/component/classic"
)

func newCCACommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cca SCRIPT",
		Short: "Run a Ccaffeine script over classic C++ components",
		Long: `Run a Ccaffeine script over classic C++ components: shared libraries, listed in
the .cca files of the folders that the script names. The class TauMeasurement is
built in. What it measures goes to profile.N.C.T, or under stint run to the run folder.

A script has # comments and these commands:
  path append DIR
  repository get-global CLASS
  create CLASS NAME
  connect USER USES_PORT PROVIDER PROVIDES_PORT
  go NAME PORT
  quit`,
		Example: `  stint cca app.rc
  stint run -o run1 -- stint cca app.rc`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return classic.Run(ctx, args[0], cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
}
