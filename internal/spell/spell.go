// Package spell finds the name that a user probably meant.
package spell

import "strings"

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
