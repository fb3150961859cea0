package cli

import (
	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/ui/report"
)

// rowFlags say how many rows a table shows.
type rowFlags struct {
	top int
	all bool
}

func (f *rowFlags) addRowFlags(cmd *cobra.Command) {
	cmd.Flags().IntVarP(&f.top, "top", "n", 0, "show the first `N` rows (default: about a screenful)")
	cmd.Flags().BoolVarP(&f.all, "all", "a", false, "show every row")
}

// rows returns 0 for the usual number.
func (f *rowFlags) rows(cmd *cobra.Command) (int, error) {
	switch top := cmd.Flags().Changed("top"); {
	case top && f.top < 1:
		return 0, usageErrorf("--top must be at least 1; --all shows every row")
	case top && f.all:
		return 0, usageErrorf("give either --top or --all")
	case f.all:
		return report.All, nil
	}
	return f.top, nil
}
