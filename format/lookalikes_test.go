package format_test

import (
	"bytes"
	"runtime/trace"
	"strings"
	"testing"

	"github.com/stint/stint/format"
)

func TestFilesThatAreNotReadGetAWayOn(t *testing.T) {
	var execution bytes.Buffer
	must(t, trace.Start(&execution))
	trace.Stop()
	for content, want := range map[string]string{
		execution.String(): "`go tool trace -pprof=sync 'my file' > sync.pprof`",
		"NVIDIA Tegra Profiler Report 2024@1v0.\n\x00":                                                   "`nsys export --type sqlite 'my file'`",
		"3.41\x00\x00\x00\x00\x37\x35\x64\x00\x00\x00\x00\x00":                                           "`darshan-parser 'my file' > log.txt`",
		string(gzipped([]byte("2.06\x00\x00\x00\x00\x00\x00\x00\x00\x00\x64\x35\x37"))):                  "a binary Darshan log",
		"# Samples: 1K of event 'cycles'\n#\n    98.51%  app  app  [.] solve\n":                          "the text of `perf report`",
		"heap_v2/524288\n  t*: 1: 4096 [0: 0]\n@ 0x10 0x20\n  t*: 1: 4096 [0: 0]\n\nMAPPED_LIBRARIES:\n": "`jeprof --collapsed PROGRAM 'my file' > heap.folded`",
		"PAR1\x15\x04": "`stint query SQL FOLDER`",
	} {
		enter(t, tree{"my file": content})
		if _, err := format.Open("my file"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestAnArchiveIsNoRun(t *testing.T) {
	enter(t, tree{"archive/stint-archive.txt": "stint archive, version 1\n", "archive/trials/trial=1/rows.parquet": "PAR1"})
	if _, err := format.Open("archive"); err == nil || !strings.Contains(err.Error(), "a Parquet archive; `stint query") {
		t.Errorf("Open fails with %v", err)
	}
}
