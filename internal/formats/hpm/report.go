package hpm

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// A report is what one file holds.
type report struct {
	file     *formats.File
	metadata map[string]string
	sections []*section
	damage   error

	inResources bool // within the statistics of the whole process
}

// A section is one labelled part of a program, or all of it.
type section struct {
	region   trial.Region
	process  int
	values   map[string]float64 // by the keys below, and by counter
	counters []trial.Metric
	derived  map[string]string // rates and ratios, which cannot be summed
}

const (
	countKey     = "Count"
	wallKey      = "Wall Clock Time"
	exclusiveKey = "Exclusive duration"
	programKey   = "Execution time (wall clock time)"

	unknownProcess = -1
)

var (
	// A label may hold anything, so it runs to the last "process:".
	sectionLine = lazyregexp.New(`^Instrumented section: +\d+ - Label: (?:(.*) - process: *(\d{1,9}).*|(.*))$`)
	sourceLine  = lazyregexp.New(`^file: (.*), lines: *(\d+) *<--> *(\d+)`)
	counterKey  = lazyregexp.New(`^([A-Z][A-Z0-9]*_\w+)(?: +\((.*)\)?)?$`)

	errCut = errors.New("the file is cut short")
)

func parse(file *formats.File) (*report, error) {
	r := &report{file: file, metadata: map[string]string{}}
	r.damage = file.ReadReport(func(lines *formats.Lines) error {
		for lines.Next() {
			if err := r.line(strings.TrimSpace(lines.Text()), lines.Cut()); err != nil {
				return lines.Errorf("%w", err)
			}
		}
		// Every section has the same counters, and nothing marks the end of the last.
		if last := r.last(); last != nil && len(last.counters) < max(1, len(r.sections[0].counters)) {
			return lines.Errorf("%w: %.40q lacks counters", errCut, last.region.Name)
		}
		return nil
	})
	if len(r.sections) == 0 || len(r.sections[0].values) == 0 {
		return nil, cmp.Or(r.damage, file.Errorf("there is neither an instrumented section nor an execution time"))
	}
	return r, nil
}

func (r *report) last() *section {
	if len(r.sections) == 0 {
		return nil
	}
	return r.sections[len(r.sections)-1]
}

func (r *report) startSection(region trial.Region, process int) *section {
	r.sections = append(r.sections, &section{region: region, process: process, values: map[string]float64{}, derived: map[string]string{}})
	return r.last()
}

func (r *report) line(text string, cut bool) error {
	if match := sectionLine.FindStringSubmatch(text); match != nil && !cut {
		process, err := strconv.Atoi(match[2])
		if err != nil {
			process = unknownProcess
		}
		r.startSection(trial.Region{Name: strings.TrimSpace(match[1] + match[3])}, process)
		return nil
	}
	if match := sourceLine.FindStringSubmatch(text); match != nil && r.last() != nil {
		region := &r.last().region
		region.File = match[1]
		region.Line, _ = strconv.Atoi(match[2])
		region.EndLine, _ = strconv.Atoi(match[3])
		return nil
	}
	if strings.HasPrefix(text, "####") {
		r.inResources = strings.Contains(text, "Resource Usage Statistics")
	}
	colon := strings.LastIndexByte(text, ':')
	if cut && strings.HasPrefix(text, "Instrumented") {
		return errCut
	}
	if colon < 0 {
		return nil
	}
	return r.pair(strings.TrimSpace(text[:colon]), strings.TrimSpace(text[colon+1:]), cut)
}

func (r *report) pair(key, value string, cut bool) error {
	s := r.last()
	if key == programKey {
		if key = wallKey; s == nil || s.region.Program {
			s = r.startSection(trial.Region{Name: "Entire Program", Program: true}, unknownProcess)
			s.values[countKey] = 1
		}
	}
	counter := counterKey.FindStringSubmatch(key)
	switch {
	case r.inResources, key == "Counting mode", strings.HasPrefix(key, "Total execution time"):
		r.metadata[key] = value
	case s == nil: // the program's own output
	case key == countKey, key == wallKey, key == exclusiveKey:
		return s.setValue(key, value, cut)
	case counter != nil && (strings.HasPrefix(key, "PM_") || counter[2] != ""):
		return s.addCounter(counter[1], strings.TrimSuffix(counter[2], ")"), value, cut)
	case strings.IndexAny(value, "0123456789") == 0:
		s.derived[key] = value
	}
	return nil
}

func (s *section) setValue(key, value string, cut bool) error {
	field, _, hasUnit := strings.Cut(value, " ")
	if cut && !hasUnit {
		return fmt.Errorf("%w, or lacks its last newline", errCut)
	}
	parse := formats.ParseFloat
	if strings.HasSuffix(value, "seconds") { // a comma in a count would be between thousands
		parse = formats.ParsePrinted
	}
	number, err := parse(field)
	if err == nil {
		s.values[key] = number
	}
	return err
}

// addCounter keeps the first of a counter that recurs in each multiplexed set.
func (s *section) addCounter(name, description, value string, cut bool) error {
	if _, repeated := s.values[name]; repeated {
		return nil
	}
	if err := s.setValue(name, value, cut); err != nil {
		return err
	}
	s.counters = append(s.counters, trial.Metric{Name: name, Unit: trial.Count, Description: description})
	return nil
}
