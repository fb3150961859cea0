// Package ompp reads the reports of ompP, as plain text or CSV: a table of threads
// for each OpenMP construct on each call path.
package ompp

import (
	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads a report, or one for each rank of an MPI run.
var Reader = formats.Reader{
	Name:  "ompp",
	Title: "ompP reports, as text or CSV",
	Sniff: func(file *formats.File) bool {
		return formats.HasHeading(file.Head(), csvStart) || formats.HasHeading(file.Head(), plainStart)
	},
	Runs: runs,
	Read: read,
}

var (
	csvStart   = lazyregexp.New(`##BEG header\b(?: separator=([^\r\n]))?`)
	plainStart = lazyregexp.New(`---- +ompP General Information`)
)

const rankKey = "MPI my rank"

// runs puts the first report of each rank in the first run, and so on, as ompP
// numbers the reports of repeated runs. Of a report in both forms, it takes the
// CSV, which has more digits.
func runs(files []*formats.File) (runs [][]*formats.File) {
	type identity struct{ application, start, rank string }
	reports, inCSV := make([]*report, len(files)), map[identity]bool{}
	identify := func(r *report) identity {
		return identity{r.header["Application Name"], r.header["Start Date"], r.header[rankKey]}
	}
	for i, file := range files {
		if reports[i] = parseHeader(file); reports[i].separator != "" {
			inCSV[identify(reports[i])] = true
		}
	}
	var ofMPI [][]*formats.File
	seen := map[string]int{}
	for _, r := range reports {
		switch rank := r.header[rankKey]; {
		case r.separator == "" && inCSV[identify(r)]:
		case rank == "":
			runs = append(runs, []*formats.File{r.file})
		default:
			if seen[rank] == len(ofMPI) {
				ofMPI = append(ofMPI, nil)
			}
			ofMPI[seen[rank]] = append(ofMPI[seen[rank]], r.file)
			seen[rank]++
		}
	}
	return append(runs, ofMPI...)
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	if len(files) > 1 {
		if distinct := runs(files); len(distinct) == 1 {
			files = distinct[0]
		}
	}
	b := builder{t: trial.New(), owners: map[int]*formats.File{}}
	b.t.Shape = trial.FullTree
	b.time = b.t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	if err := formats.ReadEach(b.t, files, parse, b.addReport); err != nil {
		return nil, err
	}
	return b.t, nil
}
