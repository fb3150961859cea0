package toolchain

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// BuildComponentHost returns the program that holds C++ components for `stint
// cca`, building it on first use with $CXX or c++. It links libstint, so that the components need not.
func (c Core) BuildComponentHost(ctx context.Context, progress io.Writer) (string, error) {
	const program = "stint-cca-host"
	cxx := compiler{words: strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++"))}
	identity, err := cxx.identity()
	if err != nil {
		// A compute node may have no compiler, but share the cache of a node that has.
		if built, _ := fs.Glob(os.DirFS(string(c)), "cca-*/"+program); len(built) > 0 {
			return c.path(built[0]), nil
		}
		return "", fmt.Errorf("no C++ compiler %s; install one, or name it in CXX", cxx)
	}
	host := artifact{
		dir:  c.path(fmt.Sprintf("cca-%.6x", sha256.Sum256([]byte(identity)))),
		what: "the component host",
		build: func(dir string) error {
			files := []string{"-std=c++11", "-O1", "-pthread", "-o", filepath.Join(dir, program), c.path("cca", "host.cc")}
			args := slices.Concat(cxx.words[1:], extraFlags(), c.CompileFlags(), files, c.LinkFlags(), []string{"-ldl"})
			if output, err := exec.CommandContext(ctx, cxx.words[0], args...).CombinedOutput(); err != nil {
				return fmt.Errorf("%s failed (%w)%s", cxx, err, excerpt(output))
			}
			return nil
		},
	}
	return filepath.Join(host.dir, program), host.ensure(ctx, progress)
}
