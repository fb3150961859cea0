package libstint_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/record/ledger"
	"github.com/stint/stint/trial"
)

const scriptTimers = 6

// A script's positive steps start that timer, and its negative ones stop it.
type script []int

// randomScript mostly nests well, but also overlaps timers and stops closed ones.
func randomScript(seed uint64) script {
	random := rand.New(rand.NewPCG(seed, 0))
	var steps script
	var open []int
	for range 2000 {
		timer := 1 + random.IntN(scriptTimers)
		switch dice := random.IntN(20); {
		case dice == 0:
			timer = -timer
		case len(open) > 0 && dice < 8+len(open):
			timer = -open[len(open)-1]
		}
		steps, open = append(steps, timer), step(open, timer)
	}
	return steps
}

// step is the rule that both libraries follow: a stop closes the innermost such timer, and all within it.
func step(open []int, timer int) []int {
	if timer > 0 {
		return append(open, timer)
	}
	for i, id := range slices.Backward(open) {
		if id == -timer {
			return open[:i]
		}
	}
	return open
}

func (s script) model() map[string]float64 {
	counts := map[string]float64{}
	var open []int
	for _, timer := range s {
		if open = step(open, timer); timer > 0 {
			counts[strings.Trim(fmt.Sprint(open), "[]")]++
		}
	}
	return counts
}

func (s script) inGo(t *testing.T) *trial.Trial {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	w, err := ledger.NewWriter("", 0)
	check(err)
	var lane ledger.Lane
	check(w.OpenMain(&lane))
	for id := 1; id <= scriptTimers; id++ {
		check(w.NameTimer(uint32(id), strconv.Itoa(id), "", false))
	}
	for _, timer := range s {
		if timer > 0 {
			check(lane.Start(uint32(timer)))
		} else {
			lane.Stop(uint32(-timer), ledger.Now(), func(uint32) {})
		}
	}
	return decode(t, w.Image())
}

func callsByPath(t *testing.T, profile *trial.Trial) map[string]float64 {
	t.Helper()
	column, err := profile.Values(trial.Tree, trial.Calls, nil)
	if err != nil {
		t.Fatal(err)
	}
	counts, total := map[string]float64{}, column.Total()
	for i, path := range total.IDs {
		if _, below, ok := strings.Cut(profile.RowName(trial.Tree, path), trial.Separator); ok {
			counts[strings.ReplaceAll(below, trial.Separator, " ")] = total.Values[i]
		}
	}
	return counts
}

func TestGoAndCRecordWhatAPlainStackDoes(t *testing.T) {
	app := build(t, "script.c", memoryChecks)
	for seed := range uint64(10) {
		steps, file := randomScript(seed), filepath.Join(t.TempDir(), "script")
		if err := os.WriteFile(file, []byte(strings.Trim(fmt.Sprint(steps), "[]")), 0o666); err != nil {
			t.Fatal(err)
		}
		want := steps.model()
		for writer, profile := range map[string]*trial.Trial{
			"Go's ledger":     steps.inGo(t),
			"C's ledger":      app.run(t, file, keepLedger).ledger(t),
			"C's TAU profile": app.run(t, file).open(t, "."),
		} {
			if got := callsByPath(t, profile); !maps.Equal(got, want) {
				t.Errorf("seed %d: %s has\n%v\nwant\n%v", seed, writer, got, want)
			}
		}
	}
}
