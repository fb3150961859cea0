package run

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Follow reads the time series of a run folder, or of the folder of a file, as far as it has come. It unpacks no ledger.
func Follow(path string) (series *trial.TimeSeries, running bool) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	var files []*formats.File
	for _, path := range NodeFiles(path) {
		files = append(files, formats.NewFile(path))
	}
	return readTimeSeries(files)
}

// addTimeSeries only looks whether there is one, since most commands never ask for it.
func addTimeSeries(t *trial.Trial, files []*formats.File) {
	for node := range seriesSources(files) {
		if _, err := os.Stat(node.path); err == nil {
			t.SetTimeSeries(func() (*trial.TimeSeries, error) {
				series, _ := readTimeSeries(files)
				return series, nil
			})
			return
		}
	}
}

// readTimeSeries makes a warning of a damaged file, which leaves the profile and the other nodes whole.
func readTimeSeries(files []*formats.File) (series *trial.TimeSeries, running bool) {
	series = &trial.TimeSeries{}
	for node := range seriesSources(files) {
		series.Colours, series.NoMarks = node.Run.Palette.Colours, node.Run.Palette.Off
		running = running || node.running
		switch readings, err := OpenReadings(node.path); {
		case err == nil:
			readings.Unfinished = !node.Final
			series.Nodes = append(series.Nodes, readings)
		case !errors.Is(err, fs.ErrNotExist):
			series.Warnings = append(series.Warnings, err.Error())
		}
	}
	return series, running
}

// A seriesSource is where the newest readings of a node would be.
type seriesSource struct {
	*Header
	path    string
	running bool
}

func seriesSources(files []*formats.File) iter.Seq[seriesSource] {
	return func(yield func(seriesSource) bool) {
		seen := map[string]bool{}
		for _, file := range files {
			p, err := decode(file, headerOnly)
			if err != nil || p.isClaim() || seen[p.Node] { // the profile's reader reports the cause
				continue
			}
			seen[p.Node] = true
			if !yield(findSeries(filepath.Dir(file.Path), &p.Header)) {
				return
			}
		}
	}
}

func findSeries(folder string, node *Header) seriesSource {
	if !node.Final {
		if saved := rescued(node, headerOnly); saved != nil {
			folder, node = node.Rescue, &saved.Header
		}
	}
	source := seriesSource{Header: node, path: filepath.Join(folder, node.Node+SeriesExtension)}
	if !node.Final {
		// A node that has missed several checkpoints is taken for lost.
		source.running = time.Since(node.Written) < 3*node.Run.Checkpoint+30*time.Second
		if local, inUse := lookAtSpool(node); local != "" {
			source.path, source.running = local, inUse
		}
	}
	return source
}
