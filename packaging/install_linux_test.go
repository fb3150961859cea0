// Package packaging holds what stint is shipped with, and tests the ways to install it.
package packaging

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/cli"
	"github.com/stint/stint/internal/testenv/mpitest"
)

const module = "github.com/stint/stint"

// A shell runs scripts in a folder of its own, away from the checkout.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// newShell has a user's variables, an empty cache for the runtime, and the folder bin first on its PATH.
func newShell(t *testing.T, tools ...string) *shell {
	t.Helper()
	t.Parallel()
	mpitest.Need(t, tools...)
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	return &shell{t, dir, append(os.Environ(), "CHECKOUT="+checkout, "PATH="+dir+"/bin:"+os.Getenv("PATH"),
		"STINT_CACHE="+dir+"/cache", "STINT_CFLAGS=-O0 -g0")} // quicker to build
}

// run fails the test unless the script succeeds and prints each of the texts.
func (s *shell) run(script string, texts ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "sh", "-ec", script)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, s.env, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s%s", script, err, stdout, &stderr)
	}
	for _, text := range texts {
		if !strings.Contains(string(stdout), text) {
			s.t.Errorf("%s does not print %q, but\n%s", script, text, stdout)
		}
	}
	return strings.TrimSpace(string(stdout))
}

func (s *shell) measuresMPI(mpi mpitest.MPI) {
	s.t.Helper()
	launch := mpi.Launch(2, mpi.Compile(s.t, "testdata/barriers.c"))
	s.run("timeout 300 stint run -o run -- " + strings.Join(launch, " "))
	s.run("stint export --to csv --threads each run | cut -d, -f1,2,7", "0.0.0,MPI_Barrier(),7\n", "1.0.0,MPI_Barrier(),7\n")
}

func TestArchiveAndDebianPackage(t *testing.T) {
	sh := newShell(t, "dpkg-deb", "man")
	name := "stint_1.2.3_linux_" + runtime.GOARCH
	sh.run(`VERSION=v1.2.3 "$CHECKOUT/tools/dist" . linux_` + runtime.GOARCH)
	sh.run("sha256sum --check SHA256SUMS", name+".tar.gz: OK", name+".deb: OK")

	sh.run("tar -xzf " + name + ".tar.gz --strip-components=1")
	if sh.run("go env CGO_ENABLED") == "0" { // as in make dist; to turn it off here would compile every dependency again
		checkStatic(t, filepath.Join(sh.dir, "bin/stint"))
	}
	sh.run("stint version", "stint version v1.2.3 ")
	sh.run("cat share/doc/stint/copyright", "the stint authors", "github.com/spf13/cobra", "Apache License")
	sh.measuresMPI(mpitest.OpenMPI)

	sh.run("dpkg-deb --field "+name+".deb", "Package: stint\n", "Version: 1.2.3\n")
	sh.run("dpkg-deb --extract " + name + ".deb root; cmp root/usr/bin/stint bin/stint")
	sh.run("cd root/usr/share; grep -c __complete bash-completion/completions/stint zsh/vendor-completions/_stint fish/vendor_completions.d/stint.fish")
	for _, cmd := range cli.NewRootCommand().Commands() {
		if cmd.IsAvailableCommand() {
			checkPage(t, sh.run("LC_ALL=C man --no-hyphenation -M root/usr/share/man stint-"+cmd.Name()), cmd.Long)
		}
	}
}

func checkStatic(t *testing.T, path string) {
	t.Helper()
	binary, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	if binary.Section(".interp") != nil {
		t.Error("stint is linked dynamically")
	}
}

// checkPage finds text that was taken for markup on its way to the page.
func checkPage(t *testing.T, page, help string) {
	t.Helper()
	letters := strings.NewReplacer(" ", "", "\n", "", "\t", "", "`", "")
	for line := range strings.Lines(help) {
		if !strings.Contains(letters.Replace(page), letters.Replace(line)) {
			t.Errorf("%q is not in\n%s", line, page)
		}
	}
}

func TestGoInstall(t *testing.T) {
	sh := newShell(t, "git")
	sh.env = append(sh.env, "GIT_CONFIG_GLOBAL="+sh.dir+"/gitconfig", "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE="+module, "GOPROXY=off", "GOSUMDB=off", "GOBIN="+sh.dir+"/bin")
	commit := sh.run(`
		git config --global "url.file://$PWD/origin.git.insteadOf" https://` + module + `
		git init --quiet --bare origin.git
		export GIT_DIR="$PWD/origin.git"
		git --work-tree "$CHECKOUT" add --all
		git --work-tree "$CHECKOUT" -c user.name=test -c user.email=test@localhost commit --quiet -m 'The working tree'
		git rev-parse --short=12 HEAD`)

	// The build cache serves the dependencies only where they lie in the usual
	// module cache, so use that, and take this commit out of it afterwards.
	cache := sh.run("go env GOMODCACHE")
	t.Cleanup(func() {
		sources, _ := filepath.Glob(filepath.Join(cache, module+"@*-"+commit))
		downloads, _ := filepath.Glob(filepath.Join(cache, "cache/download", module, "@v/*-"+commit+".*"))
		clone, _ := filepath.Glob(fmt.Sprintf("%s/cache/vcs/%x*", cache, sha256.Sum256([]byte("git3:https://"+module))))
		for _, path := range slices.Concat(sources, downloads, clone) {
			os.RemoveAll(path)
		}
	})
	const quickly = " -gcflags='" + module + "/...=-N -l -dwarf=false' -ldflags='-s -w' "
	sh.run("go install -modcacherw" + quickly + module + "/cmd/stint@" + commit)
	sh.run("stint version", commit)
	sh.measuresMPI(mpitest.MPICH)
}
