package speedscope

import "github.com/stint/stint/trial"

// sourceLines gives each stack's time to the line of its innermost frame. A nil one gathers nothing.
type sourceLines struct {
	*document
	trial *trial.Trial
	paths []trial.ID
	lines trial.Lines
}

// sourceLines returns nil unless some function has several lines. With --function, py-spy too gives only where each starts.
func (d *document) sourceLines(t *trial.Trial, paths []trial.ID) *sourceLines {
	if !d.linePerFrame() {
		return nil
	}
	seen := map[[2]string]int{}
	for _, f := range d.frames {
		if line, known := seen[[2]string{f.Name, f.File}]; known && line != f.line() {
			return &sourceLines{document: d, trial: t, paths: paths}
		}
		seen[[2]string{f.Name, f.File}] = f.line()
	}
	return nil
}

func (s *sourceLines) add(th *trial.Thread, node int, seconds float64) {
	if s == nil || s.nodes[node].frame == noFrame || seconds == 0 {
		return
	}
	if f, path := s.frames[s.nodes[node].frame], s.paths[node]; f.line() > 0 && f.File != "" {
		function := s.trial.Region(s.trial.Path(path).Region).Name
		s.lines.Seconds.Add(th, s.lines.Add(trial.Line{Path: path, Function: function, File: f.File, Number: f.line()}), seconds)
	}
}

func (s *sourceLines) attach() {
	if s != nil && len(s.lines.All()) > 0 {
		lines := s.lines
		s.trial.SetLines(func() (*trial.Lines, error) { return &lines, nil })
	}
}
