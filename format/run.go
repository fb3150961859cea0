package format

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
	return filepath.Dir(r.files[0].Path)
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

var digits = regexp.MustCompile(`[0-9]+`)

// adoptDamaged takes the unknown files whose names differ from those of the run's
// own by numbers alone: a rank that was killed as it wrote is not a stray.
func (r *run) adoptDamaged(unknown []*formats.File) (strays []*formats.File) {
	if len(unknown) == 0 || r.reader.Runs == nil {
		return unknown
	}
	pattern := func(file *formats.File) string { return digits.ReplaceAllString(file.Name(), "0") }
	patterns := map[string]bool{}
	for _, file := range r.files {
		patterns[pattern(file)] = true
	}
	for _, file := range unknown {
		if patterns[pattern(file)] {
			r.damaged = append(r.damaged, file)
		} else {
			strays = append(strays, file)
		}
	}
	return strays
}

// maxListed keeps a list of runs on one screen.
const maxListed = 20

// chooseOne words the error for runs that cannot be one trial.
func chooseOne(problem string, runs []*run) error {
	var list strings.Builder
	for _, r := range runs[:min(len(runs), maxListed)] {
		fmt.Fprintf(&list, "\n  %-10s  %s", r.reader.Name, r.arguments(runs))
	}
	if len(runs) > maxListed {
		fmt.Fprintf(&list, "\n  and %d more", len(runs)-maxListed)
	}
	return fmt.Errorf("%s; open one of them:%s", problem, &list)
}

// arguments returns what to type in a shell to open this run and none of the others.
func (r *run) arguments(all []*run) string {
	if r.folder != "" {
		return quote(r.folder)
	}
	paths := make([]string, len(r.files))
	for i, file := range r.files {
		paths[i] = file.Path
	}
	if len(paths) > 3 {
		prefix, suffix := commonEnds(paths)
		foreign := func(other *run) bool {
			return other != r && slices.ContainsFunc(other.files, func(f *formats.File) bool {
				return strings.HasPrefix(f.Path, prefix) && strings.HasSuffix(f.Path, suffix)
			})
		}
		inOneFolder := !slices.ContainsFunc(paths, func(path string) bool { return filepath.Dir(path) != filepath.Dir(paths[0]) })
		if inOneFolder && !slices.ContainsFunc(all, foreign) {
			return quote(prefix) + "*" + quote(suffix)
		}
	}
	for i, path := range paths {
		paths[i] = quote(path)
	}
	if len(paths) > maxListed {
		paths = append(paths[:3], fmt.Sprintf("... (%d files)", len(paths)))
	}
	return strings.Join(paths, " ")
}

// commonEnds returns the longest start and end that all paths share, without overlap.
func commonEnds(paths []string) (prefix, suffix string) {
	prefix = paths[0]
	for _, path := range paths {
		for !strings.HasPrefix(path, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	suffix = paths[0][len(prefix):]
	for _, path := range paths {
		for !strings.HasSuffix(path[len(prefix):], suffix) {
			suffix = suffix[1:]
		}
	}
	return prefix, suffix
}

var plainWord = regexp.MustCompile(`^[\w./:=+,@%-]*$`)

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
