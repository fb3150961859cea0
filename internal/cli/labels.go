package cli

import (
	"cmp"
	"maps"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stint/stint/internal/db/store"
	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/internal/profile/secret"
	"github.com/stint/stint/internal/profile/tags"
)

// labelFlags say how a run is filed.
type labelFlags struct {
	application, experiment, name, date string
	tags                                []string
}

func (f *labelFlags) addGroupFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.application, "app", "", "file it under the application with this `NAME` (default: the program's)")
	cmd.Flags().StringVar(&f.experiment, "experiment", "", "file it under the experiment with this `NAME` (default \"default\")")
}

func (f *labelFlags) addLabelFlags(cmd *cobra.Command) {
	f.addGroupFlags(cmd)
	cmd.Flags().StringArrayVar(&f.tags, "tag", nil, "tag it with `KEY=VALUE`, or a bare word; repeatable")
	cmd.Flags().StringVar(&f.name, "name", "", "call it by this `NAME` (default: its path)")
	cmd.Flags().StringVar(&f.date, "date", "", "the `TIME` at which it ran, such as 2026-03-01T14:30 (default: the profile's, else its file's)")
}

// labeller checks the flags, and returns what applies them.
func (f *labelFlags) labeller() (func(*catalog.Entry), error) {
	given, err := parseTags(f.tags)
	if err != nil {
		return nil, err
	}
	var started time.Time
	if f.date != "" {
		if started, _, err = store.ParseTime(f.date); err != nil {
			return nil, usageErrorf("--date: %w", err)
		}
	}
	return func(e *catalog.Entry) {
		e.Application, e.Experiment = cmp.Or(f.application, e.Application), cmp.Or(f.experiment, e.Experiment)
		e.Name, e.Started = cmp.Or(f.name, e.Name), cmp.Or(started, e.Started)
		maps.Copy(e.Tags, given)
	}, nil
}

// parseTags takes a bare word for a tag with an empty value.
func parseTags(words []string) (map[string]string, error) {
	parsed := map[string]string{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		if key = strings.TrimSpace(key); key == "" {
			return nil, usageErrorf("a tag is KEY=VALUE or a word, not %q", word)
		}
		if err := tags.CheckKey(key); err != nil {
			return nil, usageError{err}
		}
		parsed[key] = secret.Value(key, value)
	}
	return parsed, nil
}
