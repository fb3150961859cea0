package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// installedCache is where a prefix has its runtimes, laid out as in the cache.
const installedCache = "lib/stint"

// An Installation is what Install put into a prefix.
type Installation struct {
	Command         string
	Implementations []Implementation
	Fortran         *FortranModule // nil if there is no compiler
}

// Install builds into a prefix all that a job needs: the runtime, the wrappers for each MPI and
// OpenSHMEM on PATH and for those of the programs, and a copy of this executable, which uses them.
func Install(ctx context.Context, prefix string, programs []string, progress io.Writer) (done Installation, err error) {
	if prefix, err = filepath.Abs(prefix); err != nil {
		return done, err
	}
	if strings.ContainsAny(prefix, ":;,\n") {
		return done, fmt.Errorf("the linker and the loader cannot use %s, as they split paths at ':', ';' and ','; choose another prefix", prefix)
	}
	if err := os.MkdirAll(filepath.Join(prefix, "bin"), 0o777); err != nil {
		return done, fmt.Errorf("%w; choose a prefix that you can write to", err)
	}
	core, err := buildCoreIn(ctx, filepath.Join(prefix, installedCache), progress)
	if err != nil {
		return done, err
	}
	if done.Implementations, err = core.BuildForAll(ctx, progress); err != nil {
		return done, err
	}
	for _, program := range programs {
		libraries, err := buildFor(ctx, program, progress, func() (Core, error) { return core, nil })
		if err != nil {
			return done, err
		}
		for _, lib := range libraries {
			done.Implementations = append(done.Implementations, Implementation{Standard: lib.Title, Compiler: filepath.Base(program), Library: lib.path})
		}
	}
	if done.Fortran, err = core.FortranModuleIfAny(ctx, progress); err != nil {
		return done, fmt.Errorf("%w\nName a Fortran compiler that works in FC, and install again", err)
	}
	done.Command = filepath.Join(prefix, "bin", "stint")
	self, err := os.Executable()
	if err != nil {
		return done, err
	}
	if err := copyProgram(self, done.Command); err != nil {
		return done, err
	}
	return done, errors.Join(
		replaceLink(core.path(commandLink), done.Command),
		replaceLink(filepath.Join(filepath.Dir(string(core)), chosenLink), filepath.Base(string(core))),
		core.writePackages(prefix, done.Fortran))
}

// FortranModuleIfAny is BuildFortranModule, but gives nil on a machine without Fortran.
func (c Core) FortranModuleIfAny(ctx context.Context, progress io.Writer) (*FortranModule, error) {
	module, err := c.BuildFortranModule(ctx, progress)
	switch {
	case errors.Is(err, errNoFortran):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &module, nil
}

// copyProgram replaces the file by a rename, as jobs may be running the old one.
func copyProgram(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	temp := fmt.Sprintf("%s.%d", to, os.Getpid())
	defer os.Remove(temp)
	if err := os.WriteFile(temp, content, 0o777); err != nil {
		return err
	}
	return os.Rename(temp, to)
}

// chosenLink names the runtime of the latest installation, among those of several compilers.
const chosenLink = "installed"

// installedPrefix is where this executable was installed, if it was.
func installedPrefix() string {
	self, _ := os.Executable() // the result is then a relative path
	return filepath.Join(self, "../..")
}

// isInstalled tells a runtime in a prefix from one in the cache.
func (c Core) isInstalled() bool { return exists(c.path("..", chosenLink)) }

// installedCore returns the runtime that was installed with this executable, if there is one.
func installedCore() (Core, bool) {
	cache := filepath.Join(installedPrefix(), installedCache)
	if !filepath.IsAbs(cache) || !exists(cache) {
		return "", false
	}
	versionDir := filepath.Join(cache, versionName())
	name, err := os.Readlink(filepath.Join(versionDir, chosenLink))
	return Core(filepath.Join(versionDir, name)), err == nil
}
