// Package perf reads what Linux's perf records: perf.data itself, and the text that perf script prints of it.
package perf

import (
	"slices"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/parts"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Reader reads one file a rank. Executables and libraries among the files name the addresses of perf.data.
var Reader = formats.Reader{
	Name:      "perf",
	Title:     "Linux perf: perf.data, and the text of perf script",
	Sniff:     func(file *formats.File) bool { return isData(file.Head()) || isScript(file.Head()) },
	Runs:      parts.Numbered,
	Companion: (*formats.File).IsExecutable,
	Read:      read,
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	profiles, given, err := formats.SplitExecutables(files)
	if err != nil {
		return nil, err
	}
	shared := newBinaries(given)
	t, err := parts.Read(profiles, func(file *formats.File) (parts.Part, error) {
		r := newRecording()
		var damage error
		if isData(file.Head()) {
			damage = readData(r, file, shared)
		} else {
			damage = file.ReadReport(func(lines *formats.Lines) error { return readScript(r, lines) })
		}
		t, err := r.finish(file, damage)
		return parts.Part{Trial: t}, err
	})
	if err == nil && t.HasLines() && !haveOneMainEvent(t) {
		t.SetLines(func() (*trial.Lines, error) { return &trial.Lines{}, nil })
		t.Warn("the files were recorded with different events, so their source lines are left out")
	}
	return t, err
}

func haveOneMainEvent(t *trial.Trial) bool {
	first := t.Threads()[0].Metadata[wellknown.LinesMetricKey]
	return !slices.ContainsFunc(t.Threads(), func(th *trial.Thread) bool { return th.Metadata[wellknown.LinesMetricKey] != first })
}
