package format

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/atomicfile"
	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/formats"
)

// A noProfile is the error for a path in which nothing was recognised.
type noProfile struct{ error }

func (e noProfile) Unwrap() error { return e.error }

// plain words an error as "path: cause". It leaves out the system call, and the
// name of a draft, unless the fault lies with some other file.
func plain(path string, err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) && (pathErr.Path == path || strings.Contains(pathErr.Path, atomicfile.DraftPrefix)) {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

var commaInNumber = lazyregexp.New(`(\d),(\d)`)

// whyUnknown says why a file is not of the expected format, or, if that is nil, of any.
func whyUnknown(file *formats.File, expected *formats.Reader) error {
	r, err := file.Open()
	if errors.As(err, new(*fs.PathError)) {
		return plain(file.Path, err)
	} else if err != nil {
		return err
	}
	defer r.Close()
	head, err := io.ReadAll(io.LimitReader(r, formats.HeadSize))
	switch {
	case err != nil:
		return file.Errorf("offset %d: %w", len(head), err)
	case len(head) == 0:
		return file.Errorf("the file is empty")
	case expected != nil:
		return file.Errorf("the content is not of the format %s", expected.Name)
	}
	if advice := adviceFor(file.Path, head, slices.Concat(strays, unread)); advice != "" {
		return file.Errorf("%s", advice)
	}
	pointed := formats.NewMemoryFile(file.Path, commaInNumber.ReplaceAll(head, []byte("$1.$2")))
	if reader := formatOf(pointed, nil); reader != nil {
		return file.Errorf("the content is like the format %s, but its numbers have %w", reader.Name, formats.ErrComma)
	}
	return file.Errorf("the content is of no known format; `stint formats` lists them, and --from FORMAT tries one regardless")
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

// quote leaves an empty word empty, as it may stand beside a wildcard.
func quote(word string) string {
	if word == "" {
		return ""
	}
	return shell.Quote(word)
}
