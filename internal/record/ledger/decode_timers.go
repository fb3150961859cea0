package ledger

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// This file turns the names of timers into regions.

// A TimerSet has the timers of all the ledgers that go into one trial, which mostly repeat each other's. So only
// the first ledger with a timer has to find its place in the trial. The zero value is ready, for any number of goroutines.
type TimerSet struct {
	mu     sync.RWMutex
	byText [2]map[string]*timer // by whether it is a phase

	// New timers come from here. Scattered among short-lived objects, each would cost a cache miss.
	spare []timer
	texts strings.Builder
}

// A timer is spelled as in the ledger.
type timer struct {
	name, groups string
	phase        bool

	// These are None until it is in the trial, and are not for Prepare to use.
	region       trial.ID
	caller, path trial.ID // on which it was last met
}

// A numberedTimer is a timer with its id in one ledger.
type numberedTimer struct {
	*timer
	id uint32
}

// find needs the lock for reading.
func (s *TimerSet) find(flags uint32, text []byte) *timer {
	return s.byText[flags&timerIsPhase][string(text)]
}

func (s *TimerSet) add(flags uint32, text []byte) *timer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.find(flags, text); known != nil {
		return known
	}
	if s.byText[0] == nil {
		s.byText = [2]map[string]*timer{{}, {}}
	}
	const together = 128
	if len(s.spare) == 0 {
		s.spare = make([]timer, together)
		s.texts.Reset()
		s.texts.Grow(32 * together)
	}
	s.texts.Write(text)
	key, added := s.texts.String()[s.texts.Len()-len(text):], &s.spare[0]
	*added = timer{phase: flags&timerIsPhase != 0, region: trial.None, path: trial.None}
	added.name, added.groups, _ = strings.Cut(key, "\x00")
	s.byText[flags&timerIsPhase][key], s.spare = added, s.spare[1:]
	return added
}

// timersOf yields the id and the name of each timer that has only this group.
func (im Image) timersOf(group string) iter.Seq2[uint32, string] {
	return func(yield func(uint32, string) bool) {
		suffix := []byte("\x00" + group)
		for head, content := range im.rawTexts(kindTimer) {
			if name, found := bytes.CutSuffix(content, suffix); found && !yield(head.ID, string(name)) {
				return
			}
		}
	}
}

func (d *decoder) readNames(set *TimerSet) {
	d.program = cmp.Or(d.process.Attributes[wellknown.ProgramKey], "program")
	d.readTimers(set)
	d.events = map[uint32]event{}
	for head, fields := range d.texts(kindEvent) {
		d.events[head.ID] = event{fields[0], CounterKind(head.Flags)}
	}
}

func (d *decoder) readTimers(set *TimerSet) {
	d.timers = make([]numberedTimer, 0, d.count(kindTimer))
	set.mu.RLock()
	for head, text := range d.rawTexts(kindTimer) {
		known := set.find(head.Flags, text)
		if known == nil {
			set.mu.RUnlock()
			known = set.add(head.Flags, text)
			set.mu.RLock()
		}
		d.timers = append(d.timers, numberedTimer{known, head.ID})
	}
	set.mu.RUnlock()
	if byID := func(a, b numberedTimer) int { return cmp.Compare(a.id, b.id) }; !slices.IsSortedFunc(d.timers, byID) {
		slices.SortStableFunc(d.timers, byID)
	}
}

// namedTimer returns nil if the id is newer than the image. Of two names for an id, the later holds.
func (d *decoder) namedTimer(id uint32) *timer {
	after := int(min(id, uint32(len(d.timers)))) // ids mostly count from 1
	if after == 0 || d.timers[after-1].id != id || after < len(d.timers) && d.timers[after].id == id {
		after = sort.Search(len(d.timers), func(i int) bool { return d.timers[i].id > id })
	}
	if after == 0 || d.timers[after-1].id != id {
		return nil
	}
	return d.timers[after-1].timer
}

// timer returns one without a name where namedTimer has none.
func (d *decoder) timer(id uint32) *timer { return cmp.Or(d.namedTimer(id), &unnamedTimer) }

var unnamedTimer timer

func (d *decoder) hasTimer(name string) bool {
	if d.timerNames == nil {
		d.timerNames = make(map[string]bool, len(d.timers))
		for _, timer := range d.timers {
			d.timerNames[timer.name] = true
		}
	}
	return d.timerNames[name]
}

// readable spells out a Kokkos kernel without a label, which has the mangled types of its functor and its tag.
func (d *decoder) readable(name, group string) string {
	if group != "KOKKOS" || d.place.Demangle == nil || !mangledTypes.MatchString(name) {
		return name
	}
	types := strings.Split(name, "/")
	for i := range types {
		if types[i] = d.demangleType(strings.TrimPrefix(types[i], "*")); strings.HasPrefix(types[i], "_Z") {
			return name
		}
	}
	return strings.Join(types, "/")
}

// demangleType goes by way of the symbol that has the type's name. It returns that symbol if the name is no type's.
func (d *decoder) demangleType(name string) string {
	return strings.TrimPrefix(d.place.Demangle("_ZTS"+name), "typeinfo name for ")
}

var mangledTypes = lazyregexp.New(`^\*?[NZ1-9]\w+(/[NZ1-9]\w+)?$`)

// addTimer gives timers their regions as they are met, which leaves out those that never ran.
func (d *decoder) addTimer(timer *timer) {
	if timer.region != trial.None {
		return
	}
	name := d.readable(timer.name, timer.groups)
	id, known := d.t.FindRegion(name)
	if known && (d.t.Region(id).Program || d.t.Region(id).Class.Sampled) { // another process has this name
		name += " (timer)"
		id, known = d.t.FindRegion(name)
	}
	if !known {
		groups := strings.FieldsFunc(timer.groups, func(r rune) bool { return r == '|' })
		id = d.t.AppendRegion(trial.Region{Name: name, Groups: groups, Phase: timer.phase, Class: trial.Class{Paradigm: classify.ParadigmOfGroups(groups)}})
	}
	timer.region = id
}

// pathFrom needs the timer to have its region.
func (timer *timer) pathFrom(t *trial.Trial, caller trial.ID) trial.ID {
	if timer.path == trial.None || timer.caller != caller {
		timer.caller, timer.path = caller, t.AddPath(caller, timer.region)
	}
	return timer.path
}

// rootPath is named after the program, unless a timer is too.
func (d *decoder) rootPath() trial.ID {
	if d.root != trial.None {
		return d.root
	}
	name := d.program
	id, known := d.t.FindRegion(name)
	if known && !d.t.Region(id).Program || slices.ContainsFunc(d.timers, func(t numberedTimer) bool { return t.name == name }) {
		name += " (program)"
	}
	id = d.t.AddRegion(name)
	d.t.Region(id).Program, d.root = true, d.t.AddPath(trial.None, id)
	return d.root
}
