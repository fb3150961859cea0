package report

import (
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

func open(t *testing.T, paths ...string) *trial.Trial {
	t.Helper()
	opened, err := format.Open(paths...)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func TestEveryViewOfRealProfilesFitsATerminal(t *testing.T) {
	for _, c := range formattest.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			opened := open(t, c.Paths...)
			for _, view := range []View{Flat, Tree, Callers, User, Peers} {
				checkTableFits(t, render(t, opened, Options{View: view, Screen: terminal.Screen{Width: 80}}), 80)
			}
		})
	}
}

func TestSumsAreNotTakenForOneThread(t *testing.T) {
	for name, want := range map[string]string{
		"mpip/v35-concise":          ": the sum of 4 ranks, 351 ms on the longest rank\n",
		"ipm/v206-banner":           ": the sum of 4 ranks, 720 ms on the longest rank\n",
		"gptl/gptl8-summary":        ": the sum of 3 ranks, 769 ms in the longest timer\n",
		"caliper/cali-spot-summary": ": the sum of 27 ranks, 47.3 s on the mean rank\n",
	} {
		if got := render(t, open(t, formattest.Corpus(t, name, "data")), Options{}); !strings.Contains(got, want) {
			t.Errorf("%s: got %.80q, want %q", name, got, want)
		}
	}
}
