package ompp

import (
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// timePairs are the times that come as X/I and X/E. A table has at most one.
var timePairs = []string{"execT", "bodyT", "sectT", "singleT"}

// mpiColumns are what a build with MPI adds. They are inclusive.
var mpiColumns = map[string]trial.Unit{
	"mpiT": trial.Seconds, "inV": trial.Bytes, "outV": trial.Bytes,
	"recvC": trial.Count, "sendC": trial.Count, "collC": trial.Count,
}

func isCounter(column string) bool {
	name, _, paired := strings.Cut(column, "/")
	return paired && !slices.Contains(timePairs, name)
}

// inRowOrder fixes a heading: ompP names the counters before the MPI columns, but
// prints their values after them.
func inRowOrder(columns []string) []string {
	var first, last []string
	for _, column := range columns {
		if isCounter(column) || strings.HasPrefix(column, "OMPP_EVAL") {
			last = append(last, column)
		} else {
			first = append(first, column)
		}
	}
	return append(first, last...)
}

// value returns 0 if the table has no such column.
func (b *block) value(r row, column string) float64 {
	if i := slices.Index(b.columns, column); i >= 0 {
		return r.values[i]
	}
	return 0
}

// times returns a row's time, and the parts of it in other regions and in the closing barrier.
func (b *block) times(r row) (inclusive, inChildren, inBarrier float64) {
	for _, pair := range timePairs {
		inChildren += b.value(r, pair+"/I") - b.value(r, pair+"/E")
	}
	return b.value(r, "execT") + b.value(r, "execT/I"), inChildren, b.value(r, "exitBarT")
}
