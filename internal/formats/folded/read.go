// Package folded reads and writes collapsed stacks, the input of flame graphs:
// one line a stack, its frames joined by ";" from the root, then a weight.
package folded

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/parts"
	"github.com/stint/stint/trial"
)

// Reader reads one file a process. With no header to go by, it must be the last to be tried.
var Reader = formats.Reader{
	Name:  "folded",
	Title: "collapsed stacks, as for flame graphs",
	Sniff: sniff,
	Runs:  parts.Numbered,
	Read: func(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
		return parts.Read(files, read)
	},
}

// groups are what the stackcollapse scripts mean by the marks that they append.
var groups = map[string]string{"_[k]": "kernel", "_[j]": "jit", "_[i]": "inlined", "_[w]": "waker"}

func sniff(file *formats.File) bool {
	head := file.Head()
	if bytes.IndexByte(head, 0) >= 0 {
		return false
	}
	var stacks, nested, others int
	for line := range bytes.Lines(head) {
		switch _, _, ok := cutWeight(line); {
		case isComment(line), isStackless(line):
		case ok || commaWeight.Match(line):
			stacks++
			if bytes.IndexByte(line, ';') > 0 {
				nested++
			}
		case line[len(line)-1] == '\n': // the head may end within a line
			others++
		}
	}
	named := slices.Contains([]string{".folded", ".collapsed", ".collapse"}, strings.ToLower(filepath.Ext(file.Name())))
	return stacks > 10*others && (nested > 0 || named) || nested > 1 && nested > others && 2*nested > stacks
}

// isComment also holds for a blank line.
func isComment(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//"))
}

// isStackless reports whether a line is a weight alone, as for the samples that found no frame.
func isStackless(line []byte) bool {
	_, err := strconv.ParseFloat(string(bytes.TrimSpace(line)), 64)
	return err == nil
}

// commaWeight could have decimals or thousands, as any script may have written it.
var commaWeight = lazyregexp.New(`;.*\s(\d+,\d+)\s*$`)

func cutWeight(line []byte) (stack []byte, weight float64, ok bool) {
	line = bytes.TrimSpace(line)
	space := bytes.LastIndexAny(line, " \t")
	if space < 0 {
		return nil, 0, false
	}
	field := line[space+1:]
	if field[0] == '-' || bytes.ContainsAny(field, "nNxX_") { // ParseFloat would take Inf, NaN and hexadecimal
		return nil, 0, false
	}
	weight, err := strconv.ParseFloat(string(field), 64)
	return bytes.TrimSpace(line[:space]), weight, err == nil
}

// isDifferential reports whether every stack has two weights. One such line
// proves nothing, since a frame may end in a number.
func isDifferential(file *formats.File) (bool, error) {
	double := 0
	err := file.ReadLines(func(lines *formats.Lines) error {
		for lines.Next() {
			stack, _, ok := cutWeight(lines.Bytes())
			if !ok || isComment(stack) {
				continue
			}
			if _, _, ok := cutWeight(stack); ok {
				double++
			} else if !isStackless(stack) {
				double = 0
				break
			}
		}
		return nil
	})
	return double > 1, err
}

func read(file *formats.File) (parts.Part, error) {
	differential, err := isDifferential(file)
	if err != nil {
		return parts.Part{}, err
	}
	t := trial.New()
	t.Shape = trial.FullTree
	p := &parser{trial: t, thread: t.AddThread(trial.ThreadID{}), regions: map[string]trial.ID{}}
	p.addMetric("samples")
	if differential {
		p.addMetric("samples before")
		t.Warn("%s: every line ends in two numbers, which are read as the metrics \"samples before\" and \"samples\"", file.Path)
	}
	if err := file.ReadLines(p.readLines); err != nil {
		return parts.Part{}, err
	}
	if t.Len(trial.Tree) == 0 {
		return parts.Part{}, file.Errorf("no line is a stack and a weight, such as \"main;solve 12\"")
	}
	if p.skipped > 0 {
		t.Warn("%v; lines left out: %d", p.firstSkipped, p.skipped)
	}
	return parts.Part{Trial: t}, nil
}

type parser struct {
	trial   *trial.Trial
	thread  *trial.Thread
	columns []*trial.Column     // one for each weight, from the right
	regions map[string]trial.ID // unlike the trial's, it is searched without making a string
	last    []frame             // the stack before, whose first frames the next usually shares

	skipped      int
	firstSkipped error
}

type frame struct {
	name string
	path trial.ID
}

func (p *parser) addMetric(name string) {
	column := p.trial.Store(trial.Tree, trial.Exclusive, p.trial.AddMetric(trial.Metric{Name: name}))
	column.Zeros = true
	p.columns = append(p.columns, column)
}

func (p *parser) readLines(lines *formats.Lines) error {
	for lines.Next() {
		if isComment(lines.Bytes()) || p.add(lines.Bytes()) {
			continue
		}
		if match := commaWeight.FindSubmatch(lines.Bytes()); match != nil {
			_, err := lines.Float(string(match[1]))
			return err
		}
		if p.skipped++; p.skipped == 1 {
			p.firstSkipped = lines.Errorf("not a stack and a weight of 0 or more")
		}
		p.trial.Incomplete = lines.Cut()
	}
	return nil
}

func (p *parser) add(line []byte) (ok bool) {
	var weights [2]float64
	for i := range p.columns {
		if line, weights[i], ok = cutWeight(line); !ok {
			return false
		}
	}
	path := p.path(line)
	if path == trial.None {
		return false
	}
	for i, column := range p.columns {
		column.Add(p.thread, path, weights[i])
	}
	return true
}

func (p *parser) path(stack []byte) trial.ID {
	path, depth := trial.None, 0
	for name := range bytes.SplitSeq(stack, []byte(";")) {
		if name = bytes.TrimSpace(name); len(name) == 0 {
			continue
		}
		if depth == len(p.last) || p.last[depth].name != string(name) {
			region := p.region(name)
			p.last = append(p.last[:depth], frame{p.trial.Region(region).Name, p.trial.AddPath(path, region)})
		}
		path = p.last[depth].path
		depth++
	}
	return path
}

func (p *parser) region(name []byte) trial.ID {
	id, known := p.regions[string(name)]
	if !known {
		region := trial.Region{Name: string(name)}
		if group, marked := groups[region.Name[max(0, len(name)-len("_[k]")):]]; marked {
			region.Groups = []string{group}
		}
		id = p.trial.AppendRegion(region)
		p.regions[region.Name] = id
	}
	return id
}
