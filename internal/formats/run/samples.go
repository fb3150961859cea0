package run

import (
	"slices"
	"strconv"
	"time"

	"github.com/stint/stint/internal/ledger"
)

// bystandersKey is the metadata that counts the processes left out.
const bystandersKey = "Minor Processes Left Out"

// withoutBystanders leaves out the processes that were sampled merely because they were
// there, such as a script's shell or a launcher. They would dilute every mean and share.
func (b *builder) withoutBystanders(processes []process) []process {
	largest := map[int]time.Duration{} // by rank
	for _, p := range processes {
		if p.sampling.Only {
			largest[p.Node] = max(largest[p.Node], p.sampling.Busy)
		} else if !p.StandIn {
			largest[p.Node] = max(largest[p.Node], p.sampling.Life)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(processes), func(p process) bool {
		s := p.sampling
		mostlyWaited := s.Busy < s.Life/4
		return s.Only && (s.Busy == 0 || s.Busy < largest[p.Node]/100 || mostlyWaited && s.Busy < largest[p.Node]/4)
	})
	if b.bystanders += len(processes) - len(kept); b.bystanders > 0 {
		b.t.Metadata[bystandersKey] = strconv.Itoa(b.bystanders)
	}
	return kept
}

// addOutsideSamples keeps those of a stand-in whose command made a ledger of its own.
func (b *builder) addOutsideSamples(standIn process) {
	if rank := max(standIn.Node, 0); b.contexts[rank] > 0 {
		standIn.image.AddSamplesAside(b.t, ledger.Placement{Node: rank, Sampled: &b.samples})
	}
}
