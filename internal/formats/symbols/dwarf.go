package symbols

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"path"
	"slices"
	"sort"

	"github.com/stint/stint/internal/record/ledger"
)

// debugInfo is a file's DWARF. Only the units in which samples fall are read, and
// what cannot be read just has no lines.
type debugInfo struct {
	data    *dwarf.Data
	units   spans[*unit]
	inOrder []*unit // by offset
	// isPart reports whether some code is the body that GCC has split from the head of a function.
	isPart func(address uint64) bool
}

// spans finds what covers an address, among ranges that do not overlap.
type spans[T any] []span[T]

type span[T any] struct {
	start, end uint64
	value      T
}

func (s *spans[T]) add(ranges [][2]uint64, value T) {
	for _, r := range ranges {
		if r[0] != 0 && r[0] < r[1] { // linkers move what they have discarded to 0
			*s = append(*s, span[T]{r[0], r[1], value})
		}
	}
}

func (s spans[T]) sort() {
	slices.SortStableFunc(s, func(a, b span[T]) int { return cmp.Compare(a.start, b.start) })
}

func (s spans[T]) at(address uint64) (value T) {
	if i := sort.Search(len(s), func(i int) bool { return s[i].start > address }) - 1; i >= 0 && address < s[i].end {
		return s[i].value
	}
	return value
}

// A unit is what was compiled at one go.
type unit struct {
	entry  *dwarf.Entry
	folder string // of the compilation, if relative names are to be completed

	hasLines bool
	files    []*dwarf.LineFile
	paths    map[*dwarf.LineFile]string
	lines    spans[sourceLine]

	hasScopes bool
	functions spans[*scope]
	partCalls map[uint64]bool // the addresses at which the head of a split function calls its body
}

type sourceLine struct {
	file string
	line int
}

// A scope is a function's code, or that of one inlined into it.
type scope struct {
	offset  dwarf.Offset
	origin  dwarf.Offset // the same in all copies of a function, or 0
	call    sourceLine
	inlined spans[*scope]
}

func readDebugInfo(file *elf.File, keepRelative bool, isPart func(address uint64) bool) *debugInfo {
	data, err := file.DWARF()
	if err != nil {
		return nil
	}
	info := &debugInfo{data: data, isPart: isPart}
	for reader := data.Reader(); ; reader.SkipChildren() {
		entry, _ := reader.Next()
		if entry == nil {
			break
		}
		u := &unit{entry: entry}
		if !keepRelative {
			u.folder, _ = entry.Val(dwarf.AttrCompDir).(string)
		}
		ranges, _ := data.Ranges(entry)
		info.units.add(ranges, u)
		info.inOrder = append(info.inOrder, u)
	}
	info.units.sort()
	return info
}

// places also reports whether the code is Fortran, given what else suggests.
func (info *debugInfo) places(address uint64, fortran bool) (places []ledger.Place, _ bool) {
	u := info.units.at(address)
	if u == nil {
		return nil, fortran
	}
	fortran = isFortran(u.entry)
	info.readLines(u)
	info.readScopes(u)
	for s := u.functions.at(address); s != nil; s = s.inlined.at(address) {
		p, inner, at := info.describe(s.offset, fortran), s.inlined.at(address), u.lines.at(address)
		// The head of a split function calls the body, or has it inlined at its first line. That is no recursion.
		isHead := len(places) > 0 && u.partCalls[address]
		if inner != nil {
			at, isHead = inner.call, inner.origin == s.origin && s.origin != 0 && inner.call.line == p.FirstLine
		}
		if p.Function != "" && !isHead {
			places = append(places, p)
		}
		if n := len(places); n > 0 && !isHead {
			places[n-1].File, places[n-1].Line = at.file, at.line
		}
	}
	return places, fortran
}

func isFortran(unit *dwarf.Entry) bool {
	const f77, f90, f95, f03, f08, f18 = 0x07, 0x08, 0x0e, 0x22, 0x23, 0x2d
	return slices.Contains([]int{f77, f90, f95, f03, f08, f18}, number(unit, dwarf.AttrLanguage))
}

func number(entry *dwarf.Entry, attribute dwarf.Attr) int {
	value, _ := entry.Val(attribute).(int64)
	return int(value)
}

func (info *debugInfo) readLines(u *unit) {
	if u.hasLines {
		return
	}
	u.hasLines, u.paths = true, map[*dwarf.LineFile]string{}
	reader, _ := info.data.LineReader(u.entry)
	if reader == nil {
		return
	}
	discarded := false
	for last, row := (dwarf.LineEntry{EndSequence: true}), (dwarf.LineEntry{}); reader.Next(&row) == nil; last = row {
		if last.EndSequence {
			discarded = row.Address == 0
		} else if last.File != nil && !discarded {
			u.lines.add([][2]uint64{{last.Address, row.Address}}, sourceLine{u.path(last.File), last.Line})
		}
	}
	u.lines.sort()
	u.files = reader.Files()
}

