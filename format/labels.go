package format

import (
	"slices"

	"github.com/stint/stint/internal/formats"
)

// labelledFormat returns the format of what the ranks printed in a job's labelled output, or nil.
// A profile whose own lines look labelled, as a heap profile's do, is told by its other lines.
func labelledFormat(file *formats.File, only *formats.Reader) *formats.Reader {
	sample := file.LabelledSample()
	if sample == nil {
		return nil
	}
	output, err := sample.SplitByRank()
	if err != nil {
		return nil
	}
	kinds := map[*formats.Reader]bool{}
	for _, rank := range output.Ranks {
		kinds[formatOf(rank.WithHead(make([]byte, min(rank.Size(), formats.HeadSize))), only)] = true
	}
	plain := formatOf(output.Unlabelled, only)
	for i := 0; i < len(readers) && &readers[i] != plain; i++ {
		if kinds[&readers[i]] {
			return &readers[i]
		}
	}
	return nil
}

// unlabel replaces each labelled file with the output of those ranks that printed a profile.
func (r *run) unlabel() (files []*formats.File, err error) {
	for _, file := range r.files {
		if !file.Labelled {
			files = append(files, file)
			continue
		}
		output, err := file.SplitByRank()
		if err != nil {
			return nil, err
		}
		if output.Loss != nil {
			r.warnings = append(r.warnings, output.Loss.Error())
		}
		ranks := slices.DeleteFunc(output.Ranks, func(rank *formats.File) bool {
			return !r.reader.Sniff(rank) && !r.reader.Sniff(formats.NewMemoryFile(rank.Path, rank.Tail()))
		})
		switch {
		case len(ranks) == 0:
			return nil, file.Errorf("no rank's output is of the format %s", r.reader.Name)
		case len(ranks) > 1 && r.reader.Runs == nil:
			r.warnings = append(r.warnings, file.Errorf("%d ranks each printed a whole run; the first is read", len(ranks)).Error())
			ranks = ranks[:1]
		}
		files = append(files, ranks...)
	}
	return files, nil
}
