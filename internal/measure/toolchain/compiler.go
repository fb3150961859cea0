package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A compiler is a command that compiles and links C.
type compiler struct {
	words []string // the program and its own arguments
	env   []string // additions to the environment
}

// userCompiler returns $CC, or else cc.
func userCompiler() compiler {
	if words := strings.Fields(os.Getenv("CC")); len(words) > 0 {
		return compiler{words: words}
	}
	return compiler{words: []string{"cc"}}
}

func (c compiler) String() string { return strings.Join(c.words, " ") }

// identity tells compilers apart without starting one. It fails if the compiler is missing.
func (c compiler) identity() (string, error) {
	path, err := exec.LookPath(c.words[0])
	if err != nil {
		return "", fmt.Errorf("no C compiler: %w; install one, or name it in CC", err)
	}
	file, err := fileIdentity(path)
	return fmt.Sprintln(file, c.words[1:], extraFlags()), err
}

// fileIdentity names one version of a file, alike on every node that has it.
func fileIdentity(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s-%d-%d", filepath.Base(path), info.Size(), info.ModTime().Unix()), nil
}

func extraFlags() []string { return strings.Fields(os.Getenv("STINT_CFLAGS")) }

var (
	objectFlags = strings.Fields("-std=gnu11 -D_GNU_SOURCE -O2 -g1 -fPIC -fvisibility=hidden -pthread")
	// --as-needed keeps MPI out of the libraries that do not use it, even if CC is mpicc.
	libraryFlags = slices.Concat(objectFlags, strings.Fields("-shared -Wl,--as-needed -Wl,-z,nodelete -Wl,-z,now"))
)

// link builds a shared library in dir, to which the arguments are relative.
func (c compiler) link(ctx context.Context, dir, library string, args ...string) error {
	return c.run(ctx, dir, slices.Concat(libraryFlags, extraFlags(), []string{"-o", library, "-Wl,-soname," + library}, args)...)
}

func (c compiler) run(ctx context.Context, dir string, args ...string) error {
	program, err := exec.LookPath(c.words[0])
	if err != nil {
		return err
	}
	if program, err = filepath.Abs(program); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, slices.Concat(c.words[1:], args)...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(cmd.Environ(), c.env, []string{"LD_PRELOAD="}) // a measured program may have asked for this build
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s failed (%w)%s", c, err, excerpt(output))
	}
	return nil
}

// excerpt indents the start of a compiler's output, where the cause is.
func excerpt(output []byte) string {
	const maxLines = 12
	var text strings.Builder
	for i, line := range slices.Collect(bytes.Lines(output)) {
		if i == maxLines {
			return text.String() + "\n    ..."
		}
		fmt.Fprintf(&text, "\n    %s", bytes.TrimRight(line, "\n"))
	}
	return text.String()
}

// CompilerPath returns the file of $CC, or else of cc.
func CompilerPath() (string, error) {
	cc := userCompiler()
	if _, err := cc.identity(); err != nil {
		return "", err
	}
	return exec.LookPath(cc.words[0])
}
