package callgrind

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
)

// A profile is one file.
type profile struct {
	activations []activation
	parts       []*part
	damage      error
	doubts      []error
}

// An activation is a function, or apart from it, the calls of it that are nested in another of its own.
type activation struct {
	name, module, file string
	nested             bool
	defined            bool // it has costs or calls of its own, and is not just called
}

// A part is one dump of one thread, or of all. Its numbers are places among the activations.
type part struct {
	header
	self  map[int]costs
	calls []*call
	lines []lineCost
	sum   costs // of self
	ended bool
}

type costs []float64

func (c costs) add(other costs) {
	for i, cost := range other {
		c[i] += cost
	}
}

type call struct {
	caller, callee int
	count          float64
	inclusive      costs
}

// A position is the names that hold for the next cost lines.
type position struct{ module, file, function *string }

// names are those of one kind, such as files. Each has one pointer, which is quicker to compare than its text.
type names struct {
	byID   map[uint64]*string
	byText map[string]*string
}

type parser struct {
	profile
	lines  *formats.Lines
	header header
	part   *part // nil within a header

	modules, files, functions names
	ids                       map[position]int
	pairs                     map[[2]int]*call // of the part

	own, callee position
	inlinedFile *string
	current     int
	self        costs
	call        *call // which the next cost line is of
	line        int
	row         costs
}

func parse(file *formats.File) (*profile, error) {
	p := &parser{ids: map[position]int{}, current: -1}
	p.header = header{positions: 1, descriptions: map[string]string{}, longNames: map[string]string{}}
	p.damage = file.ReadLines(p.readLines)
	switch {
	case p.damage != nil && (len(p.activations) == 0 || errors.Is(p.damage, formats.ErrOverLimit)):
		return nil, p.damage
	case len(p.parts) == 0:
		return nil, file.Errorf("no line \"events:\" is followed by costs")
	}
	return &p.profile, nil
}

func (p *parser) readLines(lines *formats.Lines) error {
	for p.lines = lines; lines.Next(); {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		if lines.Cut() && !bytes.HasPrefix(line, []byte(p.header.lastLine())) {
			return lines.Errorf("the file is cut short")
		}
		if err := p.readLine(line); err != nil {
			return err
		}
		if lines.Cut() && (p.part == nil || !p.part.ended) {
			p.doubts = append(p.doubts, lines.Errorf("the last line has no end, so the file may be cut short"))
		}
	}
	if last := p.header.lastLine(); last != "" && (p.part == nil || !p.part.ended) {
		return lines.Errorf("the file is cut short: its last line should start with \"%s:\"", last)
	} else if p.call != nil {
		return lines.Errorf("the file is cut short: a call has no costs")
	}
	return nil
}

func (p *parser) readLine(line []byte) error {
	started := len(p.header.events) > 0 // a job's output may stand above the header
	if c := line[0]; started && ('0' <= c && c <= '9' || c == '+' || c == '-' || c == '*') {
		return p.costLine(line)
	}
	end := 0
	for end < len(line) && 'a' <= line[end] && line[end] <= 'z' {
		end++
	}
	switch {
	case p.call != nil:
		return p.lines.Errorf("the call above has no costs")
	case end > 0 && end < len(line) && line[end] == ':':
		return p.colonLine(string(line[:end]), bytes.TrimSpace(line[end+1:]))
	case !started:
		return nil
	case end < len(line) && line[end] == '=':
		p.startBody()
		return p.specification(line[:end], bytes.TrimSpace(line[end+1:]))
	}
	return p.lines.Errorf("%.40q is no line of Callgrind's format", line)
}

func (p *parser) colonLine(key string, value []byte) error {
	if key != "totals" && key != "summary" {
		if p.part != nil && !slices.Contains([]string{"version", "creator", "pid", "cmd", "part", "thread", "desc", "positions", "events"}, key) {
			return nil
		}
		p.part = nil
		return p.headerLine(key, string(value))
	}
	// Other tools' summaries may exceed the costs, or hold a peak.
	if len(p.header.events) == 0 || key == "summary" && (p.part == nil || p.header.lastLine() != key) {
		return nil
	}
	p.startBody()
	if err := p.readCosts(value); err != nil {
		return err
	}
	for i, sum := range p.part.sum {
		if stated := p.row[i]; stated-sum > 1e-12*sum || sum-stated > 1e-12*max(sum, -sum) {
			if p.lines.Cut() {
				return p.lines.Errorf("the file is cut short")
			}
			p.doubts = append(p.doubts, p.lines.Errorf("the total of %s is %.0f, but the costs add up to %.0f", p.part.events[i].Name, stated, sum))
			break
		}
	}
	p.part.ended = true
	return nil
}

func (p *parser) startBody() {
	if p.part != nil {
		return
	}
	n := len(p.header.events)
	p.part = &part{header: p.header.settled(), self: map[int]costs{}, sum: make(costs, n)}
	p.parts, p.row, p.self, p.pairs = append(p.parts, p.part), make(costs, n), nil, map[[2]int]*call{}
}

