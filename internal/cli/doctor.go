package cli

import (
	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/measure/doctor"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what works on this machine, and how to fix the rest",
		Long: `Try each thing that measuring needs, and say how to fix what fails. This builds
whatever the cache lacks, so the first call takes a while.

Run it on a compute node too, since those often differ from the login node. It
exits with 1 if stint run could not measure a C program here.`,
		Example: `  stint doctor
  srun -n 1 stint doctor`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := doctor.Examine(cmd.Context(), cmd.ErrOrStderr())
			if err := findings.Print(cmd.OutOrStdout()); err != nil || !findings.Broken() {
				return err
			}
			return exitStatus(exitFailure)
		},
	}
}
