// Package callgrind reads and writes the format of Valgrind's Callgrind. Cachegrind
// writes a subset of it, and profilers of PHP, Python and Ruby write it for KCachegrind.
package callgrind

import (
	"bytes"
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/parts"
	"github.com/stint/stint/trial"
)

// Reader reads any number of files, each with parts of any number of threads.
var Reader = formats.Reader{
	Name:  "callgrind",
	Title: "Valgrind's Callgrind and Cachegrind",
	Sniff: sniff,
	Runs:  runs,
	Read:  read,
}

const formatLine = "# callgrind format"

var (
	eventsLine = lazyregexp.New(`events:[ \t]*[A-Za-z]`)
	// Callgrind appends the process, the dump and the thread to a file's name.
	suffixes = lazyregexp.New(`(\.\d+)*(-\d+)?$`)
)

func sniff(file *formats.File) bool {
	head := file.Head()
	return bytes.HasPrefix(head, []byte(formatLine)) || bytes.Contains(head, []byte("\nfn=")) && formats.HasHeading(head, eventsLine)
}

func runs(files []*formats.File) (all [][]*formats.File) {
	places := map[string]int{}
	for _, series := range parts.Numbered(files) {
		stem := suffixes.ReplaceAllString(series[0].Name(), "")
		if at, known := places[stem]; known {
			all[at] = slices.Concat(all[at], series)
		} else {
			places[stem], all = len(all), append(all, series)
		}
	}
	return all
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	b := newBuilder()
	if err := formats.ReadEach(b.trial, files, parse, b.addFile); err != nil {
		return nil, err
	}
	if b.finish(); b.trial.Len(trial.Flat) == 0 {
		return nil, files[0].Errorf("the profile has no costs; with --instr-atstart=no or --collect-atstart=no, they were never switched on")
	}
	return b.trial, nil
}
