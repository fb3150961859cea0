package store

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/db/tables"
)

// Prefix makes a path of a filter.
const Prefix = "db:"

// Path returns the path of a stored trial.
func Path(id int64) string { return Prefix + strconv.FormatInt(id, 10) }

// A Filter chooses trials. The zero Filter chooses all.
type Filter struct {
	ids        [][2]int64 // ranges, of which a trial must be in one
	conditions []condition
	last       int
}

// A condition returns SQL about the trial t.
type condition func(*parameters) string

const maxTerms = 500 // SQLite limits the depth of an expression

// ParseFilter reads terms, which all must hold. Commas part them too, and a backslash
// makes plain text of the next character. docs/store.md lists the terms.
func ParseFilter(texts ...string) (f Filter, err error) {
	for _, text := range texts {
		for _, term := range splitTerms(strings.TrimPrefix(text, Prefix)) {
			if err := f.add(term); err != nil {
				return Filter{}, fmt.Errorf("in the filter %q: %w", text, err)
			}
		}
	}
	if len(f.ids)+len(f.conditions) > maxTerms {
		return Filter{}, fmt.Errorf("a filter has at most %d terms; ids can be given as ranges, such as 1-900", maxTerms)
	}
	return f, nil
}

// Quote returns a filter's spelling of a plain text.
func Quote(text string) string {
	return strings.NewReplacer(`\`, `\\`, `,`, `\,`, `*`, `\*`).Replace(text)
}

// OnlyIDs reports whether the filter names its trials one by one.
func (f Filter) OnlyIDs() bool {
	for _, r := range f.ids {
		if r[0] != r[1] {
			return false
		}
	}
	return len(f.ids) > 0
}

func splitTerms(text string) (terms []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case ',':
			terms, start = append(terms, text[start:i]), i+1
		}
	}
	return append(terms, text[start:])
}

// unquote returns a value as plain text and, if it has a wildcard, as a pattern for LIKE.
func unquote(value string) (plain, pattern string) {
	var text, like strings.Builder
	quoted, wild := false, false
	for _, c := range tables.Clean(value) {
		switch {
		case c == '\\' && !quoted:
			quoted = true
			continue
		case c == '*' && !quoted:
			wild = true
			like.WriteByte('%')
		case strings.ContainsRune(`%_\`, c):
			like.WriteString(`\` + string(c))
		default:
			like.WriteRune(c)
		}
		text.WriteRune(c)
		quoted = false
	}
	if !wild {
		return text.String(), ""
	}
	return text.String(), like.String()
}

func (f *Filter) require(format string, values ...any) {
	f.conditions = append(f.conditions, func(args *parameters) string {
		marks := make([]any, len(values))
		for i, value := range values {
			marks[i] = args.bind(value)
		}
		return fmt.Sprintf(format, marks...)
	})
}

func (f *Filter) add(term string) error {
	key, value, paired := strings.Cut(term, "=")
	if isComparison(key) {
		return fmt.Errorf("%q compares, and a term can only be KEY=VALUE; 'stint query' has the rest, and tag.KEY names a tag", term)
	}
	key, _ = unquote(strings.TrimSpace(key))
	plain, pattern := unquote(value)
	if !paired {
		return f.addWord(key)
	}
	switch key {
	case "":
		return fmt.Errorf("%q has no key before the equals sign", term)
	case "id":
		return f.addIDs(plain)
	case "app", "application", "experiment", "name", "format":
		column := map[bool]string{true: "application", false: key}[key == "app"]
		if pattern != "" {
			f.require("t."+column+` LIKE %s ESCAPE '\'`, pattern)
		} else {
			f.require("t."+column+" = %s", plain)
		}
	case "ranks", "threads", "last":
		return f.addCount(key, plain)
	case "since", "until":
		return f.addTime(key, plain)
	case "complete":
		truth, known := map[string]int{"yes": 1, "true": 1, "1": 1, "no": 0, "false": 0, "0": 0}[plain]
		if !known {
			return fmt.Errorf("complete is yes or no, not %q", plain)
		}
		f.require("t.complete = %s", truth)
	default:
		key = strings.TrimPrefix(key, "tag.") // for a tag that is named like one of the above
		if pattern != "" {
			f.require(`t.id IN (SELECT trial FROM stint_labels WHERE key = %s AND value LIKE %s ESCAPE '\')`, key, pattern)
		} else {
			f.require("t.id IN (SELECT trial FROM stint_labels WHERE digest = %s)", digest(key, plain))
		}
	}
	return nil
}

// isComparison knows ranks>8 and app!=heat, which as tags would silently match nothing.
var isComparison = lazyregexp.New(`^\s*\w+\s*([<>]|!$)`).MatchString

func (f *Filter) addWord(word string) error {
	switch {
	case word == "":
	case word == "last":
		f.last = 1
	case strings.Trim(word, "0123456789-") == "":
		return f.addIDs(word)
	default:
		f.require("t.id IN (SELECT trial FROM stint_labels WHERE is_tag = 1 AND key = %s)", strings.TrimPrefix(word, "tag."))
	}
	return nil
}

func (f *Filter) addIDs(text string) error {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, errFirst := strconv.ParseInt(from, 10, 64)
	last, errLast := strconv.ParseInt(to, 10, 64)
	if errFirst != nil || errLast != nil || last < first {
		return fmt.Errorf("%q is neither an id nor a rising range such as 10-20", text)
	}
	f.ids = append(f.ids, [2]int64{first, last})
	return nil
}

func (f *Filter) addCount(key, text string) error {
	count, err := strconv.Atoi(text)
	switch {
	case err != nil || count < 1:
		return fmt.Errorf("%s takes a number above zero, not %q", key, text)
	case key == "last":
		f.last = count
	default:
		f.require("t."+key+" = %s", count)
	}
	return nil
}

func (f *Filter) addTime(key, text string) error {
	at, next, err := ParseTime(text)
	if err != nil {
		return err
	}
	if key == "since" {
		f.require("t.started >= %s", tables.Timestamp(at))
	} else {
		f.require("t.started < %s", tables.Timestamp(next))
	}
	return nil
}

// ParseTime reads a day, minute or second, and returns its start and that of the next.
// It is local unless it has a zone.
func ParseTime(text string) (at, next time.Time, err error) {
	if at, err = time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return at, at.AddDate(0, 0, 1), nil
	}
	for layout, length := range map[string]time.Duration{"2006-01-02T15:04": time.Minute, "2006-01-02T15:04:05": time.Second, time.RFC3339: time.Second} {
		if at, err = time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			return at, at.Add(length), nil
		}
	}
	return at, at, fmt.Errorf("%q is no time such as 2026-03-01 or 2026-03-01T14:30", text)
}

// selectIDs returns a query for the ids of the chosen trials.
func (s *Store) selectIDs(f Filter, args *parameters) string {
	holds := []string{"1 = 1"}
	var ranges []string
	for _, r := range f.ids {
		ranges = append(ranges, "t.id BETWEEN "+args.bind(r[0])+" AND "+args.bind(r[1]))
	}
	if len(ranges) > 0 {
		holds = append(holds, "("+strings.Join(ranges, " OR ")+")")
	}
	for _, c := range f.conditions {
		holds = append(holds, c(args))
	}
	query := "SELECT t.id FROM " + s.trials() + " t WHERE " + strings.Join(holds, " AND ")
	if f.last > 0 {
		query += " ORDER BY t.started DESC, t.id DESC LIMIT " + args.bind(f.last)
	}
	return query
}
