package dynaprof

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// A report is what one file holds.
type report struct {
	file    *formats.File
	metrics []trial.Metric
	blocks  [][]function // beside metrics; a cut file has fewer
	damage  error
}

type function struct {
	name                                     string
	exclusive, inclusive, calls, subroutines float64
	children                                 []function // with inclusive and calls alone
}

func parse(file *formats.File) (*report, error) {
	r := &report{file: file}
	r.damage = file.ReadReport(func(lines *formats.Lines) error {
		if err := r.readHeader(lines); err != nil {
			return err
		}
		return r.readBlocks(lines)
	})
	if len(r.blocks) == 0 || len(r.blocks[0]) == 0 {
		return nil, cmp.Or(r.damage, file.Errorf("the file has no functions"))
	}
	return r, nil
}

func nextText(lines *formats.Lines) (string, bool) {
	for lines.Next() {
		if text := strings.TrimSpace(lines.Text()); text != "" {
			return text, true
		}
	}
	return "", false
}

// readHeader reads papiprobe's two lines of free text, the number of counters and
// their names. The wall-clock probe writes none of it.
func (r *report) readHeader(lines *formats.Lines) error {
	var comments []string
	for text, ok := nextText(lines); ok; text, ok = nextText(lines) {
		if strings.HasPrefix(text, "TOTAL,") || strings.HasPrefix(text, "TOTAL\t") {
			lines.Unread()
			break
		}
		if comment, ok := strings.CutPrefix(text, "#"); ok {
			comments = append(comments, strings.TrimSpace(comment))
		}
	}
	for i := 2; i < len(comments); i++ {
		word, _, _ := strings.Cut(comments[i], " ")
		if count, err := strconv.Atoi(word); err == nil && count > 0 {
			if count > len(comments)-i-1 {
				return lines.Errorf("the header names fewer counters than its %d", count)
			}
			for _, text := range comments[i+1:][:count] {
				end := strings.IndexAny(text+" ", ": \t")
				r.metrics = append(r.metrics, trial.Metric{Name: text[:end], Unit: trial.Count, Description: strings.Trim(text[end:], ": \t")})
			}
			return nil
		}
	}
	r.metrics = []trial.Metric{{Name: "TIME", Unit: trial.Seconds}}
	return nil
}

func (r *report) readBlocks(lines *formats.Lines) error {
	for text, ok := nextText(lines); ok; text, ok = nextText(lines) {
		if text[0] == '#' {
			continue
		}
		f, err := readFunction(lines, text)
		switch last := len(r.blocks) - 1; {
		case err != nil:
			return err
		case f.name != "TOTAL" && last >= 0:
			r.blocks[last] = append(r.blocks[last], f)
		case len(r.blocks) == len(r.metrics):
			return lines.Errorf("the file has more blocks than its %d metrics", len(r.metrics))
		default:
			r.blocks = append(r.blocks, nil)
		}
	}
	if n := len(r.blocks); n < len(r.metrics) || len(r.blocks[n-1]) < len(r.blocks[0]) {
		return lines.Errorf("the file is cut short")
	}
	return nil
}

// readFunction reads a line of name, children, exclusive, calls, least, most,
// inclusive, subroutines, least and most; then the lines of the children.
func readFunction(lines *formats.Lines, text string) (function, error) {
	var n [9]float64
	name, err := splitNumbers(text, n[:])
	if err != nil {
		return function{}, lines.Errorf("%w", err)
	}
	f := function{name: name, exclusive: n[1], calls: n[2], inclusive: n[5], subroutines: n[6]}
	if name == "TOTAL" {
		return f, nil
	}
	for left := n[0]; left > 0; left-- {
		text, ok := nextText(lines)
		if !ok {
			return f, lines.Errorf("the file is cut short among the children of %.40q", f.name)
		}
		var n [4]float64 // inclusive, calls, least and most
		name, err := splitNumbers(text, n[:])
		if err != nil {
			return f, lines.Errorf("%w", err)
		}
		if n[1] > 0 { // else a placeholder
			f.children = append(f.children, function{name: name, inclusive: n[0], calls: n[1]})
		}
	}
	return f, nil
}

// splitNumbers fills numbers from the right, since a C++ name may hold commas.
func splitNumbers(text string, numbers []float64) (name string, err error) {
	for i := len(numbers) - 1; i >= 0; i-- {
		separator := strings.LastIndexAny(text, ",\t")
		if separator < 0 {
			return "", fmt.Errorf("the line does not have a name and %d numbers", len(numbers))
		}
		if numbers[i], err = formats.ParseFloat(strings.TrimSpace(text[separator+1:])); err != nil {
			return "", err
		}
		text = text[:separator]
	}
	return strings.TrimSpace(text), nil
}
