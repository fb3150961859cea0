package userevents

import (
	"slices"
	"testing"

	"github.com/stint/stint/trial"
)

func TestFlowsFollowTheData(t *testing.T) {
	run := trial.New()
	add := func(id trial.ThreadID, event string, count, size float64) {
		run.AddSamples(run.AddThread(id), run.AddUserEvent(event), trial.Samples{Count: count, Min: size, Max: size, Mean: size, SumSqr: count * size * size})
	}
	add(trial.ThreadID{}, "Message size sent to node 1 : main => solve", 2, 100)
	if HasPeers(run) {
		t.Error("an event with a call path names a peer")
	}
	add(trial.ThreadID{}, "Message size sent to node 1", 2, 100)
	add(trial.ThreadID{Thread: 1}, "Message size sent to node 1", 1, 50)
	add(trial.ThreadID{Node: 1}, "Message size fetched from node 2", 4, 8)
	flows, fetched := Flows(run, run.Threads())
	if want := []Flow{{Route{0, 1}, 250, 3}, {Route{2, 1}, 32, 4}}; !slices.Equal(flows, want) || fetched != 32 || !HasPeers(run) {
		t.Errorf("got %v with %g fetched, want %v with 32", flows, fetched, want)
	}
	if Unit("Message size sent to node 1") != trial.Bytes || Unit("residual") != "" {
		t.Error("a unit is wrong")
	}
}
