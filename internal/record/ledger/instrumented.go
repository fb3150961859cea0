package ledger

import (
	"slices"
	"strings"
)

// functionGroup is that of the timers which libstint makes for -finstrument-functions.
const functionGroup = "FUNCTION"

// timedFunctions has the ids of such timers, by the name that a sample in the function has.
type timedFunctions map[string][]uint32

func (im Image) timedFunctions() timedFunctions {
	timed := timedFunctions{}
	for id, name := range im.timersOf(functionGroup) {
		name, _, _ = strings.Cut(name, " [{")
		timed[name] = append(timed[name], id)
	}
	return timed
}

// passTimed gives no sampled row to a function that has a timer. Either that is the open
// one, or the sample fell before its start or after its stop, in what is the caller's time.
func (c *callTree) passTimed(d descent, timers []uint32) descent {
	if open := d.trunk.timer; int(open) < len(c.cells) && slices.Contains(timers, as[node](&c.cells[open]).ID) {
		return descent{call: &d.trunk.call, matched: d.matched}
	}
	return descent{call: d.call, matched: d.matched}
}
