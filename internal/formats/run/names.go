package run

import "github.com/stint/stint/internal/formats/symbols"

// resolver serves every snapshot and checkpoint, so that a program's symbols are read once.
var resolver symbols.Resolver

// addLines gives a checkpoint, which has only the names of functions, the lines of those files that are still as they ran.
func (p *Part) addLines() {
	namer := resolver.PlacesOf(p.Builds)
	for i := range p.Processes {
		p.Processes[i].Image = p.Processes[i].Image.WithBetterNames(namer)
	}
}
