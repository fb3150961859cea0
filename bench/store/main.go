//go:build unix

// Store times the stint binary as it adds and opens a large trial, and as it searches a
// small and a large store, on SQLite and PostgreSQL. With -spark it times Spark instead.
package main

import (
	"compress/gzip"
	"context"
	"database/sql"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/bench/internal/workload"
	"github.com/stint/stint/internal/db/store"
	"github.com/stint/stint/internal/db/tables"
	"github.com/stint/stint/internal/testenv/pgtest"
	"github.com/stint/stint/trial"
)

var (
	ranks  = flag.Int("ranks", 4096, "files in the large run")
	trials = flag.Int("trials", 10_000, "trials in the large store")
	rounds = flag.Int("rounds", 3, "times that each command runs")
	rows   = flag.Int("spark", 0, "time queries over an archive of this many `million` rows")
)

// A database makes empty stores, and says how large one is.
type database struct {
	name  string
	fresh func() string
	size  func(location string) int64
}

func main() {
	flag.Parse()
	dir := measure.Must(os.MkdirTemp("", "stint-store"))
	defer os.RemoveAll(dir)
	stint := measure.BuildStint(dir)
	if *rows > 0 {
		measureSpark(stint, dir, *rows*1e6)
		return
	}
	server := measure.Must(pgtest.Start())
	defer server.Stop() //nolint:errcheck // the figures are out
	databases := []database{
		{
			"SQLite", func() string { return filepath.Join(measure.Must(os.MkdirTemp(dir, "")), "stint.db") },
			func(path string) int64 { return measure.Must(os.Stat(path)).Size() },
		},
		{"PostgreSQL", func() string { return measure.Must(server.NewSchema()) }, schemaSize},
	}
	for _, run := range []workload.Run{{Ranks: *ranks}, {Ranks: *ranks, Tree: true}} {
		folder := filepath.Join(dir, fmt.Sprint("run-", run.Tree))
		files, _ := run.Write(folder)
		what, zipped := fmt.Sprintf("%d × 500 %s", run.Ranks, map[bool]string{false: "regions", true: "with paths"}[run.Tree]), gzipped(folder, files)
		for _, d := range databases {
			measureLarge(stint, d, folder, d.name+", "+what, zipped)
		}
	}
	for _, d := range databases {
		measureMany(stint, d)
	}
}

func on(location string, command ...string) time.Duration {
	measure.Check(os.Setenv(store.Variable, location))
	return measure.Command(command...).Run()
}

func measureLarge(stint string, d database, folder, what string, zipped int64) {
	var location string
	// The reader of TAU's files loads every value, even for stint info.
	adding, loading := measure.Pair(*rounds, func() time.Duration {
		location = d.fresh()
		return on(location, stint, "db", "add", folder)
	}, measure.Command(stint, "info", folder).Run)
	measure.Ratio(what+": add, over loading", adding, loading, 1)
	size := d.size(location)
	measure.Row(what+": size, over gzip", fmt.Sprintf("%.2f", float64(size)/float64(zipped)), fmt.Sprintf("%.1f MB / %.1f MB", float64(size)/1e6, float64(zipped)/1e6))
	stored, files := measure.Pair(*rounds, func() time.Duration { return on(location, stint, "report", "db:1") }, measure.Command(stint, "report", folder).Run)
	measure.Ratio(what+": report, over files", stored, files, 1)
}

// gzipped compresses the files as one stream, which is smaller than each by itself.
func gzipped(folder string, files []string) int64 {
	return measure.WriteFile(folder+".gz", func(w io.Writer) {
		zip := gzip.NewWriter(w)
		for _, file := range files {
			measure.Must(zip.Write(measure.Must(os.ReadFile(filepath.Join(folder, file)))))
		}
		measure.Check(zip.Close())
	})
}

func schemaSize(url string) (size int64) {
	db := measure.Must(sql.Open("pgx", url))
	defer db.Close()
	measure.Check(db.QueryRow("SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace").Scan(&size))
	return size
}

// wanted is how many trials the small store has. Each search returns as many from both.
const wanted = 100

func measureMany(stint string, d database) {
	small, large := fill(d.fresh(), wanted), fill(d.fresh(), *trials)
	for _, search := range []string{"list app=wanted", "list branch=wanted", "list last=100", "history common0 app=wanted", "history common0 last=100", "history wanted"} {
		command := append([]string{stint, "db"}, strings.Fields(search)...)
		many, few := measure.Pair(3**rounds, func() time.Duration { return on(large, command...) }, func() time.Duration { return on(small, command...) })
		measure.Ratio(fmt.Sprintf("%s, %s: %d trials, over %d", d.name, search, *trials, wanted), many, few, 1)
	}
}

// fill spreads the wanted trials evenly among the others. All share most of their regions.
func fill(location string, count int) string {
	const commonRegions = 20
	ctx := context.Background()
	s := measure.Must(store.Create(ctx, location))
	defer s.Close()
	for i := range count {
		kind := map[bool]string{true: "wanted", false: "other"}[i%(count/wanted) == 0]
		t := trial.New()
		column := t.Store(trial.Flat, trial.Exclusive, t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds}))
		for r := range commonRegions + 1 {
			name := map[bool]string{true: kind, false: fmt.Sprint("common", r)}[r == commonRegions]
			column.Set(t.AddThread(trial.ThreadID{}), t.AppendRegion(trial.Region{Name: name}), 1+float64(i)/1e6)
		}
		e := measure.Must(tables.Describe(t, time.Date(2026, 1, 1, i, 0, 0, 0, time.UTC)))
		e.Application, e.Tags["branch"] = kind, kind
		_, _, err := s.Add(ctx, t, e)
		measure.Check(err)
	}
	return location
}
