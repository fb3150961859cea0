// Package gamess reads the step timings in the log of GAMESS (US), WinGAMESS and
// Firefly. Only the master process is timed.
package gamess

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads one log.
var Reader = formats.Reader{
	Name:  "gamess",
	Title: "step timings in logs of GAMESS (US) and Firefly",
	Sniff: sniff,
	Read:  read,
}

var (
	begun        = lazyregexp.New(`EXECUTION OF (?:GAMESS|FIREFLY) BEGUN +(\S.*\S)`)
	boxedVersion = lazyregexp.New(`GAMESS VERSION = .*\* *\r?\n +\*`)

	label     = lazyregexp.New(`^\.{4,} *(?:END OF|DONE WITH|DONE)\b(.*?)[. ]*$`)
	stepCPU   = lazyregexp.New(`^(?:(?:ON NODE +\d+,?|CPU +\d+:) *)?STEP CPU TIME *= *([^ T]+)|^CPU +TIME: *STEP *= *([^ ,]+(?:,\d+)?)`)
	totalWall = lazyregexp.New(`^TOTAL WALL CLOCK TIME *= *(\S+) SECONDS`)
	stepWall  = lazyregexp.New(`^WALL CLOCK TIME: *STEP *= *([^ ,]+(?:,\d+)?) *,`) // Firefly's

	version   = lazyregexp.New(`^\* +((?:GAMESS VERSION =|(?:Firefly|PC GAMESS\S*) version) .*?) *\*$`)
	processes = lazyregexp.New(`^PARALLEL VERSION .*RUNNING (?:ON|WITH|USING) +(\d+) PROCESS`)
	size      = lazyregexp.New(`^((?:TOTAL )?NUMBER OF .*?) *= *(\d+)$`)
)

func sniff(file *formats.File) bool {
	head := file.Head()
	return formats.HasHeading(head, begun) || boxedVersion.Match(head) && !bytes.Contains(head, []byte("```"))
}

// A log is read into its trial as it goes.
type log struct {
	t                *trial.Trial
	lines            *formats.Lines
	root             trial.ID
	wall, cpu, calls *trial.Column

	label      string  // the last since the record before
	stepCPU    float64 // from the first line of a record
	inRecord   bool
	elapsed    float64 // wall seconds at the record before
	terminated bool
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	file, err := formats.Only(files)
	if err != nil {
		return nil, err
	}
	t := trial.New()
	t.Shape = trial.FullTree
	l := log{
		t:     t,
		root:  t.AddPath(trial.None, t.AppendRegion(trial.Region{Name: "MAIN", Program: true})),
		wall:  t.Store(trial.Tree, trial.Exclusive, t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})),
		cpu:   t.Store(trial.Tree, trial.Exclusive, t.AddMetric(trial.Metric{Name: "CPU TIME", Unit: trial.Seconds})),
		calls: t.Store(trial.Tree, trial.Calls, nil),
	}
	return formats.Salvage(t, file.ReadReport(l.read))
}

func (l *log) read(lines *formats.Lines) error {
	l.lines = lines
	for lines.Next() {
		if err := l.line(bytes.TrimSpace(lines.Bytes())); err != nil {
			return err
		}
	}
	if len(l.t.Threads()) == 0 {
		return lines.Errorf("the log ends before its first timed step")
	}
	if !l.terminated {
		l.t.Incomplete = true
		l.t.Warn("%v", lines.Errorf("the log does not end with TERMINATED NORMALLY: the run failed, was stopped or goes on"))
	}
	return nil
}

// line looks at the first byte before any pattern, as most of a log is matrices.
func (l *log) line(text []byte) error {
	switch {
	case len(text) == 0:
	case text[0] == '.':
		if match := label.FindSubmatch(text); match != nil {
			l.label = strings.Join(strings.Fields(string(match[1])), " ")
		}
	case text[0] != '*' && (text[0] < 'A' || text[0] > 'Z'):
	case bytes.Contains(text, []byte(" TIME")):
		return l.timeLine(text)
	case bytes.HasPrefix(text, []byte("EXECUTION OF ")):
		l.terminated = bytes.Contains(text, []byte("TERMINATED NORMALLY"))
		if match := begun.FindSubmatch(text); match != nil {
			l.elapsed = 0 // a job may run it several times
			l.keep("begun", match[1])
		}
	default:
		l.metadataLine(text)
	}
	return nil
}

func (l *log) timeLine(text []byte) (err error) {
	if match := stepCPU.FindSubmatch(text); match != nil && !l.lines.Cut() {
		l.stepCPU, err = l.lines.Float(string(match[1]) + string(match[2]))
		l.inRecord = true
		return err
	}
	total, step := totalWall.FindSubmatch(text), stepWall.FindSubmatch(text)
	if !l.inRecord || total == nil && step == nil {
		return nil
	}
	var seconds float64
	if step != nil {
		seconds, err = l.lines.Float(string(step[1]))
	} else {
		before := l.elapsed
		l.elapsed, err = l.lines.Float(string(total[1]))
		seconds = math.Round((l.elapsed-before)*100) / 100 // or 0.3 - 0.2 would show its error
	}
	if err == nil {
		l.addStep(seconds)
	}
	return err
}

func (l *log) addStep(wallSeconds float64) {
	th := l.t.AddThread(trial.ThreadID{})
	l.wall.Add(th, l.root, 0)
	l.cpu.Add(th, l.root, 0)
	l.calls.Set(th, l.root, 1)
	step := l.t.AddPath(l.root, l.t.AddRegion(cmp.Or(l.label, "(unlabelled)")))
	l.wall.Add(th, step, wallSeconds)
	l.cpu.Add(th, step, l.stepCPU)
	l.calls.Add(th, step, 1)
	l.label, l.inRecord = "", false
}

func (l *log) metadataLine(text []byte) {
	if match := version.FindSubmatch(text); match != nil {
		l.keep("version", match[1])
	} else if match := processes.FindSubmatch(text); match != nil {
		l.keep("processes", match[1])
	} else if match := size.FindSubmatch(text); match != nil && bytes.IndexByte(match[1], '=') < 0 {
		l.keep(strings.Join(strings.Fields(string(match[1])), " "), match[2])
	}
}

// keep records the first value of a key, which later steps may print anew.
func (l *log) keep(key string, value []byte) {
	if _, known := l.t.Metadata[key]; !known {
		l.t.Metadata[key] = string(value)
	}
}
