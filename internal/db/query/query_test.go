package query

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/db/tables"
	"github.com/stint/stint/internal/formats/formattest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rings are two trials of two ranks, which spend 6 s and 8 s in solve.
func rings() map[int64]tables.Source {
	t := must(format.Open(filepath.Join("..", "..", "..", "examples", "profiles", "ring")))
	e := must(tables.Describe(t, time.Time{}))
	return map[int64]tables.Source{1: tables.Of(t, e), 7: tables.Of(t, e)}
}

func answer(t *testing.T, statement string, sources map[int64]tables.Source) (lines []string, err error) {
	err = Run(t.Context(), statement, sources, func(_ []string, rows tables.Rows) error {
		for row, err := range rows {
			if err != nil {
				return err
			}
			lines = append(lines, fmt.Sprint(row))
		}
		return nil
	})
	return lines, err
}

func TestKnownValues(t *testing.T) {
	for statement, want := range map[string]string{
		"SELECT exclusive, exclusive_mean, exclusive_min, exclusive_max, round(exclusive_stddev, 3), calls FROM regions WHERE region = 'solve' AND trial = 1": "[14 7 6 8 1.414 20]",
		"SELECT thread, exclusive FROM thread_paths WHERE path = '.TAU application => solve' AND trial = 7":                                                   "[0.0.0 6] [1.0.0 8]",
		"SELECT * FROM top_regions LIMIT 1":                                                   "[solve 2 28 0.7 40]",
		"SELECT mean, max, lost, balance FROM imbalance WHERE region = 'solve' AND trial = 1": "[7 8 1 0.875]",
		"SELECT trial, exclusive FROM history WHERE region = 'solve'":                         "[1 7] [7 7]",
		"SELECT application, ranks, seconds FROM trials WHERE trial = 7; -- the second":       "[ring 2 10]",
	} {
		if got, err := answer(t, statement, rings()); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, %v, want %s", statement, got, err, want)
		}
	}
}

// Of this run's 32 threads, only the first of each rank calls MPI.
func TestImbalanceLeavesOutHelperThreads(t *testing.T) {
	run := must(format.Open(formattest.Corpus(t, "cube", "btmz-scout-trace", "data", "scout.cubex")))
	sources := map[int64]tables.Source{1: tables.Of(run, must(tables.Describe(run, time.Time{})))}
	got, err := answer(t, "SELECT threads, round(1 / balance, 2) FROM imbalance WHERE region = 'MPI_Waitall'", sources)
	if err != nil || !slices.Equal(got, []string{"[8 1.46]"}) {
		t.Errorf("got %v, %v, want an imbalance of 1.46 among 8 threads", got, err)
	}
}

// A kernel runs on the GPU's stream, and its launch of the same name on the host. They share no work.
func TestImbalanceDoesNotCountANamesakesThreads(t *testing.T) {
	run := must(format.Open(formattest.Corpus(t, "cube", "lulesh-cuda-parameters", "data", "profile.cubex")))
	sources := map[int64]tables.Source{1: tables.Of(run, must(tables.Describe(run, time.Time{})))}
	got, err := answer(t, "SELECT count(max), count(balance) FROM imbalance WHERE region LIKE 'AddNodeForcesFromElems_kernel%'", sources)
	if err != nil || !slices.Equal(got, []string{"[2 0]"}) {
		t.Errorf("got %v, %v, want two rows without a balance", got, err)
	}
}

// Whatever the virtual tables skip or cache, real tables with the same rows must give the same answer.
func TestVirtualTablesAnswerAsRealOnes(t *testing.T) {
	sources, plain := rings(), must(sql.Open("sqlite", ":memory:"))
	defer plain.Close()
	for _, table := range tables.All {
		declared := tables.Key + " BIGINT"
		for _, c := range table.Columns {
			declared += ", " + c.Name + " " + string(c.Type)
		}
		must(plain.Exec("CREATE TABLE " + table.Name + " (" + declared + ")"))
		for number, source := range sources {
			for row := range source.Rows(table, nil) {
				must(plain.Exec("INSERT INTO "+table.Name+" VALUES (?"+strings.Repeat(", ?", len(row))+")", append([]any{number}, row...)...))
			}
		}
	}
	statements := []string{
		"SELECT * FROM thread_regions a JOIN thread_regions b USING (thread, region, metric) WHERE a.trial = 1 AND b.trial = 7",
		"SELECT * FROM regions a FULL JOIN regions b ON a.region = b.region AND a.trial < b.trial",
		"SELECT * FROM threads RIGHT JOIN thread_events USING (trial, rank) LEFT JOIN metadata USING (trial)",
		"SELECT * FROM thread_regions a WHERE exclusive > (SELECT exclusive_mean FROM regions b WHERE b.trial = a.trial AND b.region = a.region)",
	}
	for _, where := range []string{
		"trial = '7'", "trial = 7.0", "trial = 2", "trial = NULL", "trial IN (1, 2, 7)", "rank = 1", "rank = '0' AND rank = 0.0", "thread = '1'",
		"thread = '1.0.0' AND metric = 'TIME'", "region = 'SOLVE' COLLATE NOCASE", "region = 5", "exclusive = 6",
		"(trial = 1 AND region = 'solve' AND rank = 0) OR (trial = 1 AND thread = '0.0.0' AND metric = 'TIME')",
	} {
		statements = append(statements, "SELECT * FROM thread_regions WHERE "+where)
	}
	for _, statement := range statements {
		result := must(plain.Query(statement))
		var want []string
		for row, err := range new(engine).rowsOf(result, len(must(result.Columns()))) {
			want = append(want, fmt.Sprint(must(row, err)))
		}
		got, err := answer(t, statement, sources)
		if slices.Sort(got); err != nil || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: %v\n got %v\nwant %v", statement, err, got, want)
		}
	}
}

func TestNothingIsWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.db")
	for _, statement := range []string{
		"DELETE FROM trials", "DROP TABLE trials", "CREATE TABLE t (a)", "SELECT 1; UPDATE regions SET calls = 0", "DELETE FROM history",
		"ATTACH '" + path + "' AS other", "VACUUM INTO '" + path + "'", "-- nothing", "SELECT 1; SELECT 2", "PRAGMA query_only = off; CREATE TABLE t (a); SELECT 1",
	} {
		if _, err := answer(t, statement, rings()); !errors.Is(err, ErrNotAQuery) {
			t.Errorf("%s: %v", statement, err)
		}
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("a file was made")
	}
}

func TestASemicolonInATextEndsNothing(t *testing.T) {
	const statement = "SELECT 'it''s; so' AS \"a;b\" /* c; d */ -- e; f\n; -- g"
	if got, err := answer(t, statement, nil); err != nil || !slices.Equal(got, []string{"[it's; so]"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestThePageListsEveryColumn(t *testing.T) {
	page := string(must(os.ReadFile(filepath.Join("..", "..", "..", "docs", "query.md"))))
	names := Names()
	for _, table := range tables.All {
		names = append(names, strings.Split(table.Names(), ", ")...)
	}
	for _, name := range names {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/query.md lacks %s", name)
		}
	}
}
