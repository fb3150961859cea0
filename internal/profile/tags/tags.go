// Package tags tells the metadata that a user gave a trial from what tools recorded.
// Tags are metadata like any other, and one more entry lists their keys.
package tags

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

const listKey, separator = "Tags", ", "

// hidden ends the key of the metadata whose own key a tag has taken.
const hidden = " (as recorded)"

// CheckKey refuses a key that the list could not hold.
func CheckKey(key string) error {
	switch {
	case key == listKey:
		return fmt.Errorf("the key %q is taken, for the list of a run's tags", key)
	case strings.Contains(key, separator):
		return fmt.Errorf("the key %q has a comma and a blank; give each tag on its own", key)
	}
	return nil
}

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
		if value, ok := t.Metadata[key+hidden]; ok {
			others[key] = value
			delete(others, key+hidden)
		}
	}
	delete(others, listKey)
	return others
}

// Set replaces a trial's tags. Other metadata with the same keys moves aside, and [Others] still has it.
func Set(t *trial.Trial, tags map[string]string) {
	t.Metadata = Others(t)
	if len(tags) > 0 {
		for key := range tags {
			if value, ok := t.Metadata[key]; ok {
				t.Metadata[key+hidden] = value
			}
		}
		maps.Copy(t.Metadata, tags)
		t.Metadata[listKey] = strings.Join(slices.Sorted(maps.Keys(tags)), separator)
	}
}
