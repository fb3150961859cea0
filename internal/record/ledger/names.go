package ledger

import "slices"

// A Place is where an instruction comes from, in one function.
type Place struct {
	Function  string
	File      string
	Line      int // 0 where unknown
	Home      string
	FirstLine int  // with Home, the file and line at which the function is defined
	Spins     bool // the instruction is in a loop that only waits for another thread
	Atomic    bool // its samples are the time of an atomic update
}

// A Namer gives an instruction's place in its function, and then in each function
// that was inlined there. For code that has no symbol it gives none, or one that only has a mark.
type Namer func(m Module, address uint64) ([]Place, error)

// A place is a Place in a cell. Those of one instruction lie side by side, in order.
type place struct {
	Kind, Module         uint32
	Address              uint64
	Function, File, Home uint32 // names
	Line, FirstLine      uint32
	Spins, Atomic        uint8
	_                    [26]uint8
}

// WithNames returns the image with names for its sampled addresses, so that it can be
// read where the program's files are not. The namer's errors become warnings.
func (im Image) WithNames(namer Namer) Image {
	modules := im.modules()
	if len(modules) == 0 {
		return im
	}
	n := im.naming()
	named, warned := im.places(), map[uint32]bool{}
	for i := headerCells; i < len(im.cells); i++ {
		f := as[frame](&im.cells[i])
		at := site{f.Module, f.Address}
		if _, done := named[at]; done || f.Kind != kindFrame || modules[f.Module].Function != "" {
			continue
		}
		places, err := namer(modules[f.Module], f.Address)
		if err != nil && !warned[f.Module] {
			warned[f.Module] = true
			n.appendText(kindWarning, 0, err.Error())
		}
		named[at] = places
		n.appendPlaces(at, places)
	}
	return n.finish(im)
}

// WithBetterNames returns the image with the namer's places instead of its own, where those have lines and its own have none.
// The namer's errors are passed over, since the files may well be gone or rebuilt.
func (im Image) WithBetterNames(namer Namer) Image {
	modules, better := im.modules(), map[site][]Place{}
	for at, old := range im.places() {
		if old[len(old)-1].Line > 0 {
			continue
		}
		if places, err := namer(modules[at.module], at.address); err == nil && len(places) > 0 && places[len(places)-1].Line > 0 {
			better[at] = places
		}
	}
	if len(better) == 0 {
		return im
	}
	n := Image{cells: slices.Clone(im.cells)}.naming()
	for i := headerCells; i < len(im.cells); i++ {
		if p := as[place](&im.cells[i]); p.Kind == kindPlace && better[site{p.Module, p.Address}] != nil {
			n.cells[i] = cell{}
		}
	}
	for at, places := range better {
		n.appendPlaces(at, places)
	}
	return n.finish(im)
}

func (im Image) naming() *naming {
	n := &naming{Image: Image{cells: slices.Clip(im.cells)}, ids: map[string]uint32{"": 0}}
	for head, fields := range im.texts(kindName) {
		n.ids[fields[0]], n.lastID = head.ID, max(n.lastID, head.ID)
	}
	return n
}

// finish returns the original if the names have made the image too large.
func (n *naming) finish(original Image) Image {
	if len(n.cells) > MaxBytes/cellSize {
		return original
	}
	n.header().Cells = uint32(len(n.cells))
	return n.indexed()
}

type naming struct {
	Image
	ids    map[string]uint32
	lastID uint32
}

func (n *naming) appendText(kind, id uint32, field string) {
	n.appendRaw(kind, id, joinFields(field))
}

func (n *naming) appendRaw(kind, id uint32, content string) {
	first := len(n.cells)
	n.cells = append(n.cells, make([]cell, textCells(len(content)))...)
	fillText(n.cells[first:], kind, id, 0, content)
}

func (n *naming) id(name string) uint32 {
	id, known := n.ids[name]
	if !known {
		n.lastID++
		id, n.ids[name] = n.lastID, n.lastID
		n.appendText(kindName, id, name)
	}
	return id
}

func (n *naming) appendPlaces(at site, places []Place) {
	cells := make([]cell, len(places))
	for i, p := range places {
		*as[place](&cells[i]) = place{
			Kind: kindPlace, Module: at.module, Address: at.address,
			Function: n.id(p.Function), File: n.id(p.File), Home: n.id(p.Home), Line: uint32(p.Line), FirstLine: uint32(p.FirstLine),
		}
		if p.Spins {
			as[place](&cells[i]).Spins = 1
		}
		if p.Atomic {
			as[place](&cells[i]).Atomic = 1
		}
	}
	n.cells = append(n.cells, cells...)
}

// places has one without a name only where that has a mark.
func (im Image) places() map[site][]Place {
	names := make(map[uint32]string, im.count(kindName))
	for head, fields := range im.texts(kindName) {
		names[head.ID] = fields[0]
	}
	places := make(map[site][]Place, im.count(kindPlace))
	for _, p := range each[place](im, kindPlace) {
		if names[p.Function] != "" || p.Spins|p.Atomic != 0 {
			at := site{p.Module, p.Address}
			places[at] = append(places[at], Place{names[p.Function], names[p.File], int(p.Line), names[p.Home], int(p.FirstLine), p.Spins != 0, p.Atomic != 0})
		}
	}
	return places
}
