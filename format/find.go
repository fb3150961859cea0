package format

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
		absolute, _ := filepath.Abs(path)
		if seen[absolute] {
			continue
		}
		seen[absolute] = true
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

func hold(name string, r io.Reader) (*formats.File, error) {
	content, err := io.ReadAll(formats.Limit(r, formats.MaxInMemory))
	if err != nil {
		return nil, plain(name, err)
	}
	return formats.NewMemoryFile(name, content), nil
}

// plain words an error as "path: cause", without the name of the system call.
func plain(path string, err error) error {
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	if errors.As(err, &pathErr) {
		err = pathErr.Err
	} else if errors.As(err, &linkErr) {
		err = linkErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// findInFiles takes files that the user named, often by a wildcard that also caught strays.
func findInFiles(files []*formats.File, only *formats.Reader) (*run, error) {
	if only != nil {
		return &run{reader: only, files: files}, nil
	}
	groups, unknown := byFormat(files, nil)
	switch {
	case len(groups) == 0:
		return nil, whyUnknown(files[0], nil)
	case len(groups) > 1:
		return nil, chooseOne("the files are of different formats", groups)
	}
	found := groups[0]
	for _, stray := range found.adoptDamaged(unknown) {
		found.warnings = append(found.warnings, fmt.Sprintf("%s; the file is left out", whyUnknown(stray, found.reader)))
	}
	return found, nil
}

// findInSeveral takes folders that are parts of one run, such as TAU's MULTI__ folders.
func findInSeveral(files []*formats.File, folders []string, only *formats.Reader) (*run, error) {
	var parts []*run
	if len(files) > 0 {
		part, err := findInFiles(files, only)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	for _, folder := range folders {
		part, err := findInFolder(folder, only)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	whole := &run{reader: parts[0].reader}
	for _, part := range parts {
		whole.files = append(whole.files, part.files...)
		whole.damaged = append(whole.damaged, part.damaged...)
		whole.warnings = append(whole.warnings, part.warnings...)
	}
	if slices.ContainsFunc(parts, func(part *run) bool { return part.reader != whole.reader }) || len(whole.split()) != 1 {
		return nil, chooseOne("the paths hold separate runs", parts)
	}
	return whole, nil
}

// whyUnknown says why a file is not of the expected format, or, if that is nil, of any.
func whyUnknown(file *formats.File, expected *formats.Reader) error {
	r, err := file.Open()
	if err != nil {
		var pathErr *fs.PathError
		if errors.As(err, &pathErr) {
			return plain(file.Path, err)
		}
		return err
	}
	defer r.Close()
	switch n, err := io.CopyN(io.Discard, r, formats.HeadSize); {
	case err != nil && !errors.Is(err, io.EOF):
		return file.Errorf("offset %d: %w", n, err)
	case n == 0:
		return file.Errorf("the file is empty")
	case expected != nil:
		return file.Errorf("the content is not of the format %s", expected.Name)
	}
	return file.Errorf("the content is of no known format; `stint formats` lists them, and --from FORMAT tries one regardless")
}
