package launch

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/measure/collector"
	"github.com/stint/stint/internal/profile/sampled"
)

func say(w io.Writer, format string, args ...any) { fmt.Fprintf(w, "stint: "+format+"\n", args...) }

func warn(w io.Writer, format string, args ...any) { say(w, "warning: "+format, args...) }

// conclude says where the run is, and what it shows.
func (s *session) conclude(outcome collector.Outcome) {
	paths := outcome.Paths
	rescued := len(paths) > 0 && !strings.HasPrefix(paths[0], s.absolute)
	switch {
	case outcome.Last && len(paths) == 0:
		say(s.Stderr, "the measurements are still in %s; the next stint run on this node will try to collect them", s.member.Dir())
		return
	case rescued && !s.speaksForJob(outcome):
		say(s.Stderr, "this node's part of the run is in %s", strings.Join(paths, " "))
		return
	case !s.speaksForJob(outcome):
		return
	case !outcome.Last:
		paths = []string{s.absolute}
	}
	if outcome.Outlived && !s.Quiet {
		say(s.Stderr, "the command left processes running; their work is added to %s until they end", s.folder)
	}
	s.summarize(paths)
	if s.Ended != nil {
		var typed []string
		for _, path := range paths {
			typed = append(typed, s.asTyped(path))
		}
		s.Ended(typed)
	}
}

// speaksForJob is true of one `stint run`: the one outside the launcher, else the last of rank 0's node.
func (s *session) speaksForJob(outcome collector.Outcome) bool {
	if s.RankOf != "" || s.place == outside {
		return s.RankOf == ""
	}
	return outcome.Last && slices.Contains(outcome.Ranks, 0) && len(outcome.Ranks) >= s.place.localSize
}

// summarize takes a path for each job, and shows the last.
func (s *session) summarize(paths []string) {
	const maxListed = 5
	overview, err := s.glance(paths[len(paths)-1])
	if err != nil {
		warn(s.Stderr, "%v", err)
		return
	}
	if !s.Quiet {
		fmt.Fprintln(s.Stderr)
		s.Summarize(overview.Trial, s.asTyped(paths[len(paths)-1]))
	}
	for _, warning := range overview.Trial.Warnings {
		if s.Quiet || !slices.Contains(overview.HaltWarnings, warning) {
			warn(s.Stderr, "%s", warning)
		}
	}
	if s.Quiet {
		return
	}
	if overview.Sampled {
		say(s.Stderr, "these figures are from %d of the run's threads", len(overview.Trial.Threads()))
	}
	if len(paths) == 1 {
		if overview.Trial.Metric(sampled.AsideMetric) != nil {
			say(s.Stderr, "for the hot functions: stint report --metric %s %s", shell.Quote(sampled.AsideMetric), shell.Quote(s.asTyped(paths[0])))
		}
		say(s.Stderr, "for the whole profile: stint report %s", shell.Quote(s.asTyped(paths[0])))
		return
	}
	say(s.Stderr, "that was the last of %d jobs, each a profile of its own:", len(paths))
	for i, path := range paths {
		if i < maxListed || i == len(paths)-1 {
			say(s.Stderr, "  stint report %s", shell.Quote(s.asTyped(path)))
		}
	}
}

// glance gives other nodes a moment to finish, as even a launcher that fails does not wait for them.
func (s *session) glance(path string) (overview run.Overview, err error) {
	patience := time.Duration(0)
	if s.place != outside || s.launcher != nil {
		patience = 2 * time.Second
	}
	if s.Ended != nil && s.place != outside { // what is stored now stays as it is
		patience = 15 * time.Second
	}
	await(patience, func() bool {
		overview, err = run.Glance(path)
		return err != nil || !overview.Awaited
	})
	return overview, err
}

func (s *session) asTyped(path string) string {
	if rest, inFolder := strings.CutPrefix(path, s.absolute); inFolder {
		path = s.folder + rest
	}
	return path
}
