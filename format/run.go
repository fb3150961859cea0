package format

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
)

// A run is the files that make one trial.
type run struct {
	reader *formats.Reader
	files  []*formats.File

	folder   string          // set if opening this folder gives this run
	damaged  []*formats.File // named like its files, but not recognised
	warnings []string
}

// place is the path that stands for the run in names and messages.
func (r *run) place() string {
	switch {
	case len(r.files) == 1 && (r.folder == "" || r.reader.Runs == nil):
		return r.files[0].Path
	case r.folder != "":
		return r.folder
	}
	return home(filepath.Dir(r.files[0].Path))
}

// byFormat sniffs files, and makes one run of each format's.
func byFormat(files []*formats.File, only *formats.Reader) (groups []*run, unknown []*formats.File) {
	for i, reader := range sniff(files, only) {
		if reader == nil {
			unknown = append(unknown, files[i])
			continue
		}
		at := slices.IndexFunc(groups, func(r *run) bool { return r.reader == reader })
		if at < 0 {
			at, groups = len(groups), append(groups, &run{reader: reader})
		}
		groups[at].files = append(groups[at].files, files[i])
	}
	return groups, unknown
}

// split lets the format sort its files into runs.
func (r *run) split() []*run {
	groups := slices.Collect(slices.Chunk(r.files, 1))
	if r.reader.Runs != nil {
		groups = r.reader.Runs(r.files)
	}
	var runs []*run
	for _, files := range groups {
		if len(files) > 0 {
			runs = append(runs, &run{reader: r.reader, files: files})
		}
	}
	return runs
}

var digits = lazyregexp.New(`[0-9]+`)

// series is the same for files whose names differ by numbers alone.
func series(file *formats.File) string { return digits.ReplaceAllString(file.Name(), "0") }

// adoptDamaged takes the unknown files that are of one series with the run's
// own: a rank that was killed as it wrote is not a stray.
func (r *run) adoptDamaged(unknown []*formats.File) (strays []*formats.File) {
	if len(unknown) == 0 || r.reader.Runs == nil {
		return unknown
	}
	own := map[string]bool{}
	for _, file := range r.files {
		own[series(file)] = true
	}
	for _, file := range unknown {
		if own[series(file)] {
			r.damaged = append(r.damaged, file)
		} else {
			strays = append(strays, file)
		}
	}
	return strays
}

// takeStrays deals with files that the user named, but that are no profiles.
func (r *run) takeStrays(unknown []*formats.File) {
	for _, file := range r.adoptDamaged(unknown) {
		if r.reader.Companion != nil && r.reader.Companion(file) {
			r.files = append(r.files, file)
		} else {
			r.warnings = append(r.warnings, fmt.Sprintf("%s; the file is left out", whyUnknown(file, r.reader)))
		}
	}
}

// checkIsOne refuses files that are each a whole run. Where a format has a file for
// each process, only their names suggest otherwise, and the user may know better.
func (r *run) checkIsOne() error {
	runs := r.split()
	doubt := func(a, b *formats.File) {
		r.warnings = append(r.warnings, fmt.Sprintf("%s and %s may be of separate runs, but are read as parts of one", a.Path, b.Path))
	}
	switch {
	case len(runs) > 1 && r.reader.Runs == nil:
		return chooseOne("the files are separate runs", runs)
	case len(runs) > 1:
		doubt(runs[0].files[0], runs[1].files[0])
		return nil
	case len(runs) == 1 && len(runs[0].files) == len(r.files):
		r.files = runs[0].files // a shell puts rank 10 before rank 2
	}
	first := home(filepath.Dir(r.files[0].Path))
	namesake := func(f *formats.File) bool {
		return f.Name() == r.files[0].Name() && home(filepath.Dir(f.Path)) != first
	}
	if i := slices.IndexFunc(r.files, namesake); i >= 0 {
		doubt(r.files[0], r.files[i])
	}
	return nil
}
