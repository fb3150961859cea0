package report

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

func openCase(t *testing.T, dir string) *trial.Trial {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "case.json"))
	if err != nil {
		t.Fatal(err)
	}
	var c struct{ Open []string }
	if err := json.Unmarshal(text, &c); err != nil {
		t.Fatal(err)
	}
	for i, path := range c.Open {
		c.Open[i] = filepath.Join(dir, path)
	}
	opened, err := format.Open(c.Open...)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func TestEveryViewOfRealProfilesFitsATerminal(t *testing.T) {
	for _, info := range format.List() {
		cases, _ := filepath.Glob(formattest.Corpus(t, info.Name, "*", "case.json"))
		for _, path := range cases {
			dir := filepath.Dir(path)
			t.Run(info.Name+"/"+filepath.Base(dir), func(t *testing.T) {
				opened := openCase(t, dir)
				for _, view := range []View{Flat, Tree, Callers, User, Peers} {
					checkTableFits(t, render(t, opened, Options{View: view, Screen: terminal.Screen{Width: 80}}), 80)
				}
			})
		}
	}
}

func TestSumsAreNotTakenForOneThread(t *testing.T) {
	for name, want := range map[string]string{
		"mpip/v35-concise":          ": the sum of 4 ranks, 351 ms on the longest rank\n",
		"ipm/v206-banner":           ": the sum of 4 ranks, 720 ms on the longest rank\n",
		"gptl/gptl8-summary":        ": the sum of 3 ranks, 2.22 s on the mean rank\n",
		"caliper/cali-spot-summary": ": the sum of 27 ranks, 47.3 s on the mean rank\n",
	} {
		if got := render(t, openCase(t, formattest.Corpus(t, name)), Options{}); !strings.Contains(got, want) {
			t.Errorf("%s: got %.80q, want %q", name, got, want)
		}
	}
}
