package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/spell"
	"github.com/stint/stint/internal/formats"
)

// Info describes a format. The last three fields tell how it is written.
type Info struct {
	Name        string
	Title       string
	Read, Write bool

	Extension string // of a file, with its dot
	Text      bool   // fit for a terminal
	Folder    bool   // a folder of files, which [Encode] cannot write
}

// List returns every format, in order of name.
func List() []Info {
	var list []Info
	for _, r := range readers {
		list = append(list, Info{Name: r.Name, Title: r.Title, Read: true})
	}
	for _, w := range writers {
		i := slices.IndexFunc(list, func(info Info) bool { return info.Name == w.Name })
		if i < 0 {
			i, list = len(list), append(list, Info{Name: w.Name, Title: w.Title})
		}
		info := &list[i]
		info.Write, info.Extension, info.Text, info.Folder = true, w.Extension, w.Text, w.Folder != nil
	}
	slices.SortFunc(list, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return list
}

// Lookup returns the format with this name. PerfExplorer's names are accepted too. Letter
// case does not matter, except that PerfExplorer's PPROF is the format taudump.
func Lookup(name string) (Info, error) {
	wanted := cmp.Or(foreignNames[name], foreignNames[strings.ToLower(name)], strings.ToLower(name))
	for _, info := range List() {
		if info.Name == wanted {
			return info, nil
		}
	}
	known := names(func(Info) bool { return true })
	if nearest := spell.Nearest(name, known); nearest != "" {
		return Info{}, fmt.Errorf("there is no format %q; did you mean %q?", name, nearest)
	}
	return Info{}, fmt.Errorf("there is no format %q; the formats are %s", name, strings.Join(known, ", "))
}

func names(keep func(Info) bool) []string {
	var kept []string
	for _, info := range List() {
		if keep(info) {
			kept = append(kept, info.Name)
		}
	}
	return kept
}

func readerNamed(name string) (*formats.Reader, error) {
	info, err := Lookup(name)
	if err != nil {
		return nil, err
	}
	if !info.Read {
		return nil, fmt.Errorf("the format %s is only written, not read", info.Name)
	}
	return &readers[slices.IndexFunc(readers, func(r formats.Reader) bool { return r.Name == info.Name })], nil
}

func writerNamed(name string) (*formats.Writer, error) {
	info, err := Lookup(name)
	if err != nil {
		return nil, err
	}
	if !info.Write {
		written := names(func(info Info) bool { return info.Write })
		return nil, fmt.Errorf("the format %s is only read; those that are written are %s", info.Name, strings.Join(written, ", "))
	}
	return &writers[slices.IndexFunc(writers, func(w formats.Writer) bool { return w.Name == info.Name })], nil
}
