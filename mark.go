package stint

import "github.com/stint/stint/internal/record/ledger"

// Mark begins a phase of the whole process, and ends the one before. Phases colour the plot
// of `stint run --live`, and however short they are, each gets its right share of the time.
// The viewer chooses the colour, and has its own for Cactus's phases, such as "evol".
func Mark(label string) { mark(label, ledger.NoColour) }

// MarkRGB is [Mark] with a colour, which is 0xRRGGBB.
func MarkRGB(label string, rgb uint32) { mark(label, ledger.ColourGiven|rgb&0xffffff) }

func mark(label string, colour uint32) {
	p := self()
	if p.machine.ids != nil {
		chargeCaller()
	}
	checkRoom(p.ledger.Mark(label, colour))
}
