//go:build unix

package store_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/db/store"
	"github.com/stint/stint/internal/db/tables"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/tabular"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/trial"
)

// csvOf returns a checksum of every view's CSV.
func csvOf(t *testing.T, profile *trial.Trial) string {
	sum := sha256.New()
	for _, view := range []trial.View{trial.Flat, trial.Tree, trial.User} {
		for _, threads := range []aggregate.Mode{aggregate.Each, aggregate.Sum} {
			if err := tabular.CSV(sum, profile, tabular.Selection{View: view, Metrics: profile.Metrics(), Threads: threads}); err != nil {
				t.Fatal(err)
			}
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func rowsOf(source tables.Source, table *tables.Table) (rows []string) {
	for row, err := range source.Rows(table, nil) {
		rows = append(rows, fmt.Sprint(must(row, err)))
	}
	slices.Sort(rows)
	return rows
}

func TestEveryCorpusCaseComesBackTheSame(t *testing.T) {
	cases := must(filepath.Glob(formattest.Corpus(t, "*", "*", "case.json")))
	stores := []*store.Store{create(t, sqlite.fresh(t)), create(t, postgres.fresh(t))}
	for _, path := range cases {
		folder := filepath.Dir(path)
		t.Run(filepath.Base(filepath.Dir(folder))+"/"+filepath.Base(folder), func(t *testing.T) {
			var c struct{ Open []string }
			if err := json.Unmarshal(must(os.ReadFile(path)), &c); err != nil {
				t.Fatal(err)
			}
			for i := range c.Open {
				c.Open[i] = filepath.Join(folder, c.Open[i])
			}
			profile := must(format.Open(c.Open...))
			want := csvOf(t, profile)
			for _, s := range stores {
				e := add(t, s, profile)
				if stored := must(s.Load(t.Context(), e)); csvOf(t, stored) != want || stored.ID != e.ID {
					t.Errorf("%s gives another CSV, or the id %d for %d", s, stored.ID, e.ID)
				} else if again := must(tables.Describe(stored, time.Time{})); again.Fingerprint != e.Fingerprint {
					t.Errorf("%s gives a trial that it would not recognise", s)
				}
			}
		})
	}
}

func TestViewsHoldTheRowsOfTheTrial(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s, profile := create(t, d.fresh(t)), noise(1, 3, 450)
		// PostgreSQL takes none of these as they are, in a text or in an index.
		profile.Region(0).Name, profile.Region(1).Name = "latin \xe9 and \x00", strings.Repeat("std::vector<", 9)+fmt.Sprint(noise(2, 1, 900).Events())
		profile.Metadata["environment"] = profile.Region(1).Name
		e := add(t, s, profile)
		stored, direct := s.Sources(t.Context(), all(t, s))[e.ID], tables.Of(profile, e)
		for _, table := range tables.All {
			if got, want := rowsOf(stored, table), rowsOf(direct, table); !slices.Equal(got, want) {
				t.Errorf("%s: got %.300q, want %.300q", table.Name, got, want)
			}
		}
		if got := must(s.Load(t.Context(), e)).Region(0).Name; got != profile.Region(0).Name {
			t.Errorf("a name came back as %q", got)
		}
	})
}

func TestAnyTextIsJustText(t *testing.T) {
	onBoth(t, func(t *testing.T, d database) {
		s := create(t, d.fresh(t))
		texts := []string{`'; DROP TABLE stint_trials; --`, `100%`, `1000`, `a_b`, `axb`, `AXB`, `a*b`, `a,b=c`, `back\slash`, `$1 ?`, `"größe"`}
		var entries []catalog.Entry
		for i, text := range texts {
			e := add(t, s, noise(uint64(i), 1, 1))
			if err := s.Edit(t.Context(), []catalog.Entry{e}, store.Edit{Application: text, Tags: map[string]string{"note": text}}); err != nil {
				t.Fatal(err)
			}
			entries = append(entries, e)
		}
		for i, text := range texts {
			for _, term := range []string{"app=" + store.Quote(text), "app=" + store.Quote(text) + "*", "note=" + store.Quote(text), "note=*" + store.Quote(text)} {
				got := must(s.Find(t.Context(), must(store.ParseFilter(term))))
				if len(got) != 1 || got[0].ID != entries[i].ID || !maps.Equal(got[0].Tags, map[string]string{"note": text}) {
					t.Errorf("%s finds %+v", term, got)
				}
			}
		}
	})
}

func FuzzFilter(f *testing.F) {
	for _, seed := range []string{"1-3,7", `app=a\,*,last=2`, "since=2026-03-01T10:00,until=2026-04-01", "tag.last", `x=\`, "complete=no"} {
		f.Add(seed)
	}
	s := must(store.Open(f.Context(), sqlite.fresh(f)))
	defer s.Close()
	f.Fuzz(func(t *testing.T, text string) {
		if filter, err := store.ParseFilter(text); err == nil {
			if _, err := s.Find(t.Context(), filter); err != nil && !strings.Contains(err.Error(), "has no trial") {
				t.Error(err)
			}
		}
	})
}
