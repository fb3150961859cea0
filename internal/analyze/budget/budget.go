// Package budget reads the limits that stint check holds a program to. Each line
// has a limit and then a region's name:
//
//	12s    (whole run)
//	20%    MPI_Allreduce
//	1.5e9  solve
package budget

import (
	"regexp"
	"strings"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

var (
	entry = regexp.MustCompile(`^(\d*\.?\d+(?:[eE][+-]?\d+)?)(?:[ \t]*(%|(?i:ns|[uµμ]s|ms|s|min|h)))?[ \t]+(\S.*)$`)
	sizes = map[string]float64{"": 1, "%": 0.01, "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600}
)

// Read returns a file's budgets for a metric with this unit.
func Read(file *formats.File, unit trial.Unit) (budgets []analysis.Budget, err error) {
	err = file.ReadLines(func(lines *formats.Lines) error {
		for lines.Next() {
			line := strings.TrimSpace(lines.Text())
			if line == "" || line[0] == '#' {
				continue
			}
			match := entry.FindStringSubmatch(line)
			if match == nil {
				return lines.Errorf(`expected a limit, a space and a region, as in "1.5s solve" or "20%% MPI_Allreduce"`)
			}
			limit, err := lines.Float(match[1])
			if err != nil {
				return err
			}
			suffix := strings.ToLower(match[2])
			if suffix != "" && suffix != "%" && unit != trial.Seconds {
				return lines.Errorf("the limit is a time, but the metric is not")
			}
			budgets = append(budgets, analysis.Budget{Event: match[3], Limit: limit * sizes[suffix], Share: suffix == "%"})
		}
		return nil
	})
	if err == nil && len(budgets) == 0 {
		err = file.Errorf("the file holds no budget")
	}
	return budgets, err
}
