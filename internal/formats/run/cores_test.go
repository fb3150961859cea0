package run

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/record/ledger"
	"github.com/stint/stint/trial"
)

// nestedImage is the ledger of a rank that called some timers, each inside the one before. It also returns their names.
func nestedImage(tb testing.TB, rank int, random *rand.Rand) (image ledger.Image, names []string) {
	tb.Helper()
	w, err := ledger.NewWriter("", rank)
	must(tb, err)
	var lane ledger.Lane
	must(tb, w.OpenMain(&lane))
	for i, number := range random.Perm(30)[:3] {
		names = append(names, fmt.Sprint("timer ", number))
		must(tb, w.NameTimer(uint32(i+1), names[i], fmt.Sprint("GROUP", random.IntN(2)), random.IntN(2) == 0))
		must(tb, lane.Start(uint32(i+1)))
	}
	lane.StopAll(ledger.Now())
	return w.Image(), names
}

func TestTheCoresMakeNoDifference(t *testing.T) {
	ring, err := ReadPart("testdata/ring.stint")
	must(t, err)
	var images []ledger.Image
	for _, p := range ring.Processes {
		images = append(images, p.Image)
	}
	files := []*formats.File{formattest.Text("ring.stint", pack(t, "id", "ring", true, images...))}
	random, calls := rand.New(rand.NewPCG(1, 2)), map[int][]string{}
	for node := range 20 {
		images = make([]ledger.Image, 16)
		for i := range images {
			rank := ring.Size + len(calls)
			images[i], calls[rank] = nestedImage(t, rank, random)
		}
		files = append(files, formattest.Text("node.stint", pack(t, "id", fmt.Sprint(node), true, images...)))
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := formattest.Read(t, Reader, files...)
	if alone.Metadata[wellknown.ReplayedKey] == "" {
		t.Errorf("the logs of the MPI job were not replayed: %q", alone.Warnings)
	}
	column, err := alone.Values(trial.Tree, trial.Calls, nil)
	must(t, err)
	for rank, want := range calls {
		var got []string
		innermost := slices.Max(column.Row(alone.Thread(trial.ThreadID{Node: rank})).IDs)
		for path := alone.Path(innermost); path.Parent != trial.None; path = alone.Path(path.Parent) {
			got = slices.Insert(got, 0, alone.Region(path.Region).Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("rank %d called %q, want %q", rank, got, want)
		}
	}
	for _, cores := range []int{2, 3, 16} {
		runtime.GOMAXPROCS(cores)
		formattest.CheckSame(t, formattest.Describe(formattest.Read(t, Reader, files...)), formattest.Describe(alone))
	}
}

func TestAGlanceUnpacksTheFirstNodes(t *testing.T) {
	const nodes, ranksANode = 24, overviewLedgers / 4
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for node := range nodes {
		images := make([]ledger.Image, ranksANode)
		for i := range images {
			images[i], _ = nestedImage(t, node*ranksANode+i, random)
		}
		must(t, WriteNode(folder, Description{ID: "id"}, fmt.Sprintf("node%02d", node), images))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	for range 10 {
		overview, err := Glance(folder)
		must(t, err)
		threads := overview.Trial.Threads()
		if last := threads[len(threads)-1].ID.Node; !overview.Sampled || len(threads) != overviewLedgers || last != overviewLedgers-1 {
			t.Fatalf("it has %d ranks up to %d, want the first %d", len(threads), last, overviewLedgers)
		}
	}
}
