package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/db/store"
	"github.com/stint/stint/internal/profile/humanize"
)

func newDBCopyCommand() *cobra.Command {
	var from, to string
	var chosen filterFlags
	cmd := &cobra.Command{
		Use:   "copy [--from-store STORE] [--to-store STORE] [FILTER...]",
		Short: "Copy trials to or from another store",
		Long: `Copy trials between two stores, each a file or a PostgreSQL URL. The one that is
not named is your own. It prints each trial's id in the one and in the other.

Trials that the target has are passed over, so a copy can be repeated or resumed.`,
		Example: `  stint db copy --to-store postgres://perf@db.example.org/stint
  stint db copy --from-store cluster.db app=heat since=2026-03-01`,
		RunE: func(cmd *cobra.Command, terms []string) (err error) {
			if from == to {
				return usageErrorf("name another store with --to-store or --from-store")
			}
			for _, location := range []*string{&from, &to} {
				if *location == "" {
					if *location, err = store.Location(); err != nil {
						return err
					}
				}
			}
			filter, err := store.ParseFilter(chosen.with(terms)...)
			if err != nil {
				return usageError{err}
			}
			return copyTrials(cmd, from, to, filter)
		},
	}
	cmd.Flags().StringVar(&from, "from-store", "", "the `STORE` to read")
	cmd.Flags().StringVar(&to, "to-store", "", "the `STORE` to add to, which is made if need be")
	chosen.add(cmd)
	return cmd
}

func copyTrials(cmd *cobra.Command, from, to string, filter store.Filter) error {
	source, err := store.Open(cmd.Context(), from)
	if err != nil {
		return err
	}
	defer source.Close()
	entries, err := source.Find(cmd.Context(), filter)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return fmt.Errorf("%s has no trial to copy", source)
	}
	target, err := store.Create(cmd.Context(), to)
	if err != nil {
		return err
	}
	defer target.Close()
	copied := 0
	for _, e := range entries {
		id, added, err := source.Copy(cmd.Context(), e, target)
		if err != nil {
			return err
		}
		if fmt.Fprintln(cmd.OutOrStdout(), e.ID, id); added {
			copied++
		}
	}
	notify(cmd, "copied %s to %s, and passed over %d that it had", humanize.Counted(copied, "trial"), target, len(entries)-copied)
	return nil
}
