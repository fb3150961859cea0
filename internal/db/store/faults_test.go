//go:build unix

package store_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/db/store"
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/internal/testenv/pgtest"
	"github.com/stint/stint/trial"
)

func fileOf(t *testing.T, profile *trial.Trial) string {
	path := filepath.Join(t.TempDir(), profile.Name+".stint")
	must(format.Write(profile, "trial", path))
	return path
}

func fails(t *testing.T, cmd *exec.Cmd, want string) string {
	t.Helper()
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), want) {
		t.Errorf("%v: %v with %q, want a failure with %q", cmd.Args, cmd.ProcessState, output, want)
	}
	return string(output)
}

func count(db *sql.DB, query string) (n int) {
	if err := db.QueryRow("SELECT count(*) FROM " + query).Scan(&n); err != nil {
		panic(err)
	}
	return n
}

// checkWhole wants every trial to load and have its summaries, and nothing to be left of another.
func checkWhole(t *testing.T, d database, location string, regions int) (trials int) {
	t.Helper()
	s := create(t, location)
	entries := all(t, s)
	for _, e := range entries {
		csvOf(t, must(s.Load(t.Context(), e)))
	}
	db := d.direct(t, location)
	if rows, chunks := count(db, "regions"), count(db, "stint_chunks WHERE position = 0"); rows != regions*len(entries) || chunks != len(entries) {
		t.Errorf("%d trials have %d summaries and %d files", len(entries), rows, chunks)
	}
	return len(entries)
}

func TestSixteenAddsAtOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		location, common := d.fresh(t), fileOf(t, noise(99, 4, 300)) // nor does the store exist yet
		outputs := make([][]byte, 16)
		var adding sync.WaitGroup
		for i := range outputs {
			cmd := stint(t, location, "db", "add", common, fileOf(t, noise(uint64(i), 4, 300)))
			var stderr bytes.Buffer
			cmd.Stderr = &stderr
			adding.Go(func() {
				var err error
				if outputs[i], err = cmd.Output(); err != nil {
					t.Errorf("%v: %s", err, &stderr)
				}
			})
		}
		adding.Wait()
		ids := map[string]int{}
		for id := range strings.FieldsSeq(string(bytes.Join(outputs, nil))) {
			ids[id]++
		}
		if trials := checkWhole(t, d, location, 300); trials != 17 || len(ids) != 17 {
			t.Errorf("%d trials, with the ids %v", trials, ids)
		}
	})
}

const waiting = "pg_stat_activity WHERE wait_event_type = 'Lock' AND application_name = current_setting('application_name')"

// stall starts an add, and returns once it has written much and cannot commit.
func stall(t *testing.T, d database, location string, cmd *exec.Cmd) (release func()) {
	db := d.direct(t, location)
	tx := must(db.Begin())
	stalled := func() bool { return count(db, waiting) > 0 }
	if d.name == postgres.name {
		must(tx.Exec("LOCK stint_names")) // which is written last
	} else {
		must(tx.Exec("SELECT count(*) FROM trials")) // a reader holds up the commit
		stalled = func() bool { _, err := os.Stat(location + "-journal"); return err == nil }
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	testenv.Await(t, "the add has stalled", stalled)
	return func() { _ = tx.Rollback() }
}

func TestAKilledAddLeavesAllOrNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		location, large := d.fresh(t), fileOf(t, noise(1, 1300, 500)) // of two chunks
		add(t, create(t, location), noise(0, 1, 500))
		cmd := stint(t, location, "db", "add", large)
		release := stall(t, d, location, cmd)
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if release(); checkWhole(t, d, location, 500) != 1 {
			t.Fatal("a trial that was never committed is there")
		}
		// Later and later, until one gets through. Some die as they commit.
		for delay, done := time.Millisecond, false; !done; delay *= 3 {
			cmd := stint(t, location, "db", "add", large)
			stall(t, d, location, cmd)()
			time.Sleep(delay) // the moment of the kill; any moment must pass
			_, _ = cmd.Process.Kill(), cmd.Wait()
			if d.name == postgres.name { // the server may still be committing for the dead client
				must(d.direct(t, location).Exec("DO $$ BEGIN LOCK stint_names; END $$"))
			}
			done = checkWhole(t, d, location, 500) == 2
		}
	})
}

