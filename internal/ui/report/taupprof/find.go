package taupprof

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/tau"
	"github.com/stint/stint/internal/formats/tau/taurows"
)

// Find returns the files PREFIX.N.C.T or, where only the MULTI__ folders beside
// the prefix have such files, those of the main metric and its name.
func Find(prefix string) (files []*formats.File, metric string) {
	dir, base := filepath.Split(prefix)
	files, folders := list(dir, base)
	if len(files) > 0 {
		return files, ""
	}
	metrics, byMetric := taurows.New(), map[string][]*formats.File{}
	for _, folder := range folders {
		if inner, _ := list(filepath.Join(dir, folder), base); len(inner) > 0 {
			byMetric[metrics.Metric(strings.TrimPrefix(folder, "MULTI__")).Name] = inner
		}
	}
	if len(byMetric) == 0 {
		return nil, ""
	}
	main := metrics.Trial.TimeMetric()
	if main == nil {
		main = metrics.Trial.Metrics()[0]
	}
	return byMetric[main.Name], main.Name
}

// list finds nothing in a folder that cannot be read; opening it as a profile then says why.
func list(dir, base string) (files []*formats.File, metricFolders []string) {
	entries, _ := os.ReadDir(filepath.Clean(dir))
	previous := ""
	for _, entry := range entries {
		file := formats.NewFile(filepath.Join(dir, entry.Name()))
		name := file.Name()
		switch stem, _, _ := tau.SplitName(name); {
		case stem == base+"." && name != previous: // a gzipped copy sorts next to its original
			files, previous = append(files, file), name
		case strings.HasPrefix(name, "MULTI__"):
			metricFolders = append(metricFolders, name)
		}
	}
	return files, metricFolders
}
