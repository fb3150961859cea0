package toolchain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const fortranLibrary = "libstint-fortran.so"

// errNoFortran says that FC is not set, and that no compiler was found without it.
var errNoFortran = errors.New("no Fortran compiler; install one, or name it in FC")

// A FortranModule is the folder of stint.mod and its library, which suit one compiler only.
type FortranModule struct {
	Compiler string
	core     Core
	dir      string
}

func fortranCompiler() (compiler, error) {
	if words := strings.Fields(os.Getenv("FC")); len(words) > 0 {
		return compiler{words: words}, nil
	}
	for _, name := range []string{"ftn", "gfortran", "ifx", "ifort", "flang", "flang-new", "nvfortran", "f95"} {
		if _, err := exec.LookPath(name); err == nil {
			return compiler{words: []string{name}}, nil
		}
	}
	return compiler{}, errNoFortran
}

// BuildFortranModule returns the module for $FC, building it on first use.
func (c Core) BuildFortranModule(ctx context.Context, progress io.Writer) (FortranModule, error) {
	fc, err := fortranCompiler()
	if err != nil {
		return FortranModule{}, err
	}
	program, err := exec.LookPath(fc.words[0])
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return FortranModule{}, fmt.Errorf("FC names no Fortran compiler: %w", err)
	}
	// A wrapper such as mpifort stays the same file when the compiler behind it changes.
	ask := exec.CommandContext(ctx, program, slices.Concat(fc.words[1:], []string{"--version"})...)
	ask.Env = append(ask.Environ(), "LC_ALL=C") // the users of one installation speak many languages
	version, _ := ask.Output()                  // not all know the flag
	identity, err := fc.identity()
	if err != nil {
		return FortranModule{}, err
	}
	module := artifact{
		dir:  c.path(fmt.Sprintf("fc-%.6x", sha256.Sum256(append(version, identity...)))),
		what: "the Fortran module for " + fc.String(),
		build: func(dir string) error {
			args := []string{"-O2", "-fPIC", "-shared", "-o", fortranLibrary, "-Wl,-soname," + fortranLibrary, "-Wl,--as-needed", c.path("fortran", "stint.f90"), c.path(coreLibrary)}
			cmd := exec.CommandContext(ctx, program, slices.Concat(fc.words[1:], args)...)
			cmd.Dir = dir // compilers disagree on the flag that places the module's file
			if output, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%s failed (%w)%s", fc, err, excerpt(output))
			}
			return nil
		},
	}
	return FortranModule{fc.String(), c, module.dir}, module.ensure(ctx, progress)
}

// CompileFlags returns what the compiler needs to find the module.
func (m FortranModule) CompileFlags() []string { return []string{"-I" + m.dir} }

// LinkFlags is like the runtime's, which it includes.
func (m FortranModule) LinkFlags() []string {
	return append(m.core.linkFlags(m.dir, "stint-fortran"), m.core.LinkFlags()...)
}
