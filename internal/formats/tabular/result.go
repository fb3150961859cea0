package tabular

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"strconv"
)

// ResultCSV writes the rows of a query, in which nil is an empty cell.
func ResultCSV(w io.Writer, columns []string, rows iter.Seq2[[]any, error]) error {
	out := bufio.NewWriterSize(w, bufferSize)
	var line []byte
	for _, name := range columns {
		line = append(append(line, csvText(name)...), ',')
	}
	out.WriteString(string(line[:len(line)-1]) + "\n")
	for row, err := range rows {
		if err != nil {
			return err
		}
		line = line[:0]
		for _, value := range row {
			switch value := value.(type) {
			case nil:
			case int64:
				line = strconv.AppendInt(line, value, 10)
			case float64:
				line = appendNumber(line, value)
			default:
				line = append(line, csvText(fmt.Sprintf("%s", value))...)
			}
			line = append(line, ',')
		}
		line[len(line)-1] = '\n'
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return out.Flush()
}

// ResultJSON writes the rows of a query as an array of objects, each on a line.
func ResultJSON(w io.Writer, columns []string, rows iter.Seq2[[]any, error]) error {
	out := bufio.NewWriterSize(w, bufferSize)
	keys, seen := make([]string, len(columns)), map[string]int{}
	for i, name := range columns {
		if seen[name]++; seen[name] > 1 { // a reader would keep only one of them
			name += ":" + strconv.Itoa(seen[name])
		}
		keys[i] = jsonText(name) + ":"
	}
	out.WriteByte('[')
	line, opening := []byte(nil), "\n{"
	for row, err := range rows {
		if err != nil {
			return err
		}
		line, opening = append(line[:0], opening...), ",\n{"
		for i, value := range row {
			line = append(line, keys[i]...)
			switch value := value.(type) {
			case nil:
				line = append(line, "null"...)
			case int64:
				line = strconv.AppendInt(line, value, 10)
			case float64:
				line = appendJSONCell(line, cell{value, true})
			default:
				line = append(line, jsonText(fmt.Sprintf("%s", value))...)
			}
			line = append(line, ',')
		}
		line[len(line)-1] = '}'
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	out.WriteString("\n]\n")
	return out.Flush()
}
