package secret

import (
	"slices"
	"strings"
	"sync"

	"github.com/stint/stint/libstint"
)

// vocabulary is libstint/core/secrets.def, which explains each list.
type vocabulary struct {
	lists   map[string][]string
	options map[string]string // by program
}

var table = sync.OnceValue(func() vocabulary {
	v := vocabulary{map[string][]string{}, map[string]string{}}
	for line := range strings.Lines(libstint.SecretTable) {
		macro, rest, _ := strings.Cut(line, "(")
		switch fields := strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune("\", )\r\n", r) }); macro {
		case "WORDS":
			v.lists[fields[0]] = fields[1:]
		case "OPTION":
			for _, program := range fields[1:] {
				v.options[program] = fields[0]
			}
		}
	}
	return v
})

func listed(list, word string) bool {
	return slices.ContainsFunc(table().lists[list], func(known string) bool { return len(known) == len(word) && strings.EqualFold(known, word) })
}

func hasSecretEnding(word string) bool {
	return slices.ContainsFunc(table().lists["secret_endings"], func(ending string) bool {
		return len(word) >= len(ending) && strings.EqualFold(word[len(word)-len(ending):], ending)
	})
}

// isSecret reports whether an option, a variable or a key with this name and value holds a secret.
func isSecret(name, value string) bool {
	if strings.HasPrefix(name, "--no-") {
		return false
	}
	var previous, last string
	marked := false
	for start, end := 0, 0; start < len(name); start = max(end, start+1) {
		if end = wordEnd(name, start); end > start {
			previous, last = last, name[start:end]
			marked = marked || hasSecretEnding(last)
		}
	}
	if marked {
		return !listed("describing", last)
	}
	return listed("last_words", last) && !listed("qualifying", previous) && !isNumber(value, 3)
}

// wordEnd takes capitals and then small letters, so "apiKey" is two words and "APIKEY" one.
func wordEnd(name string, at int) int {
	for at < len(name) && 'A' <= name[at] && name[at] <= 'Z' {
		at++
	}
	for at < len(name) && 'a' <= name[at] && name[at] <= 'z' {
		at++
	}
	return at
}

func isNumber(text string, maxDigits int) bool {
	return text != "" && len(text) <= maxDigits && strings.Trim(text, digits) == ""
}