// path completes a name that DWARF 5 leaves relative to the folder of the compilation.
func (u *unit) path(file *dwarf.LineFile) string {
	if u.paths[file] == "" {
		own, _ := u.entry.Val(dwarf.AttrName).(string)
		folder, _ := u.entry.Val(dwarf.AttrCompDir).(string)
		switch {
		case path.IsAbs(own) && file.Name == path.Join(folder, own): // debug/dwarf completes even an absolute name, as Clang writes it
			u.paths[file] = own
		case path.IsAbs(u.folder) && !path.IsAbs(file.Name):
			u.paths[file] = path.Join(u.folder, file.Name)
		default:
			u.paths[file] = file.Name
		}
	}
	return u.paths[file]
}

func (u *unit) file(entry *dwarf.Entry, attribute dwarf.Attr) string {
	if i := number(entry, attribute); entry.Val(attribute) != nil && i >= 0 && i < len(u.files) && u.files[i] != nil {
		return u.path(u.files[i])
	}
	return ""
}

func (info *debugInfo) readScopes(u *unit) {
	if u.hasScopes {
		return
	}
	u.hasScopes = true
	reader := info.data.Reader()
	reader.Seek(u.entry.Offset)
	calls := map[dwarf.Offset][]uint64{} // by the function that is called
	var all, open []*scope               // open has the innermost scope at each level of the entries, or nil
	for {
		entry, _ := reader.Next()
		if entry == nil || entry.Tag == 0 && len(open) <= 1 {
			break
		}
		var s *scope
		if len(open) > 0 {
			s = open[len(open)-1]
		}
		switch {
		case entry.Tag == 0:
			open = open[:len(open)-1]
		case entry.Tag == dwarf.TagSubprogram:
			s = info.addScope(&u.functions, u, entry)
			all = append(all, s)
		case entry.Tag == dwarf.TagInlinedSubroutine && s != nil:
			s = info.addScope(&s.inlined, u, entry)
			all = append(all, s)
		case entry.Tag == dwarf.TagCallSite && s != nil && s.origin != 0:
			callee, _ := entry.Val(dwarf.AttrCallOrigin).(dwarf.Offset)
			if returnAddress, known := entry.Val(dwarf.AttrCallReturnPC).(uint64); known {
				calls[callee] = append(calls[callee], returnAddress)
			}
		}
		if entry.Children {
			open = append(open, s)
		} else if len(open) == 0 {
			break
		}
	}
	u.functions.sort()
	u.partCalls = map[uint64]bool{}
	for _, f := range u.functions {
		if from := calls[f.value.offset]; from != nil && info.isPart(f.start) {
			for _, returnAddress := range from {
				u.partCalls[returnAddress-1] = true
			}
		}
	}
	for _, s := range all {
		s.inlined.sort()
	}
}

func (info *debugInfo) addScope(to *spans[*scope], u *unit, entry *dwarf.Entry) *scope {
	s := &scope{offset: entry.Offset, call: sourceLine{u.file(entry, dwarf.AttrCallFile), number(entry, dwarf.AttrCallLine)}}
	s.origin, _ = entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
	ranges, _ := info.data.Ranges(entry)
	to.add(ranges, s)
	return s
}

// describe follows a function's entry to those of its definition and declaration, which have its name.
func (info *debugInfo) describe(offset dwarf.Offset, fortran bool) (p ledger.Place) {
	const maxSteps, oldLinkageName = 8, 0x2007
	var name, linkageName string
	reader := info.data.Reader()
	for step, more := 0, true; more && step < maxSteps; step++ {
		reader.Seek(offset)
		entry, _ := reader.Next()
		if entry == nil {
			break
		}
		text := func(attribute dwarf.Attr) string {
			value, _ := entry.Val(attribute).(string)
			return value
		}
		name, linkageName = cmp.Or(name, text(dwarf.AttrName)), cmp.Or(linkageName, text(dwarf.AttrLinkageName), text(oldLinkageName))
		p.FirstLine = cmp.Or(p.FirstLine, number(entry, dwarf.AttrDeclLine))
		if p.Home == "" && entry.Val(dwarf.AttrDeclFile) != nil {
			p.Home = info.unitOf(offset).file(entry, dwarf.AttrDeclFile)
		}
		offset, more = cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
	}
	if p.Function = name; linkageName != "" && linkageName != "MAIN__" {
		p.Function = sourceName(linkageName, fortran)
	}
	return p
}

// unitOf finds an entry's own unit, which after link-time optimisation is not that of its code.
func (info *debugInfo) unitOf(offset dwarf.Offset) *unit {
	u := info.inOrder[max(sort.Search(len(info.inOrder), func(i int) bool { return info.inOrder[i].entry.Offset > offset })-1, 0)]
	info.readLines(u)
	return u
}
