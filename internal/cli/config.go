package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/measure/toolchain"
)

func newConfigCommand() *cobra.Command {
	var wanted buildFlags
	var prefix bool
	var programs []string
	cmd := &cobra.Command{
		Use:   "config [--cflags] [--libs] [--fflags] [--flibs] [flags]",
		Short: "Print the flags for a C, C++ or Fortran program",
		Long: `Print the flags that build a C, C++ or Fortran program with stint's timers or TAU's.

The library is compiled on first use, with $CC or cc, into $STINT_CACHE or
~/.cache/stint. Programs find it there when they run or, if the cache was
deleted, in ~/.local/share/stint. The Fortran module is compiled with $FC, or
the first Fortran compiler on PATH.

--build-for compiles all that ` + "`stint run`" + ` needs for a program, including the
wrappers for its MPI or OpenSHMEM, so that the job's nodes need no compiler. If MPI
is loaded later, as by Python, name the MPI library or the module that uses it.`,
		Example: `  cc app.c $(stint config --cflags --libs)
  gfortran app.f90 $(stint config --fflags --flibs)
  cmake -B build -DCMAKE_PREFIX_PATH=$(stint config --prefix)
  stint config --build-for ./app`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch printsFlags := wanted != (buildFlags{}); {
			case !printsFlags && !prefix && len(programs) == 0:
				return usageErrorf("give --cflags, --libs, --fflags, --flibs, --prefix or --build-for")
			case printsFlags && prefix:
				return usageErrorf("--prefix prints a folder, so ask for flags in another call")
			}
			if err := buildAhead(cmd, programs); err != nil || wanted == (buildFlags{}) && !prefix {
				return err
			}
			core, err := toolchain.BuildCore(cmd.Context(), cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if prefix {
				return printPrefix(cmd, core)
			}
			return wanted.print(cmd, core)
		},
	}
	cmd.Flags().BoolVar(&wanted.compile, "cflags", false, "print the compiler's flags")
	cmd.Flags().BoolVar(&wanted.link, "libs", false, "print the linker's flags")
	cmd.Flags().BoolVar(&wanted.compileFortran, "fflags", false, "print the compiler's flags for the Fortran module")
	cmd.Flags().BoolVar(&wanted.linkFortran, "flibs", false, "print the linker's flags for the Fortran module")
	cmd.Flags().BoolVar(&prefix, "prefix", false, "print the prefix under which CMake and pkg-config find stint")
	cmd.Flags().StringArrayVar(&programs, "build-for", nil, "build the runtime for this `PROGRAM` or shared library; repeatable")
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

func printPrefix(cmd *cobra.Command, core toolchain.Core) error {
	module, err := core.FortranModuleIfAny(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		notify(cmd, "pkg-config will have no stint-fortran: %v", err)
	}
	prepareForLinking(cmd, core, module)
	prefix, err := core.BuildPackages(cmd.Context(), module)
	if err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), prefix)
	}
	return err
}

func prepareForLinking(cmd *cobra.Command, core toolchain.Core, module *toolchain.FortranModule) {
	if err := core.PrepareForLinking(module); err != nil {
		notify(cmd, "the program will need the cache to start, since its library has no other place: %v; XDG_DATA_HOME can name one", err)
	}
}

type buildFlags struct{ compile, link, compileFortran, linkFortran bool }

func (wanted buildFlags) print(cmd *cobra.Command, core toolchain.Core) (err error) {
	var module toolchain.FortranModule
	fortran := wanted.compileFortran || wanted.linkFortran
	if fortran {
		if module, err = core.BuildFortranModule(cmd.Context(), cmd.ErrOrStderr()); err != nil {
			return err
		}
	}
	var flags []string
	if wanted.compile {
		flags = append(flags, core.CompileFlags()...)
	}
	if wanted.compileFortran {
		flags = append(flags, module.CompileFlags()...)
	}
	if wanted.linkFortran || wanted.link && fortran {
		prepareForLinking(cmd, core, &module)
		flags = append(flags, module.LinkFlags()...)
	} else if wanted.link {
		prepareForLinking(cmd, core, nil)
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
