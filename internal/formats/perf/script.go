package perf

import (
	"bytes"
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/symtab"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

func isComment(line []byte) bool { return bytes.HasPrefix(line, []byte("# ")) || string(line) == "#" }

// sourceLine is what -F +srcline adds below a frame: a file and a line, or else a module and an address.
var sourceLine = lazyregexp.New(`^  (?:(\S.*)?:(\d{1,9})|\S.*\[[0-9a-f]+\])(?: \(discriminator \d+\))?(?: \(inlined\))?$`)

func isSourceLine(line []byte) bool { return len(line) > 2 && line[0] == ' ' && sourceLine.Match(line) }

// These are what -F +insn and +insnlen add to a sample's last line, and the lines of -F +srccode.
var (
	instruction = lazyregexp.New(`^( ilen: \d+)?( insn:( [0-9a-f]{2})*)?$`)
	sourceText  = lazyregexp.New(`^\|\d+( |$)`)
)

// withoutCode drops the program's own bytes and text from a line.
func withoutCode(line []byte) []byte {
	if len(line) > 0 && line[0] == '|' && sourceText.Match(line) {
		return nil
	}
	for _, field := range []string{" ilen: ", " insn:"} {
		if at := bytes.Index(line, []byte(field)); at >= 0 && instruction.Match(line[at:]) {
			return bytes.TrimRight(line[:at], " ")
		}
	}
	return line
}

type textLine struct {
	file   string
	number int
}

type scriptParser struct {
	*recording
	lines   *formats.Lines
	words   []word
	byName  map[string]*event
	regions map[string]trial.ID // by the text of a frame
	sites   map[string]site     // by the text of a source line
	sources []textLine

	sample   textSample
	framed   bool // some sample had a frame
	skipped  int
	firstBad error
}

// A textSample is the one whose lines are being read.
type textSample struct {
	open, headed, timed bool
	task                taskID
	command, event      []byte
	period              uint64
	hasPeriod           bool
	own                 []byte // the frame on its first line
	stack               []trial.ID
	site                site
	line                int
}

func readScript(r *recording, lines *formats.Lines) error {
	p := &scriptParser{recording: r, lines: lines, byName: map[string]*event{}, regions: map[string]trial.ID{}, sites: map[string]site{}}
	err := p.readLines()
	if !p.framed {
		r.tallies = nil
		return cmp.Or(err, lines.Errorf("no sample has an address or a function; print them with `perf script -F +ip,+sym,+dso`"))
	}
	if p.skipped > 0 {
		r.trial.Warn("%v; lines left out: %d", p.firstBad, p.skipped)
	}
	if len(p.sources) > 0 {
		sources := p.sources
		r.lineAt = func(s site) (string, string, int) { return "", sources[s].file, sources[s].number }
	}
	return err
}

func (p *scriptParser) readLines() error {
	for p.lines.Next() {
		line := bytes.TrimRight(p.lines.Bytes(), " \t")
		if p.lines.Cut() && len(line) > 0 && !endsInModule(line) {
			return p.lines.Errorf("the file is cut short")
		}
		if err := p.readLine(withoutCode(line)); err != nil {
			return err
		}
		if p.lines.Cut() && len(line) > 0 && len(p.sample.stack) > 0 {
			p.trial.Warn("%v", p.lines.Errorf("the last line has no end, so the file may be cut short"))
		}
	}
	return p.endSample()
}

func endsInModule(line []byte) bool {
	return line[len(line)-1] == ')' && parseFrame(string(line)).module != "" || bytes.HasSuffix(line, []byte("("+unknownName+")"))
}

func (p *scriptParser) readLine(line []byte) error {
	s := &p.sample
	switch {
	case len(line) == 0 && !s.headed: // nothing else ends a chain that has no heading
		return p.endSample()
	case len(line) == 0:
		return nil
	case isComment(line):
		p.readComment(string(line))
		return nil
	case line[0] == '\t' && p.addFrame(line):
		return nil
	}
	p.words = splitWords(p.words[:0], line)
	h := parseHeading(line, p.words)
	plain := !h.timed && h.event == nil
	switch {
	case plain && s.headed && len(s.own) == 0 && (s.timed || p.words[0].width > addressWidth+1) && isBlank(line[0]) && p.addFrame(line): // its tab became spaces
		return nil
	case plain && h.frame == nil && s.open && p.addSourceLine(line):
		return nil
	}
	if err := p.endSample(); err != nil {
		return err
	}
	if bytes.HasPrefix(h.event, []byte("PERF_RECORD_")) {
		if bytes.HasPrefix(h.event, []byte("PERF_RECORD_LOST")) {
			p.trial.Warn("perf lost some samples, so values are too low; %s", lostAdvice)
		}
		return nil
	}
	*s = textSample{true, true, h.timed, h.task, append(s.command[:0], h.command...), append(s.event[:0], h.event...),
		h.period, h.hasPeriod, append(s.own[:0], h.frame...), s.stack[:0], noSite, p.lines.Number()}
	return nil
}

var headerKeys = map[string]string{
	"hostname": wellknown.HostKey, "os release": releaseKey, "perf version": versionKey, "arch": archKey, "cpudesc": cpuKey, "cmdline": commandKey,
}

func (p *scriptParser) readComment(line string) {
	key, value, _ := strings.Cut(line[1:], ":")
	if key = headerKeys[strings.TrimSpace(key)]; key != "" {
		p.trial.Metadata[key] = strings.TrimSpace(value)
	}
}

func (p *scriptParser) addFrame(line []byte) bool {
	line = bytes.TrimLeft(line, " \t")
	if address, _, _ := bytes.Cut(line, []byte(" ")); !isHex(address) {
		return false
	}
	if s := &p.sample; !s.open {
		*s = textSample{open: true, task: taskID{unknownPID, 0}, stack: s.stack[:0], site: noSite}
	}
	p.sample.stack, p.hasCallers = append(p.sample.stack, p.region(line)), true
	return true
}

func (p *scriptParser) region(frame []byte) trial.ID {
	address, text, _ := bytes.Cut(frame, []byte(" "))
	if text = bytes.TrimSpace(text); len(text) == 0 {
		return p.trial.AddRegion("0x" + string(address))
	}
	id, known := p.regions[string(text)]
	if !known {
		f := parseFrame(string(text))
		region := trial.Region{Name: symtab.Demangle(f.symbol), Module: f.module}
		if f.symbol == "" || f.symbol == unknownName {
			region.Name = unnamedIn(f.module)
		}
		if f.inlined {
			region.Groups = []string{inlinedGroup}
		} else if len(address) == addressWidth && bytes.HasPrefix(address, []byte("ffff")) && f.module != "" {
			region.Groups = []string{kernelGroup}
		}
		id = formats.InternRegion(p.trial, region)
		p.regions[string(text)] = id
	}
	return id
}

// unnamedIn names the region for all of a module's code that has no symbol.
func unnamedIn(module string) string {
	switch name := path.Base(module); {
	case module == "":
		return unknownName
	case strings.HasPrefix(name, "["):
		return name
	case strings.HasPrefix(name, "perf-") && strings.HasSuffix(name, ".map"), isAnonymous(module):
		return "[generated code]"
	default:
		return "[" + name + "]"
	}
}

func (p *scriptParser) addSourceLine(line []byte) bool {
	at, known := p.sites[string(line)]
	if !known {
		match := sourceLine.FindSubmatch(line)
		if match == nil {
			return false
		}
		number, _ := strconv.Atoi(string(match[2])) // 0 without one
		if at = noSite; number > 0 {
			at, p.sources = site(len(p.sources)), append(p.sources, textLine{string(match[1]), number})
		}
		p.sites[string(line)] = at
	}
	if len(p.sample.stack) <= 1 {
		p.sample.site = at
	}
	return true
}

func (p *scriptParser) endSample() error {
	s := &p.sample
	if !s.open {
		return nil
	}
	if s.open, s.headed = false, false; len(s.stack) == 0 && len(s.own) > 0 {
		s.stack = append(s.stack, p.region(s.own))
	}
	if len(s.stack) == 0 && !s.timed {
		if p.framed { // what stands above the first sample is a job's output
			if p.skipped++; p.firstBad == nil {
				p.firstBad = p.lines.Errorf("line %d above is no part of a sample", s.line)
			}
		}
		return nil
	}
	e := p.byName[string(s.event)]
	if e == nil {
		if len(p.events) == maxEvents {
			return p.lines.Errorf("the events are %w of %d", formats.ErrOverLimit, maxEvents)
		}
		e = &event{name: string(s.event)}
		e.hasPeriod = s.hasPeriod || e.isTracepoint() // of which every one is recorded
		p.byName[e.name], p.events = e, append(p.events, e)
	}
	if !s.hasPeriod {
		s.period = 1
	}
	t := p.task(s.task)
	if t.command != string(s.command) {
		t.command = string(s.command)
	}
	p.framed = p.framed || len(s.stack) > 0
	p.add(tallyKey{t, e, p.path(s.stack), s.site}, float64(s.period))
	return nil
}
