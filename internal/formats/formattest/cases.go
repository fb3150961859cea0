package formattest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// A Case is one profile of the corpus.
type Case struct {
	Name  string   // such as "cube/btmz-scout-trace"
	Paths []string // what to open
}

// Cases returns every profile of the corpus that has known values.
func Cases(tb testing.TB) (cases []Case) {
	tb.Helper()
	tables, err := filepath.Glob(Corpus(tb, "*", "*", "expected.tsv"))
	if err != nil || len(tables) == 0 {
		tb.Fatalf("the corpus has no cases: %v", err)
	}
	for _, table := range tables {
		folder := filepath.Dir(table)
		var description struct{ Open []string }
		text, err := os.ReadFile(filepath.Join(folder, "case.json"))
		if err == nil {
			err = json.Unmarshal(text, &description)
		}
		if err != nil {
			tb.Fatal(err)
		}
		c := Case{Name: filepath.Base(filepath.Dir(folder)) + "/" + filepath.Base(folder)}
		for _, path := range description.Open {
			c.Paths = append(c.Paths, filepath.Join(folder, path))
		}
		cases = append(cases, c)
	}
	return cases
}
