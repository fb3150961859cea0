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
	var programs []string
	cmd := &cobra.Command{
		Use:   "config [--cflags] [--libs] [--build-for PROGRAM]",
		Short: "Print the flags for a C or C++ program, or build the runtime ahead of a job",
		Long: `Print the flags that build a C or C++ program with stint's timers.

The library is compiled on first use, with $CC or cc, into $STINT_CACHE or
~/.cache/stint. Programs find it there when they run.

--build-for compiles all that ` + "`stint run`" + ` needs for a program, including the
wrappers for its MPI or OpenSHMEM, so that the job's nodes need no compiler. If MPI
is loaded later, as by Python, name the MPI library or the module that uses it.`,
		Example: `  cc app.c $(stint config --cflags --libs)
  stint config --build-for ./app`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cflags && !libs && len(programs) == 0 {
				return usageErrorf("give --cflags, --libs or --build-for")
			}
			if err := buildAhead(cmd, programs); err != nil || !cflags && !libs {
				return err
			}
			return printBuildFlags(cmd, cflags, libs)
		},
	}
	cmd.Flags().BoolVar(&cflags, "cflags", false, "print the compiler's flags")
	cmd.Flags().BoolVar(&libs, "libs", false, "print the linker's flags")
	cmd.Flags().StringArrayVar(&programs, "build-for", nil, "build the runtime for this `PROGRAM` or shared library; may be repeated")
	return cmd
}

func buildAhead(cmd *cobra.Command, programs []string) error {
	for _, program := range programs {
		libraries, err := toolchain.BuildFor(cmd.Context(), program, cmd.ErrOrStderr())
		switch {
		case err != nil:
			return err
		case len(libraries) == 0:
			notify(cmd, "ready for %s, which links no MPI or OpenSHMEM library; if it starts or loads something that does, build for that too", program)
		default:
			notify(cmd, "ready for %s, which uses %s", program, strings.Join(libraries, " and "))
		}
	}
	return nil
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
