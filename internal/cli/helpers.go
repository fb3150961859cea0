package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/measure/toolchain"
)

// IsHelper reports whether libstint has started this process, from inside a measured program. It gives
// a hidden command as the program's name. A test whose executable stands for stint must then call [Main].
func IsHelper() bool {
	return len(os.Args) > 0 && (os.Args[0] == toolchain.AnswerCommand || os.Args[0] == toolchain.BuildWrappersCommand)
}

func newAnswerCommand() *cobra.Command {
	return &cobra.Command{
		Use:                toolchain.AnswerCommand + " QUESTION FILE",
		Short:              "Read a program's symbols or a selection file for libstint",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return toolchain.Answer(cmd.OutOrStdout(), args[0], args[1])
		},
	}
}

func newBuildWrappersCommand() *cobra.Command {
	return &cobra.Command{
		Use:                toolchain.BuildWrappersCommand + " RUNTIME SOURCE LIBRARY",
		Short:              "Build the wrappers for a library that a measured program has loaded",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := toolchain.Core(args[0]).BuildWrappers(cmd.Context(), args[1], args[2]); err != nil {
				fmt.Fprint(cmd.ErrOrStderr(), err) // bare, since the shim quotes it in a warning
				return exitStatus(exitFailure)
			}
			return nil
		},
	}
}
