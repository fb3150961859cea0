package format

import (
	"bytes"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/formats"
)

// A lookalike is a file that we recognise but do not read. In its advice, FILE stands for the path.
type lookalike struct {
	matches func(head []byte) bool
	advice  string
}

// strays may lie in any folder, so they are explained only when the user names them.
var strays = []lookalike{
	{at(0, "PK\x03\x04"), "this is a zip archive; unpack it first"},
	{at(257, "ustar"), "this is a tar archive; unpack it first"},
	{at(0, "BZh"), "this is compressed with bzip2; pipe it from `bzcat` and name the file -"},
	{at(0, "\xfd7zXZ"), "this is compressed with xz; pipe it from `xzcat` and name the file -"},
	{at(0, "\x28\xb5\x2f\xfd"), "this is compressed with zstd; pipe it from `zstdcat` and name the file -"},
	{at(0, "\x7fELF"), "this is a program, not a profile; `stint run` measures one"},
	{at(0, "version https://git-lfs"), "this is a Git LFS pointer; `git lfs pull` fetches the file"},
}

// unread are what other tools record.
var unread = []lookalike{
	{at(0, "goroutine "), "this is a dump of Go's stacks; ask for the profile with debug=1, or with no debug"},
	{
		lazyregexp.New(`\Ago 1\.\d+ trace\x00`).Match,
		"this is a Go execution trace; open what `go tool trace -pprof=sync FILE > sync.pprof` writes (or net, syscall, sched), or take a CPU profile",
	},
	{
		at(0, "NVIDIA Tegra Profiler Report"),
		"this is a report of Nsight Systems (.nsys-rep or .qdrep); open the file that `nsys export --type sqlite FILE` writes",
	},
	{
		at(8, "\x37\x35\x64\x00\x00\x00\x00\x00", "\x00\x00\x00\x00\x00\x64\x35\x37"), // in either byte order, after the version
		"this is a binary Darshan log; open what `darshan-parser FILE > log.txt` writes",
	},
	{
		lazyregexp.New(`(?m)^# (Samples: .* of events? '|(Overhead|Children) +(Self|Samples|Period|Command|Shared Object|Symbol) )`).Match,
		"this is the text of `perf report`, which has only shares; open perf.data itself, or what `perf script` prints",
	},
	{
		lazyregexp.New(`\A(--- symbol\n(?s:.*)\n--- heap\n)?heap_v2/`).Match,
		"this is a heap dump of jemalloc; open what `jeprof --collapsed PROGRAM FILE > heap.folded` writes",
	},
	{
		at(0, "PAR1", "stint archive, version"),
		"this is a part of a Parquet archive; `stint query SQL FOLDER` reads stint's own, and other commands need the runs that were exported",
	},
}

func at(offset int, magics ...string) func([]byte) bool {
	return func(head []byte) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(head[min(offset, len(head)):], []byte(magic)) })
	}
}

// adviceFor returns "" for a file that is no lookalike.
func adviceFor(path string, head []byte, lookalikes []lookalike) string {
	for _, like := range lookalikes {
		if like.matches(head) {
			return strings.ReplaceAll(like.advice, "FILE", shell.Quote(path))
		}
	}
	return ""
}

// firstUnread explains a folder without a profile by a file in it that some tool recorded, or returns nil.
func firstUnread(files []*formats.File) error {
	for _, file := range sample(files, searchSample) {
		if advice := adviceFor(file.Path, file.Head(), unread); advice != "" {
			return file.Errorf("%s", advice)
		}
	}
	return nil
}
