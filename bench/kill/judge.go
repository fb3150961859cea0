//go:build linux

package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/format"
	"github.com/stint/stint/trial"
)

// judge opens the run as the dead left it, and again when a later run has tidied the node.
func (r *round) judge() error {
	if err := r.compare(); err != nil {
		return err
	}
	later, err := r.start(filepath.Join(r.bin, "stint"), "run", "-q", "-o", "later", "true")
	if err != nil {
		return err
	}
	if err := later.Wait(); err != nil {
		return fmt.Errorf("the next run: %w", err)
	}
	if left, _ := os.ReadDir(r.path("local")); len(left) > 0 {
		return fmt.Errorf("the next run has left %s on the node", left[0].Name())
	}
	if err := r.compare(); err != nil {
		return fmt.Errorf("after the next run: %w", err)
	}
	return nil
}

func (r *round) compare() error {
	acknowledged := []uint64{r.acknowledged(0), r.acknowledged(1)}
	if _, err := os.Stat(r.path("out")); err != nil && acknowledged[0]+acknowledged[1] == 0 {
		return nil // a run that is told to end before its command has started withdraws
	}
	t, err := format.Open(r.path("out"))
	if err != nil {
		return err
	}
	for rank, want := range acknowledged {
		got, err := workCalls(t, rank)
		switch {
		case err != nil:
			return err
		case got < want || got > want+1: // one more may have begun
			return fmt.Errorf("rank %d acknowledged %d calls, and the run has %d", rank, want, got)
		case want > 0 && !t.Incomplete:
			return errors.New("the run counts as complete")
		}
	}
	if _, found := t.FindRegion(r.region); !found && r.region != "" && acknowledged[0] > 64 {
		return fmt.Errorf("the run lacks %s", r.region)
	}
	if acknowledged[0] > 0 {
		_, err = analysis.Summarize(t)
	}
	return err
}

func (r *round) acknowledged(rank int) uint64 {
	count, err := os.ReadFile(r.path(fmt.Sprintf("ack.%d", rank)))
	if err != nil || len(count) == 0 {
		return 0
	}
	return binary.NativeEndian.Uint64(count)
}

func workCalls(t *trial.Trial, rank int) (total uint64, _ error) {
	work, found := t.FindRegion("work")
	if !found {
		return 0, nil
	}
	calls, err := t.Values(trial.Flat, trial.Calls, nil)
	if err != nil {
		return 0, err
	}
	for _, th := range t.Threads() {
		if count, ok := calls.Row(th).At(work); ok && th.ID.Node == rank {
			total += uint64(count)
		}
	}
	return total, nil
}
