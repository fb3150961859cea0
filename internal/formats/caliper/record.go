package caliper

import (
	"fmt"
	"strings"

	"github.com/stint/stint/internal/formats"
)

const recordPrefix = "__rec="

// A record is a line of a .cali file: fields between commas, each a key and its
// values between equals signs. Its slices are reused for the next.
type record struct {
	kind, id, parent, attr, ref, data []string
}

func (r *record) parse(line string) error {
	*r = record{r.kind[:0], r.id[:0], r.parent[:0], r.attr[:0], r.ref[:0], r.data[:0]}
	var values *[]string
	for atKey, separator := true, byte(','); separator != 0; atKey = separator == ',' {
		var word string
		if word, separator, line = cutWord(line); atKey {
			if values = r.field(word); word != "" && '0' <= word[0] && word[0] <= '9' {
				return fmt.Errorf("the number before %.20q has %w", word, formats.ErrComma)
			}
		} else if values != nil {
			*values = append(*values, word)
		}
	}
	if len(r.kind) != 1 {
		return fmt.Errorf("the record has %d kinds", len(r.kind))
	}
	return nil
}

func (r *record) field(key string) *[]string {
	switch key {
	case "__rec":
		return &r.kind
	case "id":
		return &r.id
	case "parent":
		return &r.parent
	case "attr":
		return &r.attr
	case "ref":
		return &r.ref
	case "data":
		return &r.data
	}
	return nil
}

// cutWord reads up to a comma or equals sign that is not escaped. The separator is 0 at the end.
func cutWord(text string) (word string, separator byte, rest string) {
	escaped := false
	end := 0
	for ; end < len(text); end++ {
		if c := text[end]; c == ',' || c == '=' {
			separator, rest = c, text[end+1:]
			break
		} else if c == '\\' && end+1 < len(text) {
			escaped = true
			end++
		}
	}
	if escaped {
		return unescape(text[:end]), separator, rest
	}
	return text[:end], separator, rest
}

func unescape(word string) string {
	var plain strings.Builder
	for i := 0; i < len(word); i++ {
		c := word[i]
		if c == '\\' && i+1 < len(word) {
			i++
			if c = word[i]; c == 'n' {
				c = '\n'
			}
		}
		plain.WriteByte(c)
	}
	return plain.String()
}

// only returns a field's value, or "" where it is missing.
func only(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
