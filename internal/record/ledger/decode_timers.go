package ledger

import (
	"bytes"
	"cmp"
	"iter"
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
	mu     sync.Mutex
	byText [2]map[string]*timer // by whether it is a phase
}

// A timer is spelled as in the ledger.
type timer struct {
	name, groups string
	phase        bool

	// These are None until it is in the trial, and are not for Prepare to use.
	region       trial.ID
	caller, path trial.ID // on which it was last met
}

// intern returns a ledger's timers by their ids.
func (s *TimerSet) intern(im Image) map[uint32]*timer {
	timers := make(map[uint32]*timer, im.count(kindTimer))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byText[0] == nil {
		s.byText = [2]map[string]*timer{{}, {}}
	}
	for head, content := range im.rawTexts(kindTimer) {
		byText := s.byText[head.Flags&timerIsPhase]
		known := byText[string(content)]
		if known == nil {
			text := string(content)
			known = &timer{phase: head.Flags&timerIsPhase != 0, region: trial.None, path: trial.None}
			known.name, known.groups, _ = strings.Cut(text, "\x00")
			byText[text] = known
		}
		timers[head.ID] = known
	}
	return timers
}

// timersOf yields the id and the name of each timer that has only this group.
func (im Image) timersOf(group string) iter.Seq2[uint32, string] {
	return func(yield func(uint32, string) bool) {
		for head, content := range im.rawTexts(kindTimer) {
			if name, groups, _ := bytes.Cut(content, []byte{0}); string(groups) == group && !yield(head.ID, string(name)) {
				return
			}
		}
	}
}

func (d *decoder) readNames(set *TimerSet) {
	d.program = cmp.Or(d.process.Attributes[wellknown.ProgramKey], "program")
	d.timers, d.events = set.intern(d.Image), map[uint32]event{}
	for head, fields := range d.texts(kindEvent) {
		d.events[head.ID] = event{fields[0], CounterKind(head.Flags)}
	}
	for _, timer := range d.timers {
		d.programIsTimer = d.programIsTimer || timer.name == d.program
	}
}

// timer returns one without a name if the id is newer than the image.
func (d *decoder) timer(id uint32) *timer { return cmp.Or(d.timers[id], &unnamedTimer) }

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
	name := d.program
	id, known := d.t.FindRegion(name)
	if known && !d.t.Region(id).Program || d.programIsTimer {
		name += " (program)"
	}
	id = d.t.AddRegion(name)
	d.t.Region(id).Program = true
	return d.t.AddPath(trial.None, id)
}
