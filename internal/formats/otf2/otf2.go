// Package otf2 reads and writes archives in the Open Trace Format 2, as of Score-P.
//
// An archive NAME has the anchor NAME.otf2, the global definitions NAME.def, and for
// each location N its local definitions NAME/N.def and its events NAME/N.evt.
package otf2

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Reader reads the archive of one anchor file.
var Reader = formats.Reader{
	Name:  "otf2",
	Title: "OTF2 traces, as of Score-P",
	Sniff: func(file *formats.File) bool { return isAnchor(file.Head()) },
	Runs:  runs,
	Read:  read,
}

// runs leaves a folder to its CUBE profile, which Score-P or Scalasca has made of the same run.
func runs(anchors []*formats.File) (runs [][]*formats.File) {
	for _, anchor := range anchors {
		entries, _ := os.ReadDir(filepath.Dir(anchor.Path)) // a pipe has no folder
		if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.Contains(e.Name(), ".cubex") }) {
			runs = append(runs, []*formats.File{anchor})
		}
	}
	return runs
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	file, err := formats.Only(files)
	if err != nil {
		return nil, err
	}
	stem := filepath.Join(filepath.Dir(file.Path), strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())))
	return readArchive(file, func(suffix string) (*formats.File, bool) {
		path := stem + filepath.FromSlash(suffix)
		for _, path := range []string{path, path + ".gz"} {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return formats.NewFile(path), true
			}
		}
		return formats.NewFile(path), false
	})
}

// An archive is what all locations share. It does not change while they are decoded.
type archive struct {
	anchor
	*definitions
	find finder

	regions      map[uint64]trace.Region
	firstRegions []trace.Region     // the same for the ids from 0 up to the first gap, which are mostly all
	meters       map[uint64][]meter // by metric class or instance
	ranks        map[uint64]int     // by location
	peers        map[uint64]communicator
}

// A finder returns the file whose path is the archive's with a suffix, and whether it exists.
type finder func(suffix string) (*formats.File, bool)

func readArchive(file *formats.File, find finder) (*trial.Trial, error) {
	a := &archive{find: find}
	var err error
	if a.anchor, err = readAnchor(file); err != nil {
		return nil, err
	}
	global, found := find(".def")
	if !found {
		return nil, file.Errorf("this is only the anchor of a trace, and %s is missing; keep the archive's files together", global.Path)
	}
	if a.definitions, err = readDefinitions(global, a.definitionChunk); err != nil {
		return nil, err
	}
	profile := trace.NewProfile(trial.FullTree, float64(a.ticksPerSecond))
	a.defineRegions(profile)
	if err := a.defineMeters(profile); err != nil {
		return nil, global.Errorf("%w", err)
	}
	threads := a.placeLocations()
	a.resolveCommunicators()
	if err := a.fold(profile, threads); err != nil {
		return nil, err
	}
	t := profile.Finish()
	a.checkLocalDefinitions(t, threads)
	if len(t.Threads()) == 0 {
		if t.Incomplete {
			return nil, file.Errorf("no location can be read: %s", t.Warnings[0])
		}
		return nil, file.Errorf("no location of the trace enters a region")
	}
	for key, value := range map[string]string{"Creator": a.creator, "Machine": a.machine, "Description": a.description} {
		if value != "" {
			t.Metadata[key] = value
		}
	}
	return t, nil
}

// fold decodes the locations on all cores.
func (a *archive) fold(profile *trace.Profile, threads []thread) error {
	type result struct {
		fold    *trace.Fold
		program string
		damage  error
	}
	files, locations := make([]*formats.File, len(threads)), map[*formats.File]location{}
	for i, th := range threads {
		files[i], _ = a.find(fmt.Sprintf("/%d.evt", th.location.id))
		locations[files[i]] = th.location
	}
	parse := func(file *formats.File) (r result, _ error) {
		r.fold = trace.NewFold()
		r.program, r.damage = a.decode(locations[file], file, r.fold)
		return r, nil
	}
	t := profile.Trial
	return formats.ReadEach(t, files, parse, func(i int, r result) error {
		switch {
		case !r.fold.Empty():
			formats.WarnDamage(t, r.damage)
			threads[i].Events = a.source(threads[i].location, files[i], r.damage != nil)
			th, program := profile.Add(threads[i].Thread, r.fold), filepath.Base(r.program)
			if r.program != "" && t.Metadata[wellknown.ProgramKey] == "" {
				t.Metadata[wellknown.ProgramKey] = program
			} else if r.program != "" && t.Metadata[wellknown.ProgramKey] != program {
				th.SetMetadata(wellknown.ProgramKey, program)
			}
		case r.damage != nil:
			profile.Skip(threads[i].Thread)
			t.Incomplete = true
			t.Warn("%v; the location is left out", r.damage)
		}
		return nil
	})
}

// source decodes a location again. Damage that the trial already warns of ends its trace.
func (a *archive) source(l location, events *formats.File, damaged bool) trace.Source {
	return func(r *trace.Recorder) error {
		_, err := a.decode(l, events, r)
		if damaged && !errors.Is(err, trace.ErrTooManySteps) {
			return nil
		}
		return err
	}
}

// checkLocalDefinitions doubts the locations that have none, unless the tool wrote none at all.
func (a *archive) checkLocalDefinitions(t *trial.Trial, threads []thread) {
	var missing []*formats.File
	some := false
	for _, th := range threads {
		file, found := a.find(fmt.Sprintf("/%d.def", th.location.id))
		if some = some || found; !found && th.location.events > 0 {
			missing = append(missing, file)
		}
	}
	for _, file := range missing {
		if some {
			t.Warn("%s: the file is missing, so that location's names and times may be wrong", file.Path)
		}
	}
}
