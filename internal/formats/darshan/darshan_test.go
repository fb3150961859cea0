package darshan_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/darshan"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

var version3 = strings.ReplaceAll(`# darshan log version: 3.41
# exe: ./bin/sim -n 3
# start_time: 1602864698
# nprocs: 4
# run time: 10.5000
# <record_id>|<file_name>|<nprocs>|<slowest>|<avg>
7|/out/all data|4|0.5|0.25
#<module>|<rank>|<record id>|<counter>|<value>|<file name>|<mount pt>|<fs type>
POSIX|-1|7|POSIX_BYTES_WRITTEN|4000|/out/all data|/out|lustre
POSIX|-1|7|POSIX_MMAPS|-1|/out/all data|/out|lustre
POSIX|-1|7|POSIX_SEEKS|0|/out/all data|/out|lustre
POSIX|-1|7|POSIX_FILE_ALIGNMENT|4096|/out/all data|/out|lustre
POSIX|-1|7|POSIX_F_WRITE_TIME|6.000000|/out/all data|/out|lustre
POSIX|-1|7|POSIX_F_MAX_WRITE_TIME|1.000000|/out/all data|/out|lustre
POSIX|-1|7|POSIX_F_META_TIME|2.000000|/out/all data|/out|lustre
total_POSIX_BYTES_WRITTEN: 4000
MPI-IO|-1|7|MPIIO_F_WRITE_TIME|7.000000|/out/all data|/out|lustre
LUSTRE|-1|7|LUSTRE_OST_ID_0|12|/out/all data|/out|lustre
STDIO|2|8|STDIO_F_READ_TIME|0.250000|/in|/|ext4
HEATMAP|0|9|HEATMAP_READ_BIN_0|5|heatmap:POSIX|UNKNOWN|UNKNOWN
`, "|", "\t")

var version1 = strings.ReplaceAll(`# darshan log version: 1.18
# nprocs: 2
#<rank>|<file>|<counter>|<value>|<name suffix>
0|1|CP_F_POSIX_READ_TIME|0.500000|...ut/data
1|2|CP_BYTES_READ|19584132424|...ut/data
`, "|", "\t")

func read(t *testing.T, content string) *trial.Trial {
	t.Helper()
	return formattest.Read(t, darshan.Reader, formattest.Text("log", content))
}

func TestValues(t *testing.T) {
	tr := read(t, version3)
	formattest.CheckTable(t, tr, `
		flat |   | /out/all data |                     | exclusive | 8
		flat | 3 | /out/all data |                     | inclusive | 2
		flat |   | /out/all data | POSIX_BYTES_WRITTEN | exclusive | 4000
		flat |   | /out/all data | MPIIO_F_WRITE_TIME  | exclusive | 7
		flat |   | /out/all data | POSIX_MMAPS         | exclusive | absent
		flat |   | /out/all data | POSIX_SEEKS         | exclusive | 0
		flat | 2 | /in           |                     | exclusive | 0.25
		flat | 1 | /in           |                     | exclusive | absent`)
	var shown []string
	for _, m := range tr.Metrics() {
		if !m.Hidden {
			shown = append(shown, m.Name+" "+string(m.Unit))
		}
	}
	const want = "TIME s, POSIX_BYTES_WRITTEN bytes, POSIX_F_WRITE_TIME s, POSIX_F_META_TIME s, MPIIO_F_WRITE_TIME s, STDIO_F_READ_TIME s"
	if got := strings.Join(shown, ", "); got != want || tr.Len(trial.Flat) != 2 || tr.Region(0).Class.Activity != trial.InputOutput || tr.Metadata["Program"] != "sim" ||
		tr.Metadata["Starting Timestamp"] != "1602864698000000" {
		t.Errorf("got the metrics %s, %d regions and %q", got, tr.Len(trial.Flat), tr.Metadata)
	}
	formattest.CheckTable(t, read(t, version1), `
		flat | 0 | ...ut/data            |               | exclusive | 0.5
		flat | 1 | ...ut/data [record 2] | CP_BYTES_READ | exclusive | 19584132424`)
}

func TestTooManyRanksAreSummed(t *testing.T) {
	tr := read(t, strings.Replace(version3, "nprocs: 4", "nprocs: 2000000000", 1))
	formattest.CheckTable(t, tr, `
		flat | 0 | /out/all data | | exclusive | 8
		flat | 0 | /in           | | exclusive | 0.25`)
	if tr.Metadata["summed ranks"] != "2000000000" {
		t.Errorf("the metadata are %q", tr.Metadata)
	}
}

func TestDamage(t *testing.T) {
	for content, want := range map[string]string{
		version3: "an even share of 1 such file",
		strings.Replace(version3, "4000", "many", 1):                           `log:9: "many" is not a number`,
		strings.Replace(version3, "6.000000", "-6.0", 1):                       "POSIX_F_WRITE_TIME is negative",
		strings.Replace(version3, "STDIO\t2", "STDIO\tx", 1):                   `log:19: "x" is not a rank`,
		formattest.Before(version3, "0000\t/in"):                               "log:19: the line is cut short",
		version3 + version3:                                                    "a second log",
		formattest.Before(version3, "#<module>"):                               "darshan-parser --base",
		strings.Replace(version1, "1\t2\t", "1 2 ", 1):                         "with tabs between",
		version3 + "# *WARNING*: The POSIX module contains incomplete data!\n": "some files are missing",
	} {
		formattest.CheckComplaint(t, darshan.Reader, want, formattest.Text("log", content))
	}
}

func TestSavedAndCut(t *testing.T) {
	formattest.CheckText(t, darshan.Reader, "log", version1)
	formattest.CheckText(t, darshan.Reader, "log", strings.ReplaceAll(version3, "\t-1\t7", "\t0\t7"))
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, darshan.Reader, "log", version3, version1) }
