// Package tags tells the metadata that a user gave a trial from what tools recorded.
// Tags are metadata like any other, and one more entry lists their keys.
package tags

import (
	"maps"
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

const listKey, separator = "Tags", ", "

// Of returns a trial's tags.
func Of(t *trial.Trial) map[string]string {
	tags := map[string]string{}
	for key := range strings.SplitSeq(t.Metadata[listKey], separator) {
		if value, ok := t.Metadata[key]; ok && key != "" {
			tags[key] = value
		}
	}
	return tags
}

// Others returns a copy of a trial's metadata without its tags.
func Others(t *trial.Trial) map[string]string {
	others := maps.Clone(t.Metadata)
	for key := range Of(t) {
		delete(others, key)
	}
	delete(others, listKey)
	return others
}

// Set replaces a trial's tags. They hide other metadata with the same keys.
func Set(t *trial.Trial, tags map[string]string) {
	t.Metadata = Others(t)
	if len(tags) > 0 {
		maps.Copy(t.Metadata, tags)
		t.Metadata[listKey] = strings.Join(slices.Sorted(maps.Keys(tags)), separator)
	}
}
