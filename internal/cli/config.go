package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/toolchain"
)

func newConfigCommand() *cobra.Command {
	var cflags, libs bool
	cmd := &cobra.Command{
		Use:   "config [--cflags] [--libs]",
		Short: "Print the flags that build a C or C++ program with stint's timers",
		Long: `Print the flags that build a C or C++ program with stint's timers.

The library is compiled on first use, with $CC or cc, into $STINT_CACHE or
~/.cache/stint. Programs find it there when they run.`,
		Example: `  cc app.c $(stint config --cflags --libs)`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cflags && !libs {
				return usageErrorf("give --cflags or --libs")
			}
			return printBuildFlags(cmd, cflags, libs)
		},
	}
	cmd.Flags().BoolVar(&cflags, "cflags", false, "print the compiler's flags")
	cmd.Flags().BoolVar(&libs, "libs", false, "print the linker's flags")
	return cmd
}

var shellSpecial = regexp.MustCompile("[\\s\"'`$&|<>()*?\\[\\]#\\\\]")

func printBuildFlags(cmd *cobra.Command, cflags, libs bool) error {
	core, err := toolchain.BuildCore(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	var flags []string
	if cflags {
		flags = append(flags, core.CompileFlags()...)
	}
	if libs {
		flags = append(flags, core.LinkFlags()...)
	}
	if shellSpecial.MatchString(string(core)) {
		notify(cmd, "the path %q is escaped, which works in a Makefile or with eval; for a plain $(stint config), set STINT_CACHE to a simpler one", core)
		for i, flag := range flags {
			flags[i] = shellSpecial.ReplaceAllString(flag, `\$0`)
		}
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(flags, " "))
	return err
}
