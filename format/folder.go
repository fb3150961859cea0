package format

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
)

// The search below a folder that holds no profile itself is bounded, since it
// may be someone's home.
const (
	searchDepth   = 3
	searchFolders = 500
	searchFiles   = 2000 // in all
	searchSample  = 32   // files of one folder
)

// findInFolder returns the one run in a folder or, failing that, below it.
func findInFolder(folder string, only *formats.Reader) (*run, error) {
	files, subfolders, err := listFolder(folder)
	if err != nil {
		return nil, plain(folder, err)
	}
	runs, unknown := runsOf(files, only)
	switch {
	case len(runs) == 1:
		runs[0].folder = folder
		runs[0].adoptDamaged(unknown)
		return runs[0], nil
	case len(runs) > 1:
		return nil, chooseOne(fmt.Sprintf("%s holds %d runs", folder, len(runs)), runs)
	}
	below, exhaustive := search(subfolders, only)
	switch {
	case len(below) == 1 && exhaustive:
		return findInFolder(below[0].folder, only)
	case len(below) > 0:
		return nil, chooseOne(folder+" holds no profile itself, but folders below it do", below)
	case only != nil && len(files) > 0:
		if others, _ := runsOf(files, nil); len(files) > 1 && len(others) > 0 {
			return nil, fmt.Errorf("%s: the folder holds a profile of the format %s, and none of %s; leave out --from, or name the files", folder, others[0].reader.Name, only.Name)
		}
		return &run{reader: only, files: files, folder: folder}, nil
	case len(files) == 1 && len(subfolders) == 0:
		return nil, noProfile{whyUnknown(files[0], nil)}
	case len(files)+len(subfolders) == 0:
		return nil, noProfile{fmt.Errorf("%s: the folder is empty", folder)}
	}
	if err := firstUnread(files); err != nil {
		return nil, noProfile{err}
	}
	return nil, noProfile{fmt.Errorf("%s: the folder holds no profile of a known format; `stint formats` lists them", folder)}
}

func runsOf(files []*formats.File, only *formats.Reader) (runs []*run, unknown []*formats.File) {
	groups, unknown := byFormat(files, only)
	for _, group := range groups {
		runs = append(runs, group.split()...)
	}
	return runs, unknown
}

// listFolder leaves out hidden names, editors' backups, and whatever could block
// when opened. TAU's folders for each metric count as part of their parent.
func listFolder(folder string) (files []*formats.File, subfolders []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		name, mode := entry.Name(), entry.Type()
		path := filepath.Join(folder, name)
		if mode&fs.ModeSymlink != 0 {
			if info, err := os.Stat(path); err == nil {
				mode = info.Mode()
			}
		}
		switch {
		case strings.HasPrefix(name, "."), strings.HasSuffix(name, "~"):
		case mode.IsRegular():
			files = append(files, formats.NewFile(path))
		case mode.IsDir() && isMetricFolder(path) && !isMetricFolder(folder):
			inner, _, err := listFolder(path)
			if err != nil {
				return nil, nil, err
			}
			files = append(files, inner...)
		case mode.IsDir():
			subfolders = append(subfolders, path)
		}
	}
	return files, subfolders, nil
}

func isMetricFolder(path string) bool { return strings.HasPrefix(filepath.Base(path), "MULTI__") }

// home returns the folder that a run in this folder belongs to.
func home(folder string) string {
	if folder = filepath.Clean(folder); isMetricFolder(folder) {
		return filepath.Dir(folder)
	}
	return folder
}

// search looks for folders with a profile, nearest first, by a sample of their
// files. It reports whether it stayed within its limits.
func search(level []string, only *formats.Reader) (found []*run, exhaustive bool) {
	foldersLeft, filesLeft := searchFolders, searchFiles
	for range searchDepth {
		var deeper []string
		for _, folder := range level {
			if foldersLeft--; foldersLeft < 0 || filesLeft < 0 {
				return found, false
			}
			files, subfolders, _ := listFolder(folder) // a folder that is closed to us has nothing to offer
			files = sample(files, searchSample)
			filesLeft -= len(files)
			if groups, _ := byFormat(files, only); len(groups) > 0 {
				found = append(found, &run{reader: groups[0].reader, folder: folder})
			} else {
				deeper = append(deeper, subfolders...)
			}
		}
		level = deeper
	}
	return found, len(level) == 0
}

// sample picks at most n files, evenly spread. Two can speak for a numbered series.
func sample(files []*formats.File, n int) []*formats.File {
	seen := map[string]int{}
	files = slices.DeleteFunc(files, func(file *formats.File) bool {
		name := series(file)
		seen[name]++
		return seen[name] > 2
	})
	if len(files) <= n {
		return files
	}
	picked := make([]*formats.File, n)
	for i := range picked {
		picked[i] = files[i*(len(files)-1)/(n-1)]
	}
	return picked
}
