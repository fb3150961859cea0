//go:build unix

// Otf2 times the stint binary on OTF2 archives, beside otf2-print --silent, which only
// reads their events. It fails if stint is slower.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stint/stint/bench/internal/measure"
)

const (
	rounds        = 3
	events        = 30_000_000
	eventsPerStep = 15
)

func main() { measure.Check(run()) }

func run() error {
	dir := measure.Must(os.MkdirTemp("", "stint-otf2"))
	defer os.RemoveAll(dir)
	stint, writer := measure.BuildStint(dir), filepath.Join(dir, "write")
	measure.Command("cc", "-O2", "-o", writer, measure.InCheckout("internal/formats/otf2/testdata/write.c"), "-lotf2").Run()
	for _, ranks := range []int{4, 512} {
		archive := filepath.Join(dir, fmt.Sprint(ranks))
		measure.Command(writer, archive, fmt.Sprint(ranks), fmt.Sprint(events/eventsPerStep/ranks)).Run()
		anchor := filepath.Join(archive, "traces.otf2")
		what := fmt.Sprintf("OTF2, %d million events on %d ranks", events/1_000_000, ranks)
		report := measure.Command(stint, "report", anchor)
		reportTime, peerTime := measure.Pair(rounds, report.Run, measure.Command("otf2-print", "--silent", anchor).Run)
		measure.Ratio(what+", over otf2-print --silent", reportTime, peerTime, 1)
		measure.Memory(what+", peak memory", report.Peak)
		if reportTime > peerTime {
			return errors.New("stint is slower than otf2-print")
		}
		measure.Check(os.RemoveAll(archive))
	}
	return nil
}
