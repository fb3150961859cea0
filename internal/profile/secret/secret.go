// Package secret masks passwords and tokens in command lines, URLs and other
// metadata, since profiles are stored and mailed.
//
// libstint/core/secret.c does the same inside C programs. The two read one table
// of words, and a test holds them to the same results.
package secret

import (
	"strings"

	"github.com/stint/stint/trial"
)

// Mask stands in place of a secret, whatever its length.
const Mask = "***"

// Text masks the secrets in a command line, a URL or a connection string.
func Text(text string) string {
	var masked strings.Builder
	s, copied := scanner{text: text}, 0
	for at := 0; at < len(text); {
		end := s.skip(at, nameBytes)
		if end == at {
			at++
		} else if from, to := s.secretAfter(at, end); from < to {
			masked.WriteString(text[copied:from] + Mask)
			at, copied = to, to
		} else {
			at = end
		}
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

// Args is like [Text] for a command's words, whose bounds show where a secret with blanks in it ends.
func Args(args []string) []string {
	if len(args) == 0 {
		return args
	}
	return strings.Split(Text(strings.Join(args, "\x00")), "\x00")
}

// Value masks a tag or other metadata, and all of it if its key names a secret.
func Value(key, value string) string {
	if value != "" && !strings.EqualFold(key, "key") && isSecret(key, value) {
		return Mask
	}
	return Text(value)
}

// MaskValues applies [Value] to a map, in place.
func MaskValues(pairs map[string]string) {
	for key, value := range pairs {
		pairs[key] = Value(key, value)
	}
}

// MaskTrial masks what another tool, or an earlier release, has recorded.
func MaskTrial(t *trial.Trial) {
	t.Name = Text(t.Name)
	MaskValues(t.Metadata)
	for _, th := range t.Threads() {
		MaskValues(th.Metadata)
		th.Host = Text(th.Host)
	}
}
