// Package spell finds the name that a user probably meant.
package spell

import (
	"fmt"
	"strings"
)

// Suggest ends a message about a wrong name: with the nearest right one, or with a list.
func Suggest(wrong string, names []string) string {
	const longestList = 30
	switch best := Nearest(wrong, names); {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(names) == 0:
		return "there is none"
	case len(names) > longestList:
		return fmt.Sprintf("choose from %s and %d more", strings.Join(names[:longestList], ", "), len(names)-longestList)
	}
	return "choose from " + strings.Join(names, ", ")
}

// Nearest returns the candidate closest to a word, ignoring case, or "" if none
// is close enough to be worth suggesting.
func Nearest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	best, bestDistance := "", len(typed)/3+2
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(candidate))
		if gap := len(known) - len(typed); max(gap, -gap) >= bestDistance {
			continue
		}
		if d := distance(typed, known); d < bestDistance && d < max(len(typed), len(known)) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// distance counts insertions, deletions, changes and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
