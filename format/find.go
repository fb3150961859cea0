package format

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/stint/stint/internal/formats"
)

// find works out which files the user means, and their format.
func (o Options) find(paths []string) (*run, error) {
	if len(paths) == 0 {
		return nil, errors.New("no profile was named")
	}
	var only *formats.Reader
	if o.From != "" {
		var err error
		if only, err = readerNamed(o.From); err != nil {
			return nil, err
		}
	}
	files, folders, err := o.resolve(paths)
	switch {
	case err != nil:
		return nil, err
	case len(folders) == 0:
		return findInFiles(files, only)
	case len(folders) == 1 && len(files) == 0:
		return findInFolder(folders[0], only)
	}
	return findInSeveral(files, folders, only)
}

// resolve sorts paths into files and folders. One that is named twice counts once.
func (o Options) resolve(paths []string) (files []*formats.File, folders []string, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		if seen[absolute(path)] {
			continue
		}
		seen[absolute(path)] = true
		file, err := o.fileAt(path)
		switch {
		case err != nil:
			return nil, nil, err
		case file == nil:
			folders = append(folders, path)
		default:
			files = append(files, file)
		}
	}
	return files, folders, nil
}

// fileAt returns nil for a folder. A pipe is held in memory, since detection and
// reading each start from the beginning.
func (o Options) fileAt(path string) (*formats.File, error) {
	if path == "-" {
		return hold("standard input", cmp.Or[io.Reader](o.Stdin, os.Stdin))
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, plain(path, err)
	case info.IsDir():
		return nil, nil
	case info.Mode().IsRegular():
		return formats.NewFile(path), nil
	}
	pipe, err := os.Open(path)
	if err != nil {
		return nil, plain(path, err)
	}
	defer pipe.Close()
	return hold(path, pipe)
}

// hold reads in pieces, since a buffer that grows would need several times the limit before it is met.
func hold(name string, r io.Reader) (*formats.File, error) {
	const pieceSize = 1 << 20
	r = formats.Limit(r, formats.MaxInMemory)
	var pieces [][]byte
	for {
		piece := make([]byte, pieceSize)
		n, err := io.ReadFull(r, piece)
		pieces = append(pieces, piece[:n])
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return formats.NewMemoryFile(name, slices.Concat(pieces...)), nil
		case errors.Is(err, formats.ErrOverLimit):
			return nil, fmt.Errorf("%s: %w for a pipe; save it to a file", name, err)
		case err != nil:
			return nil, plain(name, err)
		}
	}
}

// findInFiles takes files that the user named, often by a wildcard that also caught strays.
func findInFiles(files []*formats.File, only *formats.Reader) (*run, error) {
	if only != nil {
		sniff(files, only) // to find the labelled ones
		return &run{reader: only, files: files}, nil
	}
	groups, unknown := byFormat(files, nil)
	for i := len(groups) - 1; i >= 0 && len(groups) > 1; i-- {
		if len(groups[i].split()) == 0 { // an executable without its gmon.out, say
			unknown = append(unknown, groups[i].files...)
			groups = slices.Delete(groups, i, i+1)
		}
	}
	switch {
	case len(groups) == 0:
		return nil, noProfile{whyUnknown(files[0], nil)}
	case len(groups) > 1:
		return nil, chooseOne("the files are of different formats", groups)
	}
	found := groups[0]
	if err := found.checkIsOne(); err != nil {
		return nil, err
	}
	found.takeStrays(unknown)
	return found, nil
}

// findInSeveral takes paths of which some are folders. Only TAU spreads one run over several.
func findInSeveral(files []*formats.File, folders []string, only *formats.Reader) (*run, error) {
	var parts []*run
	var warnings []string
	homes := map[string]bool{}
	for _, folder := range folders {
		part, err := findInFolder(folder, only)
		switch {
		case errors.As(err, &noProfile{}):
			warnings = append(warnings, folder+": the folder holds no profile, and is left out")
		case err != nil:
			return nil, err
		default:
			parts, homes[home(part.folder)] = append(parts, part), true
		}
	}
	if len(files) > 0 {
		part, err := findInFiles(files, only)
		switch {
		case err == nil:
			parts, files = append(parts, part), nil
		case len(parts) == 0 || !errors.As(err, &noProfile{}):
			return nil, err
		}
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("none of the %d folders holds a profile of a known format; `stint formats` lists them", len(folders))
	}
	whole := merge(parts)
	if whole == nil || len(homes) > 1 || len(whole.split()) > 1 {
		return nil, chooseOne("the paths hold separate runs", parts)
	}
	whole.takeStrays(files)
	whole.warnings = append(whole.warnings, warnings...)
	return whole, nil
}

// merge returns nil if the parts are of different formats.
func merge(parts []*run) *run {
	whole := &run{reader: parts[0].reader}
	seen := map[string]bool{}
	for _, part := range parts {
		if part.reader != whole.reader {
			return nil
		}
		for _, file := range part.files {
			if path := absolute(file.Path); !seen[path] {
				whole.files, seen[path] = append(whole.files, file), true
			}
		}
		whole.damaged = append(whole.damaged, part.damaged...)
		whole.warnings = append(whole.warnings, part.warnings...)
	}
	return whole
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
