package darshan

import (
	"fmt"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

const maxCounters = 4096

var timeMetric = trial.Metric{Name: wellknown.TimeMetric, Unit: trial.Seconds, Main: true, Description: "in the reads, writes and other calls of POSIX and STDIO"}

// fileModules count calls on files. The others describe the machine, the striping or the course of time.
var fileModules = map[string]bool{
	"POSIX": true, "STDIO": true, "MPI-IO": true, "HDF5": true, "H5F": true, "H5D": true,
	"PNETCDF": true, "PNETCDF_FILE": true, "PNETCDF_VAR": true, "DFS": true, "DAOS": true,
}

var (
	// notSums are extremes, moments, settings, sizes and ids, and the most common accesses, which differ from record to record.
	notSums = lazyregexp.New(`_MAX_|TIMESTAMP|_RANK|_ALIGNMENT|_MODE$|_(STRIDE|ACCESS)\d|_RENAMED_FROM|_DEVICE$|_SIZE_AT_OPEN|` +
		`_USE_|_NDIMS|_NPOINTS|_(DATATYPE|CHUNK|CELL)_SIZE|_IS_RECORD|_OTYPE`)
	// timeParts leave out MPI-IO and the libraries above it, which do their work through these.
	timeParts = lazyregexp.New(`^(POSIX_F|STDIO_F|CP_F_POSIX)_(READ|WRITE|META)_TIME$`)
)

// A counter has no metric if its values cannot be added.
type counter struct {
	metric *trial.Metric
	isTime bool // it is a part of the main time
}

func (p *parser) counter(text []byte) (*counter, error) {
	if c := p.counters[string(text)]; c != nil {
		return c, nil
	}
	if len(p.counters) == maxCounters {
		return nil, fmt.Errorf("the counters are %w of %d", formats.ErrOverLimit, maxCounters)
	}
	name := string(text)
	c := &counter{isTime: timeParts.MatchString(name)}
	if p.counters[name] = c; notSums.MatchString(name) || !strings.Contains(name, "_") {
		return c, nil
	}
	metric := trial.Metric{Name: name, Unit: trial.Count, Hidden: true} // until it has a value above 0
	switch {
	case strings.HasSuffix(name, "_TIME"):
		metric.Unit = trial.Seconds
	case strings.Contains(name, "_BYTES_"):
		metric.Unit = trial.Bytes
	}
	if c.isTime {
		metric.Parent = p.time
	}
	c.metric = p.trial.AddMetric(metric)
	return c, nil
}
