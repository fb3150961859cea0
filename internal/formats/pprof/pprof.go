// Package pprof reads the profiles of gperftools and pprof, and writes pprof's
// protobuf. All kinds that hold stacks become a profile.Profile first, so that
// naming addresses and building the tree are done once.
package pprof

import (
	"bytes"
	"errors"

	"github.com/google/pprof/profile"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/parts"
	"github.com/stint/stint/trial"
)

// Reader reads one file a process.
var Reader = formats.Reader{
	Name:  "pprof",
	Title: "Google's pprof and gperftools: protobuf, CPU and heap profiles, text reports",
	Sniff: func(file *formats.File) bool { return kindOf(file.Head()) != unknown },
	Runs:  runs,
	Read:  read,

	Companion: (*formats.File).IsExecutable,
}

type kind int

const (
	unknown kind = iota
	protobuf
	binaryCPU
	symbolized
	legacy // heap, contention and Java profiles, which pprof's library reads
	goText
	report
)

var legacyHeader = lazyregexp.New(`^\s*(heap profile: *\d+: *\d+ *\[|--- (heapz|contentionz|contention:|mutex:|threadz)|\w+ profile: total \d+\r?\n)`)

func kindOf(head []byte) kind {
	if words, ok := cpuHeader(head); ok {
		if words.at(2) == javaVersion {
			return legacy
		}
		return binaryCPU
	}
	switch {
	case startsProtobuf(head):
		return protobuf
	case isGoText(head):
		return goText
	case legacyHeader.Match(head[:min(len(head), 256)]):
		return legacy
	case symbolTableAt(head) >= 0:
		return symbolized
	case isReport(head):
		return report
	}
	return unknown
}

// runs keeps heap profiles apart: their numbers count the dumps of one process.
func runs(files []*formats.File) (runs [][]*formats.File) {
	var ranks []*formats.File
	for _, file := range files {
		if file.StartsWith("heap profile:") {
			runs = append(runs, []*formats.File{file})
		} else {
			ranks = append(ranks, file)
		}
	}
	return append(runs, parts.Numbered(ranks)...)
}

// read also takes executables among the files, as pprof does, for those that have moved.
func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	profiles, given, err := formats.SplitExecutables(files)
	if err != nil {
		return nil, err
	}
	modules := &modules{given: given}
	return parts.Read(profiles, func(file *formats.File) (parts.Part, error) {
		t := trial.New()
		return parts.Part{Trial: t}, readFile(t, file, modules)
	})
}

func readFile(t *trial.Trial, file *formats.File, modules *modules) error {
	kind := kindOf(file.Head())
	switch kind {
	case report:
		return readReport(t, file)
	case goText:
		p, err := readGoText(t, file)
		if err != nil {
			return err
		}
		return convert(t, p)
	}
	content, err := file.Bytes()
	if err != nil {
		return err
	}
	p, err := parse(kind, content)
	var cut cutError
	switch {
	case errors.As(err, &cut) && len(p.Sample) > 0:
		t.Incomplete = true
		t.Warn("%v; the samples before it are kept", file.Errorf("%w", err))
	case err != nil:
		return file.Errorf("%w", err)
	}
	for _, warning := range modules.symbolize(p, file.Path) {
		t.Warn("%s", warning)
	}
	if kind == binaryCPU {
		dropSignalFrames(p)
	}
	if err := p.RemoveUninteresting(); err != nil {
		return file.Errorf("%w", err)
	}
	if err := convert(t, p); err != nil {
		return file.Errorf("%w", err)
	}
	return nil
}

func parse(kind kind, content []byte) (*profile.Profile, error) {
	switch kind {
	case binaryCPU:
		return parseCPU(content)
	case symbolized:
		return parseSymbolized(content)
	case protobuf:
		return parseProtobuf(content)
	case legacy:
		return parseLegacy(content)
	}
	return nil, errors.New("not a profile or report of gperftools or pprof")
}

// parseLegacy knows a whole heap profile of gperftools by the map that ends it.
func parseLegacy(content []byte) (*profile.Profile, error) {
	text := bytes.TrimLeft(content, "\ufeff\r\n")
	if bytes.HasPrefix(text, []byte("heap profile:")) && !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	header, _, _ := bytes.Cut(text, []byte("\n"))
	if !bytes.Contains(header, []byte("@ heapprofile")) || bytes.Contains(text, []byte("MAPPED_LIBRARIES:")) {
		return profile.ParseData(text)
	}
	p, err := profile.ParseData(text[:bytes.LastIndexByte(text, '\n')+1])
	if err != nil {
		return nil, err
	}
	return p, cutError(len(content))
}
