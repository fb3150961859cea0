package ledger

import (
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// withOpeners goes on from a worker's frames with those that opened the region which a node is in.
func (d *decoder) withOpeners(frames []*frame, cell uint32) []*frame {
	for depth, region := 0, d.stacks.regionAround(cell); region != 0 && depth < maxNesting; depth++ {
		opener := d.stacks.teams[region]
		if opener != region {
			frames = slices.Concat(frames, d.framesFrom(d.callFrame(opener)))
		}
		region = d.stacks.regionAround(as[node](&d.cells[opener]).Parent)
	}
	return frames
}

// anchorOf returns the node that was open when a stack was taken, or 0.
func (d *decoder) anchorOf(frames []*frame) uint32 {
	if n := len(frames); n > 0 && int(frames[n-1].Parent) < len(d.cells) && d.stacks.frameAt(frames[n-1].Parent).Kind == kindAnchor {
		return uint32(d.stacks.frameAt(frames[n-1].Parent).Address)
	}
	return 0
}

// isIdleWorker is true of a thread that has been in a team, and is in none now.
func (d *decoder) isIdleWorker(s *sighting) bool {
	for cell := range d.stacks.teams {
		if s.open == 0 && s.region == 0 && s.fault == 0 && s.row != nil && d.tallies[cell].thread == s.row && d.stacks.teams.isMember(cell) {
			return true
		}
	}
	return false
}

func (d *decoder) waitsInTeam(s *sighting) bool {
	return s.region != 0 && s.open > s.region && d.timer(as[node](&d.cells[s.open]).ID).groups == classify.OpenMPGroup
}

// locateInTeam is for a thread that waits in OpenMP, where it may spin as well as sleep.
func (d *decoder) locateInTeam(h *trial.Halt, s *sighting) {
	callers := d.callFrame(s.open)
	if callers == 0 {
		callers = d.callFrame(d.stacks.teams[s.region])
	}
	stack, _ := d.stackAt(callers)
	for stack != nil && stack.Library {
		stack = stack.Caller
	}
	h.State, h.Path = trial.StateAwaitingThread, trial.None
	h.Stack = &trial.Frame{Function: d.timer(as[node](&d.cells[s.open]).ID).name, Library: true, Caller: stack}
}
