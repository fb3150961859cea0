//go:build unix

package store_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stint/stint/internal/cli"
	"github.com/stint/stint/internal/db/store"
	"github.com/stint/stint/internal/db/tables"
	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/internal/testenv/pgtest"
	"github.com/stint/stint/trial"
)

var (
	server      *pgtest.Server
	startServer = sync.OnceValue(func() (err error) {
		server, err = pgtest.Start("fsync=off")
		return err
	})
)

type suite struct{ *testing.M }

func (s suite) Run() int {
	defer func() {
		if server != nil {
			_ = server.Stop()
		}
	}()
	return s.M.Run()
}

func TestMain(m *testing.M) {
	if cli.IsHelper() {
		cli.Main()
	}
	mpitest.ShareCache()
	testscript.Main(suite{m}, map[string]func(){
		"stint": cli.Main,
	})
}

// A database makes empty stores.
type database struct {
	name, driver string
	fresh        func(testing.TB) string
}

var (
	sqlite   = database{"sqlite", "sqlite", func(tb testing.TB) string { return filepath.Join(tb.TempDir(), "new folder?", "stint.db") }}
	postgres = database{"postgres", "pgx", func(tb testing.TB) string {
		mpitest.Need(tb, pgtest.Initdb())
		if err := startServer(); err != nil {
			tb.Fatal(err)
		}
		return must(server.NewSchema())
	}}
)

func onBoth(t *testing.T, test func(*testing.T, database)) {
	for _, d := range []database{sqlite, postgres} {
		t.Run(d.name, func(t *testing.T) { test(t, d) })
	}
}

// direct goes behind stint's back.
func (d database) direct(t *testing.T, location string) *sql.DB {
	if d.name == sqlite.name {
		location = "file:" + strings.ReplaceAll(location, "?", "%3F")
	}
	db := must(sql.Open(d.driver, location))
	t.Cleanup(func() { db.Close() })
	return db
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func create(t *testing.T, location string) *store.Store {
	s := must(store.Create(t.Context(), location))
	t.Cleanup(func() { s.Close() })
	return s
}

func add(t *testing.T, s *store.Store, profile *trial.Trial) catalog.Entry {
	t.Helper()
	e := must(tables.Describe(profile, time.Now()))
	var err error
	if e.ID, _, err = s.Add(t.Context(), profile, e); err != nil {
		t.Fatal(err)
	}
	return e
}

func all(t *testing.T, s *store.Store) []catalog.Entry {
	return must(s.Find(t.Context(), store.Filter{}))
}

func stint(t *testing.T, location string, args ...string) *exec.Cmd {
	cmd := mpitest.Command(t, append([]string{"stint"}, args...)...)
	cmd.Env = append(os.Environ(), store.Variable+"="+location)
	return cmd
}

// noise returns a trial that hardly compresses.
func noise(seed uint64, threads, regions int) *trial.Trial {
	t, random := trial.New(), rand.New(rand.NewPCG(seed, 0))
	t.Name, t.Format = fmt.Sprint("noise", seed), "tau"
	column := t.Store(trial.Flat, trial.Exclusive, t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds}))
	for r := range regions {
		id := t.AppendRegion(trial.Region{Name: fmt.Sprint("region", r)})
		for rank := range threads {
			column.Set(t.AddThread(trial.ThreadID{Node: rank}), id, random.Float64())
		}
	}
	return must(t, t.Finish())
}

// TestScripts runs each script with an empty store of each kind, and $OTHER of the other kind.
func TestScripts(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		other := map[string]database{sqlite.name: postgres, postgres.name: sqlite}[d.name]
		postgres.fresh(t) // so that its absence skips this test, and not a script
		testscript.Run(t, testscript.Params{
			Dir: filepath.Join("testdata", "script"),
			Setup: func(env *testscript.Env) error {
				env.Setenv(store.Variable, d.fresh(t))
				env.Setenv("OTHER", other.fresh(t))
				env.Setenv("STINT_CACHE", os.Getenv("STINT_CACHE"))
				env.Setenv("TZ", "UTC")
				return os.CopyFS(filepath.Join(env.WorkDir, "ring"), os.DirFS(filepath.Join("..", "..", "..", "examples", "profiles", "ring")))
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){"nightly": nightly},
		})
	})
}

// nightly is the script command "nightly FOLDER SECONDS...". It writes a TAU profile for each
// day from 1 March 2026, in which solve takes those seconds and moves down its file.
func nightly(ts *testscript.TestScript, _ bool, args []string) {
	for day, text := range args[1:] {
		folder, micro := ts.MkAbs(fmt.Sprintf("%s/night%c", args[0], 'a'+day)), 1e6*must(strconv.ParseFloat(text, 64))
		ts.Check(os.MkdirAll(folder, 0o777))
		ts.Check(os.WriteFile(filepath.Join(folder, "profile.0.0.0"), fmt.Appendf(nil, `2 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls # <metadata><attribute><name>Starting Timestamp</name><value>%d</value></attribute></metadata>
"main" 1 1 1000000 %f 0 GROUP="TAU_USER"
"void solve(int) [{a.c} {%d,1}]" 1 0 %f %[4]f 0 GROUP="TAU_USER"
0 aggregates
`, time.Date(2026, 3, 1+day, 2, 0, 0, 0, time.UTC).UnixMicro(), micro+1e6, 10+day, micro), 0o666))
	}
}
