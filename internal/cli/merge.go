package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/trial"
)

// addMergeFlags adds the flags that make the profile to be read out of others.
func (f *dataFlags) addMergeFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.merge, "merge", false, "read each path as a profile of its own, and merge them; later values win")
	cmd.Flags().StringSliceVar(&f.ranks, "rank", nil, "only these `RANKS` with all their threads, as in 0-63,128")
}

// assemble reads the paths as one profile or merges them, and keeps the chosen ranks.
func (f *dataFlags) assemble(paths []string, read func(...string) (*trial.Trial, error)) (t *trial.Trial, err error) {
	ranks, err := parseRanks(f.ranks)
	if err != nil {
		return nil, err
	}
	if f.merge {
		t, err = readMerged(paths, read)
	} else {
		t, err = read(paths...)
	}
	if err != nil || len(ranks) == 0 {
		return t, err
	}
	if t, err = analysis.Extract(t, analysis.Selection{Ranks: ranks}); err != nil {
		return nil, usageErrorf("--rank: %w", err)
	}
	return t, nil
}

func readMerged(paths []string, read func(...string) (*trial.Trial, error)) (t *trial.Trial, err error) {
	parts := make([]*trial.Trial, len(paths))
	for i, path := range paths {
		if parts[i], err = read(path); err != nil {
			return nil, err
		}
	}
	return analysis.Merge(parts...)
}

func parseRanks(ranges []string) (ranks []int, err error) {
	const maxRanks = 1 << 24
	for _, text := range ranges {
		from, to, isRange := strings.Cut(strings.TrimSpace(text), "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		if errFirst != nil || errLast != nil || last < first {
			return nil, usageErrorf("--rank takes ranks and rising ranges, as in 0-63,128, not %q", text)
		}
		if last-first >= maxRanks-len(ranks) {
			return nil, usageErrorf("--rank %s is over the limit of %d ranks", text, maxRanks)
		}
		for offset := range last - first + 1 {
			ranks = append(ranks, first+offset)
		}
	}
	return ranks, nil
}
