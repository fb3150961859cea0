package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/trial"
)

// This file holds what the commands that analyse several runs have in common.

// addOneMetricFlag is --metric for a command that takes one, through [dataFlags.oneMetric].
func (f *dataFlags) addOneMetricFlag(cmd *cobra.Command) {
	f.addMetricFlag(cmd)
	cmd.Flags().Lookup("metric").Usage = "a metric's `NAME`, or time for the main time metric (the default)"
}

// oneMetric checks that t has what --metric names, and returns that name.
func (f *dataFlags) oneMetric(t *trial.Trial) (string, error) {
	if len(f.metrics) == 0 {
		return "", nil
	}
	if len(f.metrics) > 1 || f.metrics[0] == "all" {
		return "", usageErrorf("this command takes one metric")
	}
	_, err := f.chooseMetrics(t)
	return f.metrics[0], err
}

// openRun opens one of several runs, which are told apart by their paths.
func (f *dataFlags) openRun(cmd *cobra.Command, paths []string) (t *trial.Trial, metric string, err error) {
	if t, err = f.open(cmd, paths); err != nil {
		return nil, "", err
	}
	path := paths[0]
	if t.Name = runName(t, path); t.Incomplete {
		notify(cmd, "warning: %s: the run is incomplete", path)
	}
	if metric, err = f.oneMetric(t); err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	return t, metric, nil
}

// openRuns opens each path as a run or, if it is a folder of runs or a filter, each of those.
func (f *dataFlags) openRuns(cmd *cobra.Command, paths []string) (runs []*trial.Trial, metric string, err error) {
	if paths, err = expandFilters(cmd, paths); err != nil {
		return nil, "", err
	}
	for _, given := range paths {
		for _, files := range runsAt(cmd, given) {
			var t *trial.Trial
			if t, metric, err = f.openRun(cmd, files); err != nil {
				return nil, "", err
			}
			runs = append(runs, t)
		}
	}
	// Some formats have a file for each rank, and one cannot tell those from repetitions.
	if len(paths) == 1 && len(runs) == 1 && isFolder(paths[0]) && slices.Contains([]string{"folded", "pprof", "gprof", "perf", "callgrind", "pstats"}, runs[0].Format) && headline.Ranks(runs[0]) > 1 {
		notify(cmd, "the files in %s are read as the ranks of one run; to make each a run, name them, as in %s", paths[0], filepath.Join(paths[0], "*"))
	}
	return runs, metric, nil
}

// openRepeats is openRuns for runs that are taken to do the same. The jobs of one script seldom do.
func (f *dataFlags) openRepeats(cmd *cobra.Command, paths []string) (runs []*trial.Trial, metric string, err error) {
	for _, path := range paths {
		if jobs := jobsIn(path); len(jobs) > 1 {
			return nil, "", fmt.Errorf("%s holds %d jobs, which may do different things; name the files of those to compare, such as %s or %s", path, len(jobs), jobs[0], jobs[1])
		}
	}
	return f.openRuns(cmd, paths)
}

// jobsIn returns a file of each job in a run folder of stint's own.
func jobsIn(path string) (files []string) {
	if !isFolder(path) || isOneRun(path) {
		return nil
	}
	runs, _ := format.Runs(path)
	for _, paths := range runs {
		if !isFolder(paths[0]) && run.Reader.Sniff(formats.NewFile(paths[0])) {
			files = append(files, paths[0])
		}
	}
	return files
}

// runsAt returns the paths of each run at a path. Whatever is wrong with the path itself is left for opening it to say.
func runsAt(cmd *cobra.Command, path string) [][]string {
	if !isFolder(path) || isOneRun(path) {
		return [][]string{{path}}
	}
	runs, leftOut := format.Runs(path)
	if len(runs) == 0 {
		return [][]string{{path}}
	}
	for _, err := range leftOut {
		notify(cmd, "warning: left out: %v", err)
	}
	return runs
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isOneRun does not look into a pipe, which can be read only once.
func isOneRun(paths ...string) bool {
	if slices.ContainsFunc(paths, isPipe) {
		return false
	}
	_, err := format.Detect(paths...)
	return err == nil
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}
