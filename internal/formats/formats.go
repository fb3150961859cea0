// Package formats is what the readers and writers of profile formats share:
// how a format is described, and how its files become bytes and lines. Each
// format is a package below this one, and a row in package format's table.
package formats

import (
	"io"

	"github.com/stint/stint/trial"
)

// A Reader describes a format that can be read.
type Reader struct {
	Name  string // as --from takes it
	Title string // a few words for `stint formats`

	// Sniff reports whether a file is of this format, by its content. It may be
	// given any file at all, and must claim no other format's.
	Sniff func(file *File) bool

	// Runs sorts the sniffed files of a folder into runs, leaving out those that
	// repeat others. If it is nil, each file is a run of its own.
	Runs func(files []*File) [][]*File

	// Companion, if set, reports whether a file that is no profile is of use to Read
	// when the user names it beside one, as an executable is for its symbols.
	Companion func(file *File) bool

	// Read makes one trial of the files. The caller calls Finish on it.
	Read func(files []*File, options Options) (*trial.Trial, error)
}

// Options are the user's choices for reading.
type Options struct {
	FixNames bool // strip the dots and underscores that compilers add to gprof's names

	TableUnit  string // of a Paraver table, which states none
	EventTypes []uint // further types of a Paraver trace's events that mark regions
}

// OneRun is the Runs of a format that writes a file for each process.
func OneRun(files []*File) [][]*File { return [][]*File{files} }

// A Writer describes a format that can be written, by exactly one of File and
// Folder. Both write the given metrics, and return a sentence for each thing
// that the format could not hold.
type Writer struct {
	Name      string // as --to takes it
	Title     string
	Extension string // of a file, with its dot
	Text      bool   // fit for a terminal
	Foreign   bool   // another tool's, which has no place for source lines or a time series
	InTime    bool   // it holds the trace or the timeline, and nothing of a trial that has neither

	File   func(w io.Writer, t *trial.Trial, metrics []*trial.Metric) (dropped []string, err error)
	Folder func(dir string, t *trial.Trial, metrics []*trial.Metric) (dropped []string, err error)
}
