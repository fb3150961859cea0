//go:build unix

package spark_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/cli"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/internal/testenv/sparktest"
)

// TestMain is stint itself when an executor runs this binary.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "export" {
		os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

func stint(t *testing.T, wantStatus int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if status := cli.Run(t.Context(), args, nil, &out, &errs); status != wantStatus {
		t.Fatalf("stint %q: exit %d\n%s", args, status, &errs)
	}
	return out.String(), errs.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var ring = must(filepath.Abs(filepath.Join("..", "..", "..", "examples", "profiles", "ring")))

var sampledRun = must(filepath.Abs(filepath.Join("..", "store", "testdata", "version1", "run")))

func TestWithoutSparkItSaysHowToGetIt(t *testing.T) {
	archive := t.TempDir()
	t.Setenv("PATH", "")
	t.Setenv("SPARK_HOME", "")
	stint(t, 0, "export", "--to", "parquet", "-o", archive, ring)
	if _, message := stint(t, 1, "query", "--spark", "local", archive, "trials"); !strings.Contains(message, "conda-forge pyspark") {
		t.Error(message)
	}
}

// everything is one statement, since each application costs seconds to start.
const everything = `
SELECT 'top' AS part, region AS name, seconds AS a, share AS b FROM top_regions
UNION ALL SELECT 'imbalance', name || region, lost, balance FROM imbalance
UNION ALL SELECT 'history', started || name || region, exclusive, trial FROM history
UNION ALL SELECT 'threads', thread, sum(exclusive), sum(calls) FROM thread_regions GROUP BY thread
UNION ALL SELECT 'paths', path, sum(inclusive), count(*) FROM thread_paths GROUP BY path
UNION ALL SELECT 'lines', function || file, sum(seconds), min(line) FROM thread_lines GROUP BY function, file
UNION ALL SELECT 'series', kind, max(total), max(rank) FROM time_series GROUP BY kind
UNION ALL SELECT 'calls', region, sum(exclusive), max(start + depth) FROM thread_calls GROUP BY region
UNION ALL SELECT 'messages', kind, sum(bytes), count(DISTINCT message) FROM thread_messages GROUP BY kind
UNION ALL SELECT 'tags', value, count(*), NULL FROM tags GROUP BY value
ORDER BY part, name;`

func TestConvertAndQueryOnACluster(t *testing.T) {
	testenv.Require(t, sparktest.Find())
	trace := formattest.Corpus(t, "..", "corpus-next", "otf2", "ping-pong", "data")
	cluster := must(sparktest.Start(t.TempDir()))
	defer cluster.Stop()
	onSpark := []string{"--spark", cluster.Master}
	for _, setting := range []string{
		"spark.ui.enabled=false", "spark.sql.shuffle.partitions=1", "spark.sql.codegen.wholeStage=false", "spark.sql.adaptive.enabled=false",
		"spark.driver.extraJavaOptions=" + sparktest.QuickJava, "spark.executor.extraJavaOptions=" + sparktest.QuickJava,
	} {
		onSpark = append(onSpark, "--spark-conf", setting)
	}

	t.Chdir(t.TempDir())
	const archive = "the archive [1]"
	must(0, os.WriteFile("notes.txt", []byte("no profile\n"), 0o666))
	must(0, os.WriteFile("app.folded", []byte("main;größe 30\nmain;\"a,b\" 12\n"), 0o666))
	stint(t, 0, "export", "--to", "cube", "--rank", "1", "-o", "one rank.cubex", ring)
	_, message := stint(t, 1, append([]string{"export", "--to", "parquet", "-o", archive, "--tag", "note=it's a, b", ring, "notes.txt", "app.folded", "one rank.cubex"}, onSpark...)...)
	if !strings.Contains(message, "notes.txt") || !strings.Contains(message, "converted 3 of 4 runs") {
		t.Fatal(message)
	}
	stint(t, 0, "export", "--to", "parquet", "-o", "local", "--tag", "note=it's a, b", ring, "app.folded", "one rank.cubex")

	// A trial that is still being added must not count.
	partial := must(filepath.Glob("local/thread_regions/*"))[0]
	must(0, os.CopyFS(filepath.Join(archive, "thread_regions", "trial=5"), os.DirFS(partial)))

	// The first release wrote no folder for some tables.
	for _, folder := range []string{archive, "local"} {
		stint(t, 0, "export", "--to", "parquet", "-o", folder, sampledRun, trace)
		must(0, os.RemoveAll(filepath.Join(folder, "time_series")))
	}

	got, _ := stint(t, 0, append([]string{"query", "--csv", archive, everything}, onSpark...)...)
	want, _ := stint(t, 0, "query", "--csv", everything, "local")
	if !strings.Contains(want, "top,solve,22,") || !strings.Contains(want, "lines,smooth") || !strings.Contains(want, "messages,send") || rounded(got) != rounded(want) {
		t.Errorf("Spark answers\n%s\nand the embedded engine\n%s", got, want)
	}
}

// rounded allows for the order of summing.
func rounded(text string) string {
	records := must(csv.NewReader(strings.NewReader(text)).ReadAll())
	for _, record := range records {
		for i, cell := range record {
			if number, err := strconv.ParseFloat(cell, 64); err == nil && number != math.Trunc(number) {
				record[i] = strconv.FormatFloat(number, 'g', 12, 64)
			}
		}
	}
	return fmt.Sprintf("%q", records)
}
