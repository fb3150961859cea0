package cube

import (
	"encoding/xml"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// readSeverity reads CUBE 3's values, which are decimal text.
func (r *report) readSeverity(xml.StartElement) error {
	r.hasSeverity = true
	metrics := map[int]*metric{}
	for _, m := range r.metrics {
		metrics[m.id] = m
	}
	return r.each(handlers{"matrix": func(start xml.StartElement) error {
		id, err := r.number(start, "metricId", formats.Attr(start, "metricId"))
		if err != nil {
			return err
		}
		m := metrics[id]
		if m == nil || m.severity != nil {
			return r.xml.Errorf("metric %d is not defined, or has two matrices", id)
		}
		m.severity, err = r.readRows()
		return err
	}})
}

func (r *report) readRows() (*matrix, error) {
	var paths []trial.ID
	var rows [][]float64
	seen := map[trial.ID]bool{}
	err := r.each(handlers{"row": func(start xml.StartElement) error {
		id, err := r.number(start, "cnodeId", formats.Attr(start, "cnodeId"))
		if err != nil {
			return err
		}
		path, known := r.pathIDs[id]
		if !known || seen[path] {
			return r.xml.Errorf("call path %d is not defined, or has two rows", id)
		}
		row, err := r.readRow()
		paths, rows, seen[path] = append(paths, path), append(rows, row), true
		return err
	}})
	return &matrix{paths, func() func(int, []float64) error {
		return func(row int, values []float64) error {
			copy(values, rows[row])
			return nil
		}
	}}, err
}

func (r *report) readRow() ([]float64, error) {
	text, err := r.xml.Text()
	if err != nil {
		return nil, err
	}
	row := make([]float64, 0, len(r.locations))
	for field := range strings.FieldsSeq(text) {
		value, err := r.xml.Float(field)
		if err != nil {
			return nil, err
		}
		row = append(row, value)
	}
	if len(row) != len(r.locations) {
		return nil, r.xml.Errorf("the row has %d values for %d threads", len(row), len(r.locations))
	}
	return row, nil
}
