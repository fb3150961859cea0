package run

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/internal/base/private"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads a run folder, whether the run has ended, goes on or was killed.
var Reader = formats.Reader{
	Name:  "stint",
	Title: "stint's own run folder",
	Sniff: func(file *formats.File) bool { return bytes.HasPrefix(file.Head(), []byte(magic)) },
	Runs:  sortIntoJobs,
	Read: func(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
		b, err := read(files, whole)
		if err != nil {
			return nil, err
		}
		addTimeSeries(b.t, files)
		return b.t, nil
	},
}

// A jobKey tells the files of one trial from those of another.
type jobKey struct {
	run string
	job int
}

// sortIntoJobs leaves out a claim, unless no node has followed it yet.
func sortIntoJobs(files []*formats.File) [][]*formats.File {
	var keys []jobKey
	var damaged []*formats.File
	byKey := map[jobKey][]*formats.File{}
	for _, file := range files {
		p, err := decode(file, headerOnly)
		if err != nil {
			damaged = append(damaged, file)
			continue
		}
		key := jobKey{p.Run.ID, p.Job}
		if byKey[key] == nil {
			keys = append(keys, key)
		}
		byKey[key] = append(byKey[key], file)
	}
	slices.SortStableFunc(keys, func(a, b jobKey) int { return cmp.Compare(a.job, b.job) })
	var jobs [][]*formats.File
	for _, key := range keys {
		followed := func(other jobKey) bool { return other.run == key.run && other.job > 0 }
		if key.job > 0 || len(damaged) == 0 && !slices.ContainsFunc(keys, followed) {
			jobs = append(jobs, byKey[key])
		}
	}
	if len(jobs) == 0 {
		return [][]*formats.File{damaged}
	}
	jobs[0] = append(jobs[0], damaged...)
	return jobs
}

func read(files []*formats.File, unpack func(*Header) bool) (*builder, error) {
	b := newBuilder()
	parse := func(file *formats.File) (*Part, error) { return newest(file, unpack) }
	err := formats.ReadAhead(b.t, files, partsAhead(files), parse, func(i int, p *Part) error {
		if err := b.accept(&p.Header); err != nil {
			return files[i].Errorf("%w", err)
		}
		b.timelines.TraceDir = filepath.Join(filepath.Dir(files[i].Path), TraceFolder)
		b.addPart(p)
		return nil
	})
	if err != nil {
		return nil, err
	}
	b.conclude()
	return b, nil
}

// partsAhead bounds the memory of the unpacked ledgers, which is several times a file's size. The nodes' files are alike.
func partsAhead(files []*formats.File) int {
	const packedBytes = 32 << 20
	return int(min(max(packedBytes/(files[len(files)/2].Size()+1), 2), parallel.Many))
}

// newest returns a file's part, from the spool or the rescue folder if that is on this node.
func newest(file *formats.File, unpack func(*Header) bool) (*Part, error) {
	isLast := func(h *Header) bool { return h.Final && !h.Outlived }
	p, err := decode(file, func(h *Header) bool { return isLast(h) && unpack(h) })
	if err != nil || isLast(&p.Header) || p.isClaim() {
		return p, err
	}
	if fresh := pickUp(&p.Header); fresh != nil {
		return fresh, nil
	}
	if saved := rescued(&p.Header, unpack); saved != nil {
		return saved, nil
	}
	// The spool may have gone just now, and then the file is a newer one.
	if p, err = decode(file, unpack); err == nil && !p.Final {
		p.addLines()
	}
	return p, err
}

// rescued returns the part that a node saved elsewhere when it could not replace its file, or nil.
func rescued(old *Header, unpack func(*Header) bool) *Part {
	path := filepath.Join(old.Rescue, old.FileName())
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || !private.IsOwnFolder(old.Rescue) {
		return nil
	}
	p, err := decode(formats.NewFile(path), unpack)
	if err != nil || p.Run.ID != old.Run.ID || !p.Run.Started.Equal(old.Run.Started) {
		return nil
	}
	p.Warnings = append(p.Warnings, fmt.Sprintf("the run folder could not be written in the end, so the part of %s "+
		"is read from %s; copy its files into the run folder to keep it", p.Host, old.Rescue))
	return p
}

// An Overview is a quick look at a run of any size.
type Overview struct {
	// Trial has the warnings of all nodes, but perhaps the values of only some.
	Trial   *trial.Trial
	Sampled bool
	// HaltWarnings are those of the trial's warnings that its threads' halts say too.
	HaltWarnings []string
	// Awaited says that some node has not yet written its last file.
	Awaited bool
}

// overviewLedgers is how many an overview unpacks, give or take a node's.
const overviewLedgers = 256

// Glance returns an overview of a run folder that holds one job, or of one file.
func Glance(path string) (Overview, error) {
	paths := NodeFiles(path)
	if len(paths) == 0 {
		paths = []string{path}
	}
	files := make([]*formats.File, len(paths))
	for i, path := range paths {
		files[i] = formats.NewFile(path)
	}
	chosen, ledgers := map[string]bool{}, 0 // beforehand, as the files are then read in any order
	for i := 0; i < len(files) && ledgers < overviewLedgers; i++ {
		if p, err := decode(files[i], headerOnly); err == nil {
			chosen[p.Node], ledgers = true, ledgers+p.Ledgers
		}
	}
	b, err := read(files, func(h *Header) bool { return chosen[h.Node] })
	if err != nil {
		return Overview{}, err
	}
	if err := b.t.Finish(); err != nil {
		return Overview{}, fmt.Errorf("%s: %w", path, err)
	}
	return Overview{Trial: b.t, Sampled: b.sampled, HaltWarnings: b.haltWarnings, Awaited: len(b.stale) > 0 || !b.missing().Empty()}, nil
}
