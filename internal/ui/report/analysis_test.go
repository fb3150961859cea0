package report

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

var narrow = terminal.Screen{Width: 80}

// analyses prints the summary and the clusters of a trial, and its difference from another.
func analyses(t *testing.T, of, other *trial.Trial) string {
	t.Helper()
	summary, errSummary := analysis.Summarize(of)
	clusters, errClusters := analysis.Cluster(of, analysis.ClusterOptions{})
	diff, errDiff := analysis.Compare(other, of, analysis.CompareOptions{})
	if err := errors.Join(errSummary, errClusters, errDiff); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := errors.Join(json.NewEncoder(io.Discard).Encode([]any{summary, clusters, diff}),
		Summary(&out, of, summary, []string{"run1"}, narrow), Cluster(&out, of, clusters, 0, narrow), Diff(&out, diff, "", 0, narrow)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAnalyses(t *testing.T) {
	before, after := halo(), halo()
	before.Name, after.Name, before.Format, after.Format, after.Metadata["compiler"] = "before", "after", "tau", "tau", "clang"
	for rank := range 4 {
		after.spend(after.rank(rank), map[bool]string{true: "halo/setup/mesh", false: "halo/setup/MPI_Allreduce()"}[rank == 0], 8, 1)
	}
	checkGolden(t, analyses(t, after.Trial, before.Trial))
}

func TestAnalysesOfRealProfilesHaveOnlyRealNumbers(t *testing.T) {
	for _, c := range formattest.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			opened := open(t, c.Paths...)
			text := analyses(t, opened, opened)
			if strings.Contains(text, "NaN") || strings.Contains(text, "Inf%") || !strings.Contains(text, "No region differs.") {
				t.Error(text)
			}
		})
	}
}