func (p *parser) specification(key, value []byte) (err error) {
	switch string(key) {
	case "ob":
		p.own.module, err = p.name(&p.modules, value)
	case "fl":
		p.own.file, err = p.name(&p.files, value)
		p.inlinedFile = p.own.file
	case "fi", "fe":
		p.inlinedFile, err = p.name(&p.files, value)
	case "fn":
		if p.own.function, err = p.name(&p.functions, value); err == nil {
			p.current, p.self, p.inlinedFile = p.activation(p.own), nil, p.own.file
			p.activations[p.current].defined = true
		}
	case "cob":
		p.callee.module, err = p.name(&p.modules, value)
	case "cfi", "cfl":
		p.callee.file, err = p.name(&p.files, value)
	case "cfn":
		p.callee.function, err = p.name(&p.functions, value)
	case "jfi": // of no interest, but it may be where a name is given
		_, err = p.name(&p.files, value)
	case "jfn", "frfn":
		_, err = p.name(&p.functions, value)
	case "calls":
		err = p.startCall(value)
	case "jump", "jcnd", "rec":
	default:
		err = p.lines.Errorf("\"%.40s=\" is no line of Callgrind's format", key)
	}
	return err
}

// name reads "name", "(7) name" or "(7)".
func (p *parser) name(all *names, text []byte) (*string, error) {
	if all.byID == nil {
		*all = names{map[uint64]*string{}, map[string]*string{}}
	}
	inner, rest, closed := bytes.Cut(bytes.TrimPrefix(text, []byte("(")), []byte(")"))
	id, numbered := parseNumber(inner)
	if !closed || text[0] != '(' || !numbered {
		return all.intern(text), nil
	}
	if rest = bytes.TrimSpace(rest); len(rest) > 0 {
		all.byID[id] = all.intern(rest)
	} else if all.byID[id] == nil && all == &p.functions {
		return nil, p.lines.Errorf("no function has been given the number %d", id)
	}
	return all.byID[id], nil
}

func (all *names) intern(text []byte) *string {
	name := all.byText[string(text)]
	if name == nil {
		copied := string(text)
		name, all.byText[copied] = &copied, &copied
	}
	return name
}

func textOf(name *string) string {
	if name == nil || *name == unknown {
		return ""
	}
	return *name
}

const unknown = "???"

func (p *parser) activation(at position) int {
	id, known := p.ids[at]
	if !known {
		a := activation{name: *at.function, module: textOf(at.module), file: textOf(at.file)}
		if quote := strings.LastIndexByte(a.name, '\''); quote > 0 {
			if level, err := strconv.ParseUint(a.name[quote+1:], 10, 16); err == nil && level > 1 {
				a.name, a.nested = a.name[:quote], true
			}
		}
		id = len(p.activations)
		p.ids[at], p.activations = id, append(p.activations, a)
	}
	return id
}

func (p *parser) startCall(value []byte) error {
	field, _ := nextField(value)
	count, ok := parseNumber(field)
	switch {
	case !ok:
		return p.lines.Errorf("%.40q is not a count of calls", field)
	case p.current < 0 || p.callee.function == nil:
		return p.lines.Errorf("the call has no \"fn=\" or no \"cfn=\" above it")
	}
	target := position{cmp.Or(p.callee.module, p.own.module), cmp.Or(p.callee.file, p.inlinedFile), p.callee.function}
	pair := [2]int{p.current, p.activation(target)}
	if p.call = p.pairs[pair]; p.call == nil {
		p.call = &call{pair[0], pair[1], 0, make(costs, len(p.row))}
		p.pairs[pair], p.part.calls = p.call, append(p.part.calls, p.call)
	}
	p.call.count += float64(count)
	p.callee.module, p.callee.file = nil, nil // they hold for one call
	return nil
}

func (p *parser) costLine(line []byte) error {
	if p.current < 0 {
		return p.lines.Errorf("the costs have no \"fn=\" above them")
	}
	p.startBody()
	for i := range p.part.positions {
		var field []byte
		field, line = nextField(line)
		number, ok := moved(p.line, field)
		if !ok {
			return p.lines.Errorf("%.40q is not a position", field)
		} else if i == p.part.lineAt {
			p.line = number
		}
	}
	if err := p.readCosts(line); err != nil {
		return err
	}
	if p.call != nil {
		p.call.inclusive.add(p.row)
		p.call = nil
		return nil
	}
	if p.self == nil {
		if p.self = p.part.self[p.current]; p.self == nil {
			p.self = make(costs, len(p.row))
			p.part.self[p.current] = p.self
		}
	}
	p.self.add(p.row)
	p.part.sum.add(p.row)
	if p.part.lineAt >= 0 && p.line > 0 && p.line <= math.MaxInt32 && p.row[0] != 0 && textOf(p.inlinedFile) != "" {
		p.part.addLine(lineCost{int32(p.current), int32(p.line), p.inlinedFile, p.row[0]})
	}
	return nil
}

// readCosts fills the row. Zeros at its end are left out, and Cachegrind may write one as a dot.
func (p *parser) readCosts(text []byte) error {
	clear(p.row)
	for i := 0; len(text) > 0; i++ {
		var field []byte
		if field, text = nextField(text); i == len(p.row) {
			return p.lines.Errorf("the line has more costs than there are events")
		}
		if cost, ok := parseNumber(field); ok {
			p.row[i] = float64(cost)
		} else if string(field) != "." {
			var err error
			if p.row[i], err = p.lines.Float(string(field)); err != nil { // a difference of profiles has negative costs
				return err
			}
		}
	}
	return nil
}
