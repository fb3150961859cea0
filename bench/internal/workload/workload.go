// Package workload writes the large runs that benchmarks read.
package workload

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/stint/stint/bench/internal/measure"
)

const rows = 500

// A Run is TAU's files, with 500 rows a rank. A flat one has whole microseconds,
// as TAU's default clock gives. A tree is the harder case: half of its rows are
// call paths, times have 16 digits, and each rank lacks some timers.
type Run struct {
	Ranks int
	Tree  bool
}

// Write returns the names of the files, and their size in all.
func (w Run) Write(dir string) (files []string, size int) {
	measure.Check(os.MkdirAll(dir, 0o777))
	random := rand.New(rand.NewPCG(1, 2))
	var text bytes.Buffer
	for rank := range w.Ranks {
		text.Reset()
		fmt.Fprintf(&text, "%d templated_functions_MULTI_TIME\n", rows)
		writeHeader(&text, rank)
		if w.Tree {
			writeTree(&text, random)
		} else {
			writeFlat(&text, random)
		}
		text.WriteString("0 aggregates\n4 userevents\n# eventname numevents max min mean sumsqr\n")
		for _, what := range []string{"broadcast", "reduce", "all-reduce", "gather"} {
			fmt.Fprintf(&text, "\"Message size for %s\" 20 4096 8 2052 167772800\n", what)
		}
		files, size = append(files, fmt.Sprintf("profile.%d.0.0", rank)), size+text.Len()
		measure.Check(os.WriteFile(filepath.Join(dir, files[rank]), text.Bytes(), 0o666))
	}
	return files, size
}

// writeHeader writes about 6 kB of metadata, of which a tenth differs by rank or host.
func writeHeader(text *bytes.Buffer, rank int) {
	text.WriteString("# Name Calls Subrs Excl Incl ProfileCalls # <metadata>")
	attribute := func(key string, value any) {
		fmt.Fprintf(text, "<attribute><name>%s</name><value>%v</value></attribute>", key, value)
	}
	attribute("Metric Name", "TIME")
	for _, key := range []string{"Hostname", "Node Name", "MPI Processor Name"} {
		attribute(key, fmt.Sprintf("node%04d", rank/64))
	}
	for _, key := range []string{"pid", "tid", "CPUs Allowed List", "Starting Timestamp", "Ending Timestamp"} {
		attribute(key, 1798218471421700+rank)
	}
	for setting := range 70 {
		attribute(fmt.Sprintf("TAU_SETTING_NUMBER_%d", setting), "off")
	}
	text.WriteString("</metadata>\n")
}

func writeFlat(text *bytes.Buffer, random *rand.Rand) {
	fmt.Fprintf(text, "\".TAU application\" 1 %d 1000 2500000000 0 GROUP=\"TAU_DEFAULT\" \n", rows-1)
	for i := 1; i < rows; i++ {
		exclusive := random.IntN(5e6)
		fmt.Fprintf(text, "\"void kernel_%d(long *) [{solver%d.c} {%d,1}-{%d,1}]\" %d %d %d %d 0 GROUP=\"TAU_USER\" \n",
			i, i/50, 10*i, 10*i+9, 1+random.IntN(1e5), random.IntN(1e3), exclusive, exclusive+random.IntN(5e6))
	}
}

func writeTree(text *bytes.Buffer, random *rand.Rand) {
	fmt.Fprintf(text, "\".TAU application\" 1 %d 1000 2500000000 0 GROUP=\"TAU_DEFAULT\" \n", rows/2)
	text.WriteString("\"idle\" 1 0 5 5 0 GROUP=\"TAU_USER\" \n")
	for i, written := 0, 2; written < rows; i++ {
		if random.IntN(20) == 0 {
			continue
		}
		value, calls := 5e6*random.Float64(), 1+random.IntN(1e5)
		fmt.Fprintf(text, "\"void kernel_%d(double *, int)\" %d 0 %.16G %.16G 0 GROUP=\"TAU_USER\" \n", i, calls, value, value)
		fmt.Fprintf(text, "\".TAU application => void kernel_%d(double *, int)\" %d 0 %.16G %.16G 0 GROUP=\"TAU_CALLPATH|TAU_USER\" \n", i, calls, value, value)
		written += 2
	}
}
