package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/measure/toolchain"
)

func newInstallCommand() *cobra.Command {
	var programs []string
	cmd := &cobra.Command{
		Use:   "install [--build-for PROGRAM] PREFIX",
		Short: "Install stint and its runtime, for nodes that have no compiler",
		Long: `Copy stint to PREFIX/bin, and build into PREFIX/lib all that it would otherwise
compile on first use: the runtime, the Fortran module, and the wrappers for the
library of each mpicc and oshcc on PATH. pkg-config and CMake find it there.

The installed stint needs no compiler and no cache, and the prefix may be
read-only. Install again to add another MPI.`,
		Example: `  stint install /project/stint
  srun -n 1024 /project/stint/bin/stint run -- ./app`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usageErrorf("name one folder to install into, as in: stint install ~/.local")
			}
			done, err := toolchain.Install(cmd.Context(), args[0], programs, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			return describeInstallation(cmd, done)
		},
	}
	cmd.Flags().StringArrayVar(&programs, "build-for", nil, "also build for the MPI or OpenSHMEM of this `PROGRAM` or shared library; repeatable")
	return cmd
}

func describeInstallation(cmd *cobra.Command, done toolchain.Installation) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Installed %s, with\n  the runtime for C and C++\n", shell.Quote(done.Command))
	if done.Fortran != nil {
		fmt.Fprintf(&text, "  the Fortran module for %s\n", done.Fortran.Compiler)
	}
	listed := map[string]bool{}
	for _, found := range done.Implementations {
		if found.Err != nil {
			notify(cmd, "warning: the %s of %s is left out: %v", found.Standard, found.Compiler, found.Err)
		} else if !listed[found.Library] {
			listed[found.Library] = true
			fmt.Fprintf(&text, "  the %s wrappers for %s\n", found.Standard, found.Library)
		}
	}
	if len(listed) == 0 {
		notify(cmd, "no MPI was found; to measure one, load its module or use --build-for, and install again")
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), text.String())
	return err
}
