package sampled

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/stint/stint/trial"
)

// The trial's metadata that counts samples.
const (
	takenKey = "Samples"
	cutKey   = "Samples Cut"
	lostKey  = "Samples Lost"
)

// linesFile is the attachment that holds the lines. Its name changes with its form.
const linesFile = "sampled-lines-1.json"

// Counts are those of a whole run.
type Counts struct {
	Taken int // those that are in the profile
	Cut   int // those among them whose outer callers are unknown
	Lost  int
}

// CountsOf returns zeros for a trial that was not sampled.
func CountsOf(t *trial.Trial) Counts {
	number := func(key string) int {
		n, _ := strconv.Atoi(t.Metadata[key]) // absent is 0
		return n
	}
	return Counts{number(takenKey), number(cutKey), number(lostKey)}
}

// A Source is a line of code, and the function that it is written in.
type Source struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// A Line is the time at one line, on all threads together.
type Line struct {
	Source
	Seconds float64 `json:"seconds"`
}

// HasLines reports whether any sample fell in code with line information.
func HasLines(t *trial.Trial) bool { return t.Attachments[linesFile] != nil }

// Lines returns a trial's lines, the hottest first.
func Lines(t *trial.Trial) (lines []Line, err error) {
	if content, ok := t.Attachments[linesFile]; ok {
		if err := json.Unmarshal(content, &lines); err != nil {
			return nil, fmt.Errorf("the profile's %s is damaged: %w", linesFile, err)
		}
	}
	return lines, nil
}

// A Summary gathers what all the processes of a run tell together.
type Summary struct {
	Counts
	seconds map[Source]float64
}

// AddLine adds time to a line.
func (s *Summary) AddLine(source Source, seconds float64) {
	if s.seconds == nil {
		s.seconds = map[Source]float64{}
	}
	s.seconds[source] += seconds
}

// Store puts the summary into the trial, with a warning if enough went wrong to matter.
func (s *Summary) Store(t *trial.Trial) {
	if s.Counts == (Counts{}) {
		return
	}
	t.Metadata[takenKey], t.Metadata[cutKey], t.Metadata[lostKey] = strconv.Itoa(s.Taken), strconv.Itoa(s.Cut), strconv.Itoa(s.Lost)
	all := s.Taken + s.Lost
	matters := func(count int) bool { return count >= max(10, all/20) }
	if matters(s.Lost) {
		t.Warn("%d of %d samples were lost, and their time stays with the open timer", s.Lost, all)
	}
	if matters(s.Cut) {
		t.Warn("%d of %d sampled stacks are cut short, by code without unwind tables or by deep recursion, so their outer callers have too little time", s.Cut, all)
	}
	s.storeLines(t)
}

func (s *Summary) storeLines(t *trial.Trial) {
	if len(s.seconds) == 0 {
		return
	}
	var lines []Line
	for source, seconds := range s.seconds {
		lines = append(lines, Line{source, seconds})
	}
	slices.SortFunc(lines, func(a, b Line) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Function, b.Function))
	})
	if t.Attachments == nil {
		t.Attachments = map[string][]byte{}
	}
	t.Attachments[linesFile], _ = json.Marshal(lines) // the times are finite
}