func TestAFullDiskLeavesTheStoreAsItWas(t *testing.T) {
	location, large := sqlite.fresh(t), fileOf(t, noise(1, 500, 500))
	add(t, create(t, location), noise(0, 1, 500))
	cmd := stint(t, location)
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 1000; exec stint db add "$0"`, large}
	fails(t, cmd, "free some space")
	if checkWhole(t, sqlite, location, 500) != 1 {
		t.Error("the trial is there")
	}
	must(stint(t, location, "db", "add", large).Output())
}

// The disk is full for the one server process that serves the add.
func TestAFullDiskOnTheServerLeavesTheStoreAsItWas(t *testing.T) {
	const logSegment = 16 << 20 // a lower limit would stop the whole server
	mpitest.Need(t, "prlimit")
	location := postgres.fresh(t)
	add(t, create(t, location), noise(0, 1, 500))
	db, cmd := postgres.direct(t, location), stint(t, location, "db", "add", fileOf(t, noise(1, 5200, 500)))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	tx := must(db.Begin())
	must(tx.Exec("LOCK stint_chunks"))
	must(0, cmd.Start())
	var pid string
	testenv.Await(t, "the server waits for the lock", func() bool { return db.QueryRow("SELECT pid FROM "+waiting).Scan(&pid) == nil })
	must(server.Command("prlimit", "--pid", pid, fmt.Sprint("--fsize=", logSegment)).Output())
	must(0, tx.Rollback())
	if err := cmd.Wait(); err == nil || !strings.Contains(stderr.String(), "free some space on the server") {
		t.Errorf("%v: %s", err, &stderr)
	}
	if checkWhole(t, postgres, location, 500) != 1 {
		t.Error("the trial is there")
	}
}

func TestALostConnectionIsNamed(t *testing.T) {
	location := postgres.fresh(t)
	create(t, location)
	cmd := stint(t, location, "db", "add", fileOf(t, noise(1, 4, 10)))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	release := stall(t, postgres, location, cmd)
	must(postgres.direct(t, location).Exec("SELECT pg_terminate_backend(pid) FROM " + waiting))
	if err := cmd.Wait(); err == nil || !strings.Contains(stderr.String(), "the connection was lost") {
		t.Errorf("%v: %s", err, &stderr)
	}
	if release(); checkWhole(t, postgres, location, 10) != 0 {
		t.Error("the trial is there")
	}
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		location := d.fresh(t)
		add(t, create(t, location), noise(0, 1, 5))
		db := d.direct(t, location)
		must(db.Exec("UPDATE stint_version SET version = 99"))
		before, _ := os.ReadFile(location)
		for _, args := range [][]string{{"db", "add", fileOf(t, noise(1, 1, 5))}, {"db", "rm", "1"}, {"report", "db:1"}, {"query", "trials"}} {
			fails(t, stint(t, location, args...), "version 99, from a newer stint")
		}
		if after, _ := os.ReadFile(location); !bytes.Equal(before, after) || count(db, "trials") != 1 || count(db, "stint_version WHERE version = 99") != 1 {
			t.Error("the store has changed")
		}
	})
}

func TestReadingMakesNoStore(t *testing.T) {
	file, location := sqlite.fresh(t), postgres.fresh(t)
	for _, empty := range []string{file, location} {
		if listed := must(stint(t, empty, "db", "list", "--json").Output()); string(listed) != "[]\n" {
			t.Errorf("got %s", listed)
		}
	}
	if _, err := os.Stat(file); err == nil || count(postgres.direct(t, location), "pg_tables WHERE schemaname = current_schema()") > 0 {
		t.Error("there is a file or a table")
	}
	fails(t, stint(t, location+"&search_path=missing", "db", "add", fileOf(t, noise(0, 1, 1))), "CREATE SCHEMA")
}

func TestAnotherProgramsFileIsLeftAlone(t *testing.T) {
	text, foreign := filepath.Join(t.TempDir(), "notes.txt"), filepath.Join(t.TempDir(), "mail.db")
	if err := os.WriteFile(text, []byte(strings.Repeat("notes\n", 200)), 0o666); err != nil {
		t.Fatal(err)
	}
	must(sqlite.direct(t, foreign).Exec("CREATE TABLE mail (body)"))
	for _, path := range []string{text, foreign} {
		before := must(os.ReadFile(path))
		if _, err := store.Create(t.Context(), path); !strings.Contains(fmt.Sprint(err), "not a store") || !bytes.Equal(before, must(os.ReadFile(path))) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestPasswordsAreNeverPrinted(t *testing.T) {
	location := postgres.fresh(t)
	closed := fmt.Sprintf("127.0.0.1:%d", must(pgtest.FreePort()))
	for url, want := range map[string]string{
		location: "has no trial 1",
		strings.Replace(location, server.Password, "hunter2", 1): "password authentication failed",
		"postgres://u:hunter2@" + closed + "/db":                 "cannot connect",
		"postgres://u@" + closed + "/db?password=hunter2":        "cannot connect",
		"postgres://u:hunter2@" + closed + "/db?sslmode=maybe":   "URL",
		"postgres://u:%hunter2@" + closed + "/db":                "URL",
		"mysql://u:hunter2@" + closed + "/db":                    "a store is a file, or",
		"postgres:/u:hunter2@" + closed + "/db":                  "a store is a file, or",
		"u:hunter2@" + closed + "/db":                            "a store is a file, or",
		"dbname=db password = hunter2":                           "a store is a file, or",
		"host=127.0.0.1 password=hunter2":                        "a store is a file, or",
	} {
		if output := fails(t, stint(t, url, "db", "show", "1"), want); strings.Contains(output, "hunter2") || strings.Contains(output, server.Password) {
			t.Errorf("the password is in %q", output)
		}
	}
}
