// Package userevents reads what the names of well-known user events tell: their
// unit, and the traffic between ranks.
package userevents

import (
	"math"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/costs"
	"github.com/stint/stint/internal/profile/sizeclass"
	"github.com/stint/stint/trial"
)

// Unit knows only MPI's and MasterMind's events, since a user event has no unit of its own.
func Unit(name string) trial.Unit {
	if strings.HasPrefix(name, "Message size") {
		return trial.Bytes
	}
	if _, _, _, isCost := costs.ParseEventName(name); isCost {
		return trial.Seconds
	}
	_, unit := sizeclass.Parse(name)
	return unit
}

// A Route is a sending and a receiving rank.
type Route struct{ From, To int }

// A Flow is what was moved along a route.
type Flow struct {
	Route
	Bytes, Messages float64
}

// HasPeers reports whether a trial says which ranks exchanged messages.
func HasPeers(t *trial.Trial) bool { return len(peerEvents(t)) > 0 }

// A peer is the other end of a thread's messages.
type peer struct {
	rank    int
	fetched bool // the data came from there, by a one-sided get
}

// peerEvents returns the peer of each user event that names one.
func peerEvents(t *trial.Trial) map[trial.ID]peer {
	peers := map[trial.ID]peer{}
	for id := range trial.ID(t.Len(trial.User)) {
		for prefix, fetched := range map[string]bool{"Message size sent to node ": false, "Message size fetched from node ": true} {
			number, ok := strings.CutPrefix(t.RowName(trial.User, id), prefix)
			if rank, err := strconv.Atoi(number); ok && err == nil { // others go on with a call path, and repeat these
				peers[id] = peer{rank, fetched}
			}
		}
	}
	return peers
}

// Flows returns what some threads moved along each route, and how much of it they fetched.
func Flows(t *trial.Trial, threads []*trial.Thread) (all []Flow, fetched float64) {
	peers := peerEvents(t)
	counts, _ := t.Values(trial.User, trial.NumEvents, nil) // only a metric can fail to load
	sizes, _ := t.Values(trial.User, trial.Mean, nil)
	position := map[Route]int{}
	for _, th := range threads {
		row := counts.Row(th)
		for i, id := range row.IDs {
			other, isPeer := peers[id]
			size, hasSize := sizes.At(th, id)
			if !isPeer || !hasSize || row.Values[i] == 0 {
				continue
			}
			way, bytes := Route{th.ID.Node, other.rank}, math.Round(row.Values[i]*size)
			if other.fetched {
				way, fetched = Route{other.rank, th.ID.Node}, fetched+bytes
			}
			if _, known := position[way]; !known {
				position[way], all = len(all), append(all, Flow{Route: way})
			}
			all[position[way]].Bytes += bytes
			all[position[way]].Messages += row.Values[i]
		}
	}
	return all, fetched
}
