// Package nsys reads the SQLite files that NVIDIA's Nsight Systems exports.
package nsys

import (
	"bytes"
	"slices"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/trial"
)

// Reader reads one export, or one for each rank.
var Reader = formats.Reader{
	Name:  "nsys",
	Title: "SQLite exports of Nsight Systems",
	Sniff: sniff,
	Runs:  runs,
	Read:  read,
}

const stringTable = "StringIds"

func sniff(file *formats.File) bool {
	head := file.Head()
	if !bytes.HasPrefix(head, []byte(magic)) {
		return false
	}
	// The schema may lie on any page.
	return bytes.Contains(head, []byte("CREATE TABLE "+stringTable)) || withDatabase(file, func(*database) error { return nil }) == nil
}

// runs joins the exports of MPI's ranks, if no rank has two.
func runs(files []*formats.File) [][]*formats.File {
	seen := map[int]bool{}
	for _, file := range files {
		var ranks map[int64]int
		if len(files) > 1 {
			_ = withDatabase(file, func(db *database) (err error) { // reading reports any damage
				ranks, err = db.ranks()
				return err
			})
		}
		apart := len(ranks) == 0
		for _, rank := range ranks {
			apart, seen[rank] = apart || seen[rank], true
		}
		if apart {
			return slices.Collect(slices.Chunk(files, 1))
		}
	}
	return formats.OneRun(files)
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	b := &builder{Profile: trace.NewProfile(trial.FullTree, 1e9), processes: map[int]int{}}
	var failures []error
	for i, file := range files {
		if err := withDatabase(file, func(db *database) error { return b.addExport(file, db, i) }); err != nil {
			failures = append(failures, err)
		}
	}
	if err := b.LeaveOut(failures, len(files)); err != nil {
		return nil, err
	}
	return b.Finish(), nil
}
