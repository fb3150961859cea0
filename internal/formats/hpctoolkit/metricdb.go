package hpctoolkit

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// A metric-db file is one thread's values: a header, then a row of float64 for each node, big-endian.
const metricDBHeaderSize = 32

// threadInName matches from the right, since the program's name may hold dashes.
var threadInName = lazyregexp.New(`-(\d+)-(\d+)-([0-9a-f]+)-\d+-\d+\.metric-db$`)

func (e *experiment) readMetricDBs(files []*formats.File) error {
	e.use(func(metric *declared) bool { return metric.inDB })
	taken := map[trial.ThreadID]int{}
	return formats.ReadEach(e.trial, files, e.parseMetricDB, func(index int, values []value) error {
		id, host := trial.ThreadID{Node: index}, ""
		if match := threadInName.FindStringSubmatch(files[index].Name()); match != nil {
			id.Node, _ = strconv.Atoi(match[1])   // digits
			id.Thread, _ = strconv.Atoi(match[2]) // digits
			host = match[3]
		} else {
			e.trial.Warn("%s: the name no longer says which thread this is; it is shown as %s", files[index].Path, id)
		}
		th := addThread(e.trial, id, taken)
		th.Host = host
		for _, v := range values {
			v.metric.column.add(th, e.nodes[v.node].path, v.value)
		}
		return nil
	})
}

func (e *experiment) parseMetricDB(file *formats.File) (values []value, err error) {
	content, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	if len(content) < metricDBHeaderSize || magics[string(content[:magicSize])] != metricDB {
		return nil, file.Errorf("offset 0: not the header of a metric-db file")
	}
	rows, width := uint64(binary.BigEndian.Uint32(content[24:])), uint64(binary.BigEndian.Uint32(content[28:]))
	cells := content[metricDBHeaderSize:]
	if rows*width > uint64(len(cells)/8) {
		return nil, file.Errorf("offset %d: the file is cut short of its %d rows of %d values", len(content), rows, width)
	}
	for column, metric := range e.dbMetrics {
		for index, n := range e.nodes {
			if uint64(column) >= width || n.id < 1 || uint64(n.id) > rows {
				return nil, file.Errorf("it has no column %d for node %d, so it is of another database", column, n.id)
			}
			number := math.Float64frombits(binary.BigEndian.Uint64(cells[8*(uint64(n.id-1)*width+uint64(column)):]))
			if math.IsNaN(number) || math.IsInf(number, 0) {
				return nil, file.Errorf("a value of node %d is not a number", n.id)
			}
			if number != 0 && e.counts(index, metric.kind) {
				values = append(values, value{index, metric, number})
			}
		}
	}
	return values, nil
}
