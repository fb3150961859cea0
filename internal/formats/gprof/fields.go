package gprof

import (
	"math"
	"strconv"
	"strings"
)

// Lines are split into fields and never by columns, which large counts push apart.

func cutField(text string) (field, rest string) {
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimLeft(text[end:], " \t")
	}
	return text, ""
}

// parseNumber takes digits with at most one point. It takes a comma for the
// point too, since gprof groups no digits. Where gmon.out states no sampling rate,
// gprof prints times of nan or inf, which are NaN here.
func parseNumber(field string) (float64, bool) {
	if word := strings.ToLower(strings.TrimLeft(field, "+-")); word == "nan" || word == "inf" || word == "nanq" || word == "nan(ind)" {
		return math.NaN(), true
	}
	if strings.Trim(field, "0123456789.,") != "" {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.Replace(field, ",", ".", 1), 64)
	return value, err == nil
}

// cutNumbers fills into from the first fields, or leaves both alone.
func cutNumbers(text string, into ...*float64) (rest string, ok bool) {
	var values [3]float64
	rest = text
	for i := range into {
		var field string
		field, rest = cutField(rest)
		if values[i], ok = parseNumber(field); !ok {
			return text, false
		}
	}
	for i, target := range into {
		*target = values[i]
	}
	return rest, true
}

// cutCalls reads "n", "n/all calls of the callee" or "n+recursive calls".
func (c *cost) cutCalls(text string) (rest string) {
	field, rest := cutField(text)
	field, _, _ = strings.Cut(field, "/")
	outer, inner, recursive := strings.Cut(field, "+")
	calls, err := strconv.ParseUint(outer, 10, 64)
	if err != nil || rest == "" {
		return text
	}
	if c.calls, c.counted = float64(calls), true; recursive {
		own, ok := parseNumber(inner)
		c.calls, c.counted = c.calls+own, ok
	}
	return rest
}

// cutIndex takes " [3]", or " (3)" for an entry that is not printed, and any
// " <cycle 1>" from the end of a name. The index is 0 if there is none.
func cutIndex(text string) (name string, index int) {
	name = text
	if space := strings.LastIndexAny(text, " \t"); space > 0 && len(text)-space > len(" []") {
		brackets := string([]byte{text[space+1], text[len(text)-1]})
		if n, err := strconv.Atoi(text[space+2 : len(text)-1]); err == nil && (brackets == "[]" || brackets == "()") {
			name, index = strings.TrimSpace(text[:space]), n
		}
	}
	if cycle := strings.LastIndex(name, " <cycle "); cycle > 0 && strings.HasSuffix(name, ">") {
		name = strings.TrimSpace(name[:cycle])
	}
	return name, index
}

// parseFlatRow reads "%time cumulative self [calls self/call total/call] name".
func parseFlatRow(line string) (f function, share float64, ok bool) {
	var ignored float64
	rest, ok := cutNumbers(line, &share, &ignored, &f.self)
	rest, f.counted = cutNumbers(rest, &f.calls, &ignored, &ignored)
	first, more := cutField(rest)
	value, cutShort := parseNumber(first)
	cutShort = cutShort && (more != "" || !math.IsNaN(value)) // libm has a function nan
	f.name, _ = cutIndex(rest)
	return f, share, ok && !cutShort && f.name != ""
}

// A graphLine names a function by its index, which tells equal names apart.
type graphLine struct {
	function
	index int
}

// parsePrimary reads "[index] %time self children [calls] name [index]".
func parsePrimary(line string) (l graphLine, ok bool) {
	var ignored float64
	_, rest, _ := strings.Cut(line, "]")
	rest, l.timed = cutNumbers(strings.TrimSpace(rest), &ignored, &l.self, &l.children)
	l.name, l.index = cutIndex(l.cutCalls(rest))
	return l, line[0] == '[' && l.timed && l.index > 0
}

// parseArc reads "[self children] calls name [index]".
func parseArc(line string) (l graphLine, ok bool) {
	var rest string
	rest, l.timed = cutNumbers(line, &l.self, &l.children)
	l.name, l.index = cutIndex(l.cutCalls(rest))
	return l, l.counted && l.index > 0
}
