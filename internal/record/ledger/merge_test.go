package ledger

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Merging in any grouping keeps each function's time, and the count of processes.
func TestMergeKeepsTheTimeOfEachFunction(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	namer := func(m Module, address uint64) ([]Place, error) {
		return []Place{{Function: fmt.Sprint(m.Path[1:], address)}}, nil
	}
	const processes = 40
	want := map[string]float64{}
	var images []Image
	for i := range processes {
		w, _ := NewWriter("", 0)
		_ = w.SetAttribute(wellknown.ProgramKey, "cc")
		_ = w.SetAttribute("Command Line", fmt.Sprint("cc ", i))
		stacks := w.Stacks()
		for range 20 {
			sites := make([]Site, 1+random.IntN(4))
			for depth := range sites {
				sites[depth] = Site{Module: Module{Path: []string{"/a", "/b", "/c"}[random.IntN(3)]}, Address: random.Uint64N(3)}
			}
			stacks.Add(Stack{Thread: random.IntN(3), Sites: sites, Whole: random.IntN(5) > 0, CPU: time.Millisecond})
			want[fmt.Sprint(sites[0].Module.Path[1:], sites[0].Address)] += 1e-3
		}
		if images = append(images, w.Image().WithNames(namer)); random.IntN(4) == 0 {
			from := random.IntN(len(images))
			images = append(images[:from], Merge(images[from:], nil))
		}
	}
	image, err := ParseImage(Merge(images, nil).Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if p := image.Process(); p.Count() != processes || p.Attributes[wellknown.ProgramKey] != "cc" || p.Attributes["Command Line"] != "" || p.Halted() {
		t.Errorf("the merged process is %+v", p)
	}
	profile := trial.New()
	image.AddTo(profile, Placement{})
	for function, seconds := range want {
		var got float64
		for _, th := range profile.Threads() {
			own, _ := profile.Exclusive(th.ID, function, wellknown.TimeMetric)
			got += own
		}
		if math.Abs(got-seconds) > 1e-9 {
			t.Errorf("%s has %g s, want %g", function, got, seconds)
		}
	}
}

func TestMergeKeepsSpinningInCodeWithoutSymbols(t *testing.T) {
	w, _ := NewWriter("", 0)
	w.Stacks().Add(Stack{Sites: []Site{{Module: Module{Path: "/a"}, Address: 16}, {Module: Module{Path: "/a"}, Address: 32}}, Whole: true, CPU: time.Second})
	image := w.Image().WithNames(func(Module, uint64) ([]Place, error) { return []Place{{Spins: true}}, nil })
	merged := decode(t, Merge([]Image{image}, nil))
	if got, _ := merged.Inclusive(merged.Threads()[0].ID, spinning.region.Name, wellknown.TimeMetric); got != 1 {
		t.Errorf("%g s is spinning", got)
	}
}
