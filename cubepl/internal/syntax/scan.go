package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A parser reads characters, not tokens, since what makes a name or a pattern
// depends on where it stands. It always rests on the start of a token.
type parser struct {
	Source
	at    int
	end   int // of the last token
	depth int
}

// A failure carries an error up the parser's recursion.
type failure struct{ error }

// parse runs a rule on the whole of a source.
func parse[T any](source Source, rule func(*parser) T) (result T, err error) {
	if len(source.Text) > MaxSource {
		return result, fmt.Errorf("%s: the text is over the limit of %d MiB", source.Name, MaxSource>>20)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = cause.(failure).error
		}
	}()
	p := &parser{Source: source}
	p.advance(0)
	result = rule(p)
	if p.rest() != "" {
		p.expected("an operator or the end")
	}
	return result, nil
}

func (p *parser) failAt(offset int, format string, args ...any) {
	panic(failure{p.Errorf(offset, format, args...)})
}

func (p *parser) expected(what string) {
	if p.rest() == "" {
		p.failAt(p.end, "expected %s, but the text ends", what)
	}
	found := p.word()
	if found == "" {
		_, size := utf8.DecodeRuneInString(p.rest())
		found = p.rest()[:size]
	}
	p.failAt(p.at, "expected %s, found %.40q", what, found)
}

func (p *parser) rest() string { return p.Text[p.at:] }

// advance passes a token of this length, and the space and comments after it.
func (p *parser) advance(length int) {
	p.at += length
	p.end = p.at
	for {
		p.at = len(p.Text) - len(strings.TrimLeftFunc(p.rest(), unicode.IsSpace))
		if !strings.HasPrefix(p.rest(), "//") {
			return
		}
		p.at = len(p.Text) - len(strings.TrimLeftFunc(p.rest(), func(c rune) bool { return c != '\n' && c != '\r' }))
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// run returns the letters, digits and extra characters that come next.
func (p *parser) run(extra string) string {
	rest, n := p.rest(), 0
	for n < len(rest) && (isLetter(rest[n]) || isDigit(rest[n]) || strings.IndexByte(extra, rest[n]) >= 0) {
		n++
	}
	return rest[:n]
}

func (p *parser) word() string { return p.run("_:") }

// sees reports whether a keyword or a symbol comes next.
func (p *parser) sees(token string) bool {
	if isLetter(token[0]) {
		return p.word() == token
	}
	return strings.HasPrefix(p.rest(), token)
}

func (p *parser) accept(token string) bool {
	seen := p.sees(token)
	if seen {
		p.advance(len(token))
	}
	return seen
}

// acceptPrefix passes the start of a word, such as "metric::".
func (p *parser) acceptPrefix(prefix string) bool {
	seen := strings.HasPrefix(p.rest(), prefix)
	if seen {
		p.at += len(prefix)
	}
	return seen
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.expected(strconv.Quote(token))
	}
}

func (p *parser) variableName() string {
	name := p.run("_:-#")
	if name == "" || !isLetter(name[0]) {
		p.expected("the name of a variable")
	}
	p.advance(len(name))
	return name
}

// metricName also takes a name in quotes, since other tools name metrics freely.
func (p *parser) metricName() string {
	if p.sees(`"`) {
		return p.quoted()
	}
	name := p.run("_:=")
	if name == "" {
		p.expected("the name of a metric")
	}
	p.advance(len(name))
	return name
}

func (p *parser) number() float64 {
	rest := p.rest()
	n := len(rest) - len(strings.TrimLeft(rest, "0123456789."))
	if exponent, found := strings.CutPrefix(strings.ToLower(rest[n:min(n+8, len(rest))]), "e"); found {
		digits := strings.TrimLeft(exponent, "+-")
		if after := strings.TrimLeft(digits, "0123456789"); after != digits {
			n += 1 + len(exponent) - len(after)
		}
	}
	value, err := strconv.ParseFloat(rest[:n], 64)
	if err != nil {
		p.failAt(p.at, "%.40s is not a number", rest[:n])
	}
	p.advance(n)
	return value
}

// delimited returns what lies between two marks, of which a backslash hides the second.
func (p *parser) delimited(mark byte, what string) string {
	rest := p.rest()
	if rest == "" || rest[0] != mark {
		p.expected(what)
	}
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case mark:
			p.advance(i + 1)
			return rest[1:i]
		}
	}
	p.failAt(p.at, "%s starts here and never ends", what)
	return ""
}

var unescape = strings.NewReplacer(`\t`, "\t", `\n`, "\n", `\\`, `\`, `\`, "")

func (p *parser) quoted() string { return unescape.Replace(p.delimited('"', "a string")) }

// node finishes a node that started at an offset.
func (p *parser) node(offset int, n Node) *Node {
	for _, arg := range n.Args {
		n.height = max(n.height, arg.height+1)
	}
	p.checkDepth(offset, n.height)
	n.Offset = offset
	return &n
}

// descend guards a recursion. The result undoes it.
func (p *parser) descend() (ascend func()) {
	p.depth++
	p.checkDepth(p.at, p.depth)
	return func() { p.depth-- }
}

func (p *parser) checkDepth(offset, depth int) {
	if depth > MaxDepth {
		p.failAt(offset, "the program is nested over the limit of %d deep", MaxDepth)
	}
}
