package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/db/store"
	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// This file makes db:ID and db:FILTER paths like any other.

func isStored(path string) bool { return strings.HasPrefix(path, store.Prefix) }

// withStore opens the user's store, for as long as use takes, and parses a filter for it.
func withStore(cmd *cobra.Command, terms []string, use func(*store.Store, store.Filter) error) error {
	filter, err := store.ParseFilter(terms...)
	if err != nil {
		return usageError{err}
	}
	location, err := store.Location()
	if err != nil {
		return err
	}
	s, err := store.Open(cmd.Context(), location)
	if err != nil {
		return err
	}
	defer s.Close()
	return use(s, filter)
}

// withTrials is withStore for a filter that must choose something.
func withTrials(cmd *cobra.Command, terms []string, use func(*store.Store, []catalog.Entry) error) error {
	return withStore(cmd, terms, func(s *store.Store, filter store.Filter) error {
		entries, err := s.Find(cmd.Context(), filter)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			return fmt.Errorf("no trial in %s matches %s; 'stint db list' shows what it has", s, strings.Join(terms, " "))
		}
		return use(s, entries)
	})
}

// loadOne opens the trial that a filter chooses.
func loadOne(cmd *cobra.Command, terms ...string) (t *trial.Trial, e catalog.Entry, err error) {
	err = withTrials(cmd, terms, func(s *store.Store, entries []catalog.Entry) error {
		if e = entries[len(entries)-1]; len(entries) > 1 {
			return usageErrorf("%s matches %s, and this takes one; add ,last for the newest, which is %s",
				strings.Join(terms, " "), humanize.Counted(len(entries), "trial"), store.Path(e.ID))
		}
		t, err = s.Load(cmd.Context(), e)
		return err
	})
	return t, e, err
}

type reader = func(paths ...string) (*trial.Trial, error)

// orStored extends a reader of files to the store.
func orStored(cmd *cobra.Command, read reader) reader {
	return func(paths ...string) (*trial.Trial, error) {
		switch at := slices.IndexFunc(paths, isStored); {
		case at < 0:
			return read(paths...)
		case len(paths) > 1:
			return nil, usageErrorf("%s is a whole profile; name it alone, or merge it with the others by --merge", paths[at])
		}
		t, _, err := loadOne(cmd, paths[0])
		return t, err
	}
}

// expandFilters replaces each filter among paths with the paths of its trials, oldest first.
func expandFilters(cmd *cobra.Command, paths []string) (expanded []string, err error) {
	for _, path := range paths {
		if !isStored(path) {
			expanded = append(expanded, path)
			continue
		}
		err := withTrials(cmd, []string{path}, func(_ *store.Store, entries []catalog.Entry) error {
			for _, e := range entries {
				expanded = append(expanded, store.Path(e.ID))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return expanded, nil
}

// runName tells a run from others. A stored one keeps the name that it was added by, which may hold parameters.
func runName(t *trial.Trial, path string) string {
	if isStored(path) {
		return store.Path(t.ID) + " " + t.Name
	}
	return path
}
