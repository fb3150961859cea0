package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/ui/report"
)

// sourceFlags say where a profile's source files are.
type sourceFlags struct{ sourceDirs []string }

func (f *sourceFlags) addSourceFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.sourceDirs, "source-dir", nil, "for --view source, look for the source files under this `DIR` first; repeatable")
	completeFlag(cmd, "source-dir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
}

func (f *sourceFlags) checkSourceDirs(view string) error {
	for _, dir := range f.sourceDirs {
		if report.View(view) != report.Source {
			return usageErrorf("--source-dir applies only to --view source")
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return usageErrorf("--source-dir: %q is not a folder", dir)
		}
	}
	return nil
}
