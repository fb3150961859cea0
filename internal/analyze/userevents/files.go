package userevents

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/sizeclass"
	"github.com/stint/stint/trial"
)

// An Access is what a call does to a file.
type Access int

// The accesses.
const (
	Reading Access = iota
	Writing
	Opening
	Closing
	Syncing
)

// AccessOf takes a class of a file. A seek of a stream counts as reading, since that fills the buffer.
func AccessOf(c sizeclass.Class) Access {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(c.Call, word) })
	}
	switch {
	case has("open"):
		return Opening
	case has("sync"):
		return Syncing
	case has("close") && c.Most == 0:
		return Closing
	case has("read", "get", "scan", "seek"):
		return Reading
	}
	return Writing
}

// A File is what some threads did to one file. Its reads and writes are the calls that moved any bytes.
type File struct {
	Name                 string
	Seconds              float64
	Read, Written        float64 // bytes
	Reads, Writes, Opens float64
}

// HasFiles reports whether a trial has calls by file.
func HasFiles(t *trial.Trial) bool {
	for id := range trial.ID(t.Len(trial.User)) {
		if class, _ := sizeclass.Parse(t.RowName(trial.User, id)); class.File != "" {
			return true
		}
	}
	return false
}

// Files adds up the classes of [Sizes] by file, the longest first.
func Files(classes []Traffic) []File {
	files := map[string]File{}
	for _, c := range classes {
		if c.File == "" {
			continue
		}
		f := files[c.File]
		f.Name, f.Seconds = c.File, f.Seconds+c.Seconds
		switch access := AccessOf(c.Class); {
		case access == Opening:
			f.Opens += c.Calls
		case c.Most > 0 && access == Reading:
			f.Reads, f.Read = f.Reads+c.Calls, f.Read+c.Bytes
		case c.Most > 0:
			f.Writes, f.Written = f.Writes+c.Calls, f.Written+c.Bytes
		}
		files[c.File] = f
	}
	return slices.SortedFunc(maps.Values(files), func(a, b File) int { return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Name, b.Name)) })
}
