package secret

import "strings"

const (
	digits    = "0123456789"
	nameBytes = "abcdefghijklmnopqrstuvwxyz" + digits + "-_.ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	blanks    = " \t\r\n\x00"
	quotes    = `'"\`

	// maxReach bounds every search, so that the time is linear in a text's length.
	maxReach   = 8192
	portDigits = 5
)

// A scanner finds the secret that follows a name. A NUL in its text ends an argument.
// Its methods return a secret's bounds, which are equal if there is none.
type scanner struct {
	text   string
	option string // the short option for a password, of a program that the text has named
}

// at gives a blank outside the text.
func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return ' '
	}
	return s.text[i]
}

func (s *scanner) is(i int, set string) bool { return strings.IndexByte(set, s.at(i)) >= 0 }

func (s *scanner) has(i int, prefix string) bool { return strings.HasPrefix(s.text[i:], prefix) }

func (s *scanner) skip(i int, set string) int {
	for i < len(s.text) && s.is(i, set) {
		i++
	}
	return i
}

// find returns the first place with a byte of the set, or the end of the argument.
func (s *scanner) find(i int, set string) int {
	for end := min(len(s.text), i+maxReach); i < end && s.text[i] != 0 && !s.is(i, set); {
		i++
	}
	return i
}

func (s *scanner) secretAfter(start, end int) (from, to int) {
	name := s.text[start:end]
	if option, known := table().options[name]; known {
		s.option = option
	}
	switch {
	case s.has(end, "://"):
		return s.inURL(end+len("://"), strings.HasSuffix(name, "http") || strings.HasSuffix(name, "https"))
	case s.option != "" && strings.HasPrefix(name, s.option) && s.is(start-1, blanks):
		from, s.option = start+len(s.option), ""
		if s.is(from, blanks) {
			from = s.nextWord(from)
		}
		return s.value(from, s.opener(start))
	}
	if from = s.valueStart(start, end); from >= 0 {
		if isSecret(name, s.text[from:s.find(from, blanks+quotes+"&;")]) {
			if word := s.skip(from, nameBytes); s.has(word, " ") && listed("schemes", s.text[from:word]) {
				from = word + 1
			}
			return s.value(from, s.opener(start))
		}
		if name == "-u" || name[0] == '-' && strings.HasSuffix(name, "-user") {
			return s.afterUser(from)
		}
	}
	if s.has(end, ":") && !s.is(end+1, ":/") && s.at(start-1) != '/' { // user:password@host
		return end + 1, s.lastAt(end+1, s.find(end, blanks+"/"))
	}
	return 0, 0
}

// valueStart finds the value in NAME=VALUE, "NAME": VALUE, --NAME VALUE or -env A_NAME VALUE. It returns -1 for none.
func (s *scanner) valueStart(start, end int) int {
	closed := s.skip(end, quotes)
	next := s.skip(closed, " ")
	switch {
	case s.has(closed, "="):
		return closed + 1
	case s.has(next, "="), s.has(closed, ":") && !s.has(closed, "::") && s.at(start-1) != '/':
		return s.skip(next+1, " ")
	case !s.is(end, blanks):
		return -1
	case s.text[start] == '-', start > 0 && s.is(start-1, blanks) && (s.is(next, quotes) || strings.Contains(s.text[start:end], "_")):
		return s.nextWord(end)
	}
	return -1
}

// nextWord returns the end of the text if what follows is an option.
func (s *scanner) nextWord(i int) int {
	if i = s.skip(i, blanks); s.has(i, "--") || s.has(i, "-") && s.is(i+2, blanks) {
		return len(s.text)
	}
	return i
}

// opener returns the byte before a name, which tells where its value ends. It is a
// blank for the first word of the script in `sh -c SCRIPT`, where more words follow.
func (s *scanner) opener(start int) byte {
	for s.at(start-1) == '=' { // as in --env=NAME=VALUE
		for start--; s.is(start-1, nameBytes); {
			start--
		}
	}
	last := start - 2
	if s.at(last) == ' ' {
		last--
	}
	if s.at(last) == 'c' && (s.at(last-1) == '-' || s.at(last-2) == '-') {
		return ' '
	}
	return s.at(start - 1)
}

func (s *scanner) value(start int, opener byte) (from, to int) {
	from, limit := s.skip(start, quotes), s.find(start, "")
	closer := s.text[start:from]
	switch {
	case s.has(from, Mask):
		return 0, 0
	case opener == 0 || s.at(start-1) == 0:
		return start, limit
	case s.has(start, "{"):
		closer = "}"
	case closer == "" && (opener == '\'' || opener == '"'):
		closer = string(opener)
	case closer == "" && opener == ';' && s.has(s.find(start, ";"), ";"):
		return start, s.find(start, ";")
	}
	for to = from; closer != "" && to < limit; to++ {
		if s.has(to, closer) && s.at(to-1) != '\\' && !s.is(to+len(closer), nameBytes+`\`) {
			return from, to
		}
	}
	if to = s.find(start, blanks); opener == '?' || opener == '&' {
		to = s.find(start, blanks+"&")
	}
	for to > start && s.is(to-1, quotes+";,)}") {
		to--
	}
	return start, to
}

// inURL finds the password in USER:PASSWORD@HOST, even if it has a bare / or @.
// On the web a user with no password is a token.
func (s *scanner) inURL(start int, web bool) (from, to int) {
	colon := s.find(start, blanks+":/[")
	if !s.has(colon, ":") {
		if web {
			return start, s.lastAt(start, colon)
		}
		return 0, 0
	}
	if port := s.find(colon, blanks+"/?,;"); isNumber(s.text[colon+1:port], portDigits) {
		return 0, 0
	}
	return colon + 1, s.lastAt(colon+1, s.find(colon, blanks))
}

// afterUser finds the password in curl's -u USER:PASSWORD.
func (s *scanner) afterUser(start int) (from, to int) {
	colon := s.find(start, blanks+":")
	if !s.has(colon, ":") || s.has(colon, "://") || isNumber(s.text[colon+1:s.find(colon, blanks)], portDigits) {
		return 0, 0
	}
	if s.is(start, quotes) {
		return s.value(colon+1, s.at(start))
	}
	return s.value(colon+1, s.at(start-1))
}

// lastAt returns the place of the last @ in a range, or the range's start.
func (s *scanner) lastAt(from, to int) int {
	return from + max(0, strings.LastIndexByte(s.text[from:max(from, to)], '@'))
}
