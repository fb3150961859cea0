package paraver

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// companion returns the given file, or else the one beside the trace that has its stem and this extension.
func companion(trace *formats.File, given []*formats.File, extension string) *formats.File {
	if len(given) == 1 {
		return given[0]
	}
	stem := filepath.Join(filepath.Dir(trace.Path), strings.TrimSuffix(trace.Name(), filepath.Ext(trace.Name())))
	for _, path := range []string{stem + extension, stem + extension + ".gz", stem + strings.ToUpper(extension)} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return formats.NewFile(path)
		}
	}
	return nil
}

// A dictionary is what a .pcf file calls the numbers of a trace. The zero value knows none.
type dictionary struct {
	states map[uint64]string
	types  map[uint64]eventType
}

type eventType struct {
	label  string
	values map[uint64]string
}

func readDictionary(t *trial.Trial, file *formats.File) (dictionary, error) {
	d := dictionary{map[uint64]string{}, map[uint64]eventType{}}
	return d, file.ReadLines(func(lines *formats.Lines) error {
		var block string
		var values map[uint64]string // shared by the types of a block
		for lines.Next() {
			line := strings.TrimSpace(lines.Text())
			number, name, numbered := cutNumber(line)
			switch {
			case line == "" || line[0] == '#' || line[0] == '-':
			case !numbered:
				if block = line; block == "EVENT_TYPE" {
					values = map[uint64]string{}
				}
			case block == "STATES":
				d.states[number] = name
			case block == "VALUES" && values != nil:
				values[number] = name
			case block == "EVENT_TYPE": // the first number is a colour
				if number, label, numbered := cutNumber(name); numbered {
					d.types[number] = eventType{label, values}
				}
			}
		}
		if lines.Cut() {
			t.Warn("%v", lines.Errorf("the last line has no newline, so names may be missing"))
		}
		return nil
	})
}

func cutNumber(line string) (number uint64, rest string, ok bool) {
	field := line
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		field, rest = line[:end], strings.TrimSpace(line[end:])
	}
	number, err := strconv.ParseUint(field, 10, 64)
	return number, rest, err == nil
}

func (d dictionary) state(number uint64) string {
	return cmp.Or(d.states[number], strconv.FormatUint(number, 10))
}

func (d dictionary) value(e event) string {
	t := d.types[e.kind]
	return cmp.Or(t.values[e.value], fmt.Sprintf("%s %d", cmp.Or(t.label, strconv.FormatUint(e.kind, 10)), e.value))
}

// counter splits "PAPI_TOT_INS [Instr completed]" or "(PAPI_TOT_INS) Instr completed".
func (d dictionary) counter(kind uint64) (name, description string) {
	name, description, _ = strings.Cut(d.types[kind].label, " ")
	return cmp.Or(strings.Trim(name, "()"), strconv.FormatUint(kind, 10)), strings.Trim(description, " []")
}

// readLayout returns the labels of a .row file by level, such as NODE or THREAD.
func readLayout(file *formats.File) (map[string][]string, error) {
	labels := map[string][]string{}
	return labels, file.ReadLines(func(lines *formats.Lines) error {
		level := ""
		for lines.Next() {
			if words := strings.Fields(lines.Text()); len(words) == 4 && words[0] == "LEVEL" {
				level = words[1]
			} else if len(words) > 0 {
				labels[level] = append(labels[level], strings.Join(words, " "))
			}
		}
		return nil
	})
}
