//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/bench/internal/workload"
	"github.com/stint/stint/internal/db/tables"
	"github.com/stint/stint/internal/testenv/sparktest"
)

const sums = "SELECT region, sum(exclusive), max(exclusive) FROM thread_regions GROUP BY region"

// measureSpark times both engines on one large trial and on many. The many are links to
// the one's files, so every row is decoded but none comes from the disk.
func measureSpark(stint, dir string, rows int) {
	measure.Check(sparktest.Find())
	folder, archive := filepath.Join(dir, "run"), filepath.Join(dir, "archive")
	workload.Run{Ranks: *ranks}.Write(folder)
	each := *ranks * 500
	exporting, loading := measure.Pair(1, measure.Command(stint, "export", "--to", "parquet", "-o", archive, folder).Run, measure.Command(stint, "info", folder).Run)
	measure.Ratio(fmt.Sprintf("export %d rows to Parquet, over loading", each), exporting, loading, 1)
	files := measure.Must(filepath.Glob(filepath.Join(archive, "*", "*", "*.parquet")))
	var size int64
	for _, file := range files {
		size += measure.Must(os.Stat(file)).Size()
	}
	measure.Row("Parquet, bytes for each thread and region", fmt.Sprintf("%.1f", float64(size)/float64(each)), "")

	cluster := measure.Must(sparktest.Start(dir))
	defer cluster.Stop()
	compare := func(trials int, what, statement string) {
		onSpark, embedded := measure.Pair(1, measure.Command(stint, "query", "--spark", cluster.Master, archive, statement).Run, measure.Command(stint, "query", statement, archive).Run)
		measure.Ratio(fmt.Sprintf("%s, %d million rows: %d workers, over embedded", what, trials*each/1e6, sparktest.Workers), onSpark, embedded, 1)
	}
	compare(1, "sums", sums)
	trials := (rows + each - 1) / each
	for number := 1; number < trials; number++ {
		for _, file := range files {
			link := filepath.Join(filepath.Dir(filepath.Dir(file)), fmt.Sprint(tables.Key, "=", number), filepath.Base(file))
			measure.Check(os.Mkdir(filepath.Dir(link), 0o777))
			measure.Check(os.Link(file, link))
		}
	}
	compare(trials, "sums", sums)
	compare(trials, "top_regions", "top_regions")
}
