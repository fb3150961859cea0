// Package gptl reads the timer reports of GPTL, of its fork in CESM and E3SM, and
// of their ancestor in SAM: a table for each thread, or a summary over ranks.
package gptl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads the files of ranks or, if there are none, a summary.
var Reader = formats.Reader{
	Name:  "gptl",
	Title: "GPTL timers, also of CESM and E3SM",
	Sniff: sniff,
	Runs:  runs,
	Read:  read,
}

var (
	versionHeading = lazyregexp.New(`GPTL version info: \d`)
	tableHeading   = lazyregexp.New(`Stats for thread \d+:\s+(Name +|On +)?Called `)
	summaryHeading = lazyregexp.New(`name +(on +)?(processes|ncalls|count) .*wall(max|tim)`)
)

func sniff(file *formats.File) bool {
	head := file.Head()
	return formats.HasHeading(head, versionHeading) || formats.HasHeading(head, tableHeading) || formats.HasHeading(head, summaryHeading)
}

// splitRank cuts a name such as "model_timing.0042" in two.
func splitRank(name string) (stem string, rank int, ok bool) {
	dot := strings.LastIndexByte(name, '.')
	rank, err := strconv.Atoi(name[dot+1:])
	if dot < 0 || err != nil || rank < 0 {
		return "", 0, false
	}
	return name[:dot], rank, true
}

// runs leaves out the summaries if there are files of ranks. A model's folder
// often holds several runs, which shows in two names with the same rank.
func runs(files []*formats.File) [][]*formats.File {
	var whole [][]*formats.File // each a summary, perhaps followed by every rank
	var summaries, ofRanks []*formats.File
	buffer := make([]byte, formats.HeadSize)
	for _, file := range files {
		switch head := file.WithHead(buffer[:summaryWithin]).Head(); {
		case !summaryHeading.Match(head):
			ofRanks = append(ofRanks, file)
		case tableHeading.Match(file.WithHead(buffer).Head()):
			whole = append(whole, []*formats.File{file})
		default:
			summaries = append(summaries, file)
		}
	}
	if len(ofRanks)+len(whole) == 0 {
		return slices.Collect(slices.Chunk(summaries, 1))
	}
	return append(whole, byStem(ofRanks)...)
}

// summaryWithin is how far into its file a summary's heading is looked for.
const summaryWithin = 8 << 10

func byStem(files []*formats.File) [][]*formats.File {
	var groups [][]*formats.File
	groupOf, taken, clash := map[string]int{}, map[int]bool{}, false
	for _, file := range files {
		stem, rank, ok := splitRank(file.Name())
		if ok {
			clash, taken[rank] = clash || taken[rank], true
		}
		if _, known := groupOf[stem]; !known {
			groupOf[stem], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[stem]] = append(groups[groupOf[stem]], file)
	}
	if len(groups) > 1 && !clash {
		return formats.OneRun(files)
	}
	return groups
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	b := builder{t: trial.New(), labelled: formats.RanksOfOneJob(files), owners: map[int]*formats.File{}}
	if err := formats.ReadEach(b.t, files, parse, b.addReport); err != nil {
		return nil, err
	}
	if len(b.t.Threads()) > 0 {
		return b.t, nil
	}
	if _, err := formats.Only(b.summarized); err != nil {
		return nil, err
	}
	b.addSummary()
	return b.t, nil
}
