package launch_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/testenv/mpitest"
)

// copySamples puts files of testdata/sample into the site's folder src.
func (s *site) copySamples(names ...string) {
	s.Helper()
	from, err := filepath.Abs("testdata/sample")
	s.must(err)
	s.shell("mkdir src && cd " + from + " && cp " + strings.Join(names, " ") + " " + s.dir + "/src").expect(0)
}

func TestSourceIsFoundFromAnyFolder(t *testing.T) {
	for _, c := range []struct{ compiler, file, hot string }{
		{"cc", "split.c", `s +4 +BUSY\(0\.1\) /\* the hot line`},
		{"c++", "sums.cpp", `\d\d\.\d% .*s +10 +sum = std::accumulate`},
		{"gfortran", "heat.f90", `s +9 +total = total \+ 1`},
	} {
		t.Run(c.compiler, func(t *testing.T) {
			mpitest.Need(t, c.compiler)
			s := newSite(t)
			s.copySamples(c.file, "busy.h")
			s.shell("mkdir build && cd build && " + c.compiler + " -O2 -g -o app ../src/" + c.file).expect(0)
			s.sample("build/app")
			view := []string{"stint", "report", "--view", "source", "out"}
			s.run(view...).shows(c.hot, `(?m)^/.*/src/`+c.file+`: .*%\n *share`)
			s.run("stint", "export", "--to", "csv", "--view", "source", "out").shows(`^thread,file,line,function,call,seconds,text\n0\.0\.0,/.*,[0-9.]+,\w`)

			s.shell("mv src moved && touch moved/*").expect(0)
			s.run(view...).shows("the file was not found", "--source-dir")
			s.run(append(view, "--source-dir", ".")...).shows(c.hot, "read from moved/"+c.file, "newer than the run")
			s.run(append(view, "--source-dir", "src")...).expect(2, "is not a folder")
		})
	}
}

func TestSourceIsFoundWhenCompiledByItsAbsolutePath(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			mpitest.Need(t, compiler)
			s := newSite(t)
			s.copySamples("split.c", "busy.h")
			s.shell("cd /usr && " + compiler + " -O2 -g -o " + s.dir + "/app " + s.dir + "/src/split.c").expect(0)
			s.sample("./app")
			s.run("stint", "report", "--view", "source", "out").shows(`(?m)^`+regexp.QuoteMeta(s.dir)+`/src/split\.c: `, "the hot line")
		})
	}
}

func TestCheckpointGetsLinesOnlyFromItsOwnBuild(t *testing.T) {
	mpitest.Need(t, "cc")
	s := newSite(t)
	s.copySamples("split.c", "busy.h")
	s.shell("cc -O2 -g -o app src/split.c").expect(0)
	j := s.start("stint", "run", "-o", "out", "--checkpoint", "20ms", "sh", "-c", "./app; echo ready; cat").ready()
	s.eventually("a checkpoint has the whole program", func() bool {
		s.shell(`rm -rf copy && cp -r out copy && for f in copy/*-*.stint; do LC_ALL=C sed -i '2s/"spool":"/&gone/' $f; done`)
		lost, err := format.Open(filepath.Join(s.dir, "copy"))
		return err == nil && slices.ContainsFunc(profile{lost, t}.paths(), func(path string) bool { return strings.Contains(path, "once") })
	})
	j.signalGroup(syscall.SIGSTOP)
	s.must(os.Rename(s.local, s.local+".lost"))
	j.signalGroup(syscall.SIGKILL)
	j.wait()

	s.shell("touch -d yesterday app").expect(0)
	s.open("out").has("thrice => work => inlined").warns("was lost")
	s.run("stint", "report", "--view", "lines", "out").shows(`split\.c:4 +inlined`)
	s.shell("sed -i '1i\\\\' src/split.c && cc -O2 -g -o app src/split.c").expect(0)
	s.run("stint", "report", "--view", "tree", "out").shows(`~work\n`)
	if got := s.run("stint", "report", "--view", "lines", "out").stdout; strings.Contains(got, "split.c") {
		t.Errorf("another build has given lines:\n%s", got)
	}
}

func TestStrippedStaticProgramHasItsMain(t *testing.T) {
	s := newSite(t)
	s.sample(optimised(t, "bare", "cc", "-static -s split.c")).has(` => main => bare\+0x\w+$`)
}

func TestASplitFunctionDoesNotCallItself(t *testing.T) {
	newSite(t).sample(optimised(t, "parts", "gcc", "-g parts.c")).has(`main => seldom$`).lacks(`seldom => seldom`)
}
