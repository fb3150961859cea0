package cca

import "github.com/stint/stint"

// measurementPort is the name under which a [Measurement] is provided and used.
const measurementPort = "MeasurementPort"

// TauMeasurement is the [Measurement] that stint stands behind, and the component
// that provides it as MeasurementPort. It also serves without a framework.
type TauMeasurement struct{}

// SetServices provides MeasurementPort.
func (m TauMeasurement) SetServices(services *Services) {
	Provide[Measurement](services, measurementPort, m)
}

// CreateTimer returns a new timer, to be named later.
func (m TauMeasurement) CreateTimer() Timer { return m.CreateTimerWithName("") }

// CreateTimerWithName returns the timer with this name.
func (m TauMeasurement) CreateTimerWithName(name string) Timer {
	return m.CreateTimerWithNameType(name, "")
}

// CreateTimerWithNameType returns the timer that is listed as "name typ".
func (m TauMeasurement) CreateTimerWithNameType(name, typ string) Timer {
	return m.CreateTimerWithNameTypeGroup(name, typ, "")
}

// CreateTimerWithNameTypeGroup is CreateTimerWithNameType in a group other than TAU_USER.
func (TauMeasurement) CreateTimerWithNameTypeGroup(name, typ, group string) Timer {
	return timer{stint.NewTimer(name, stint.WithType(typ), stint.WithGroup(group))}
}

// CreateEvent returns a new event, to be named later.
func (TauMeasurement) CreateEvent() Event { return stint.NewEvent("") }

// CreateEventWithName returns the event with this name.
func (TauMeasurement) CreateEventWithName(name string) Event { return stint.NewEvent(name) }

// CreateQuery returns a view of the process's timers.
func (TauMeasurement) CreateQuery() Query { return query{} }

// CreateControl returns the switches of the process's groups.
func (TauMeasurement) CreateControl() Control { return control{} }

type timer struct{ *stint.Timer }

func (t timer) GetName() string           { return t.Name() }
func (t timer) GetType() string           { return t.Type() }
func (t timer) SetGroupName(group string) { t.SetGroup(group) }
func (t timer) GetGroupName() string      { return t.Group() }
func (t timer) GetGroupID() uint64        { return t.GroupID() }

type control struct{}

func (control) EnableGroupID(id uint64)       { stint.EnableGroupID(id) }
func (control) DisableGroupID(id uint64)      { stint.DisableGroupID(id) }
func (control) EnableGroupName(group string)  { stint.EnableGroup(group) }
func (control) DisableGroupName(group string) { stint.DisableGroup(group) }
func (control) EnableAllGroups()              { stint.EnableAll() }
func (control) DisableAllGroups()             { stint.DisableAll() }

type query struct{}

func (query) GetTimerNames() []string   { return stint.TimerNames() }
func (query) GetCounterNames() []string { return stint.CounterNames() }

func (query) GetTimerData(timers []string) TimerData {
	data := TimerData{CounterNames: stint.CounterNames()}
	if len(timers) == 0 { // to stint.Query, that would mean all
		return data
	}
	for _, t := range stint.Query(timers...) {
		data.CounterExclusive = append(data.CounterExclusive, inMicroseconds(t.Exclusive))
		data.CounterInclusive = append(data.CounterInclusive, inMicroseconds(t.Inclusive))
		data.NumCalls = append(data.NumCalls, t.Calls)
		data.NumChildCalls = append(data.NumChildCalls, t.ChildCalls)
	}
	return data
}

// inMicroseconds converts the first counter, which is the time.
func inMicroseconds(counters []float64) []float64 {
	counters[0] *= 1e6
	return counters
}

func (query) DumpProfileData() error { return stint.Dump(stint.DumpOptions{}) }

func (query) DumpProfileDataPrefix(prefix string) error {
	return stint.Dump(stint.DumpOptions{Prefix: prefix})
}

func (query) DumpProfileDataIncremental() error {
	return stint.Dump(stint.DumpOptions{Timestamp: true})
}

func (query) DumpTimerNames() error { return stint.DumpTimerNames() }

func (query) DumpTimerData(timers []string) error { return dumpTimers(timers, false) }

func (query) DumpTimerDataIncremental(timers []string) error { return dumpTimers(timers, true) }

func dumpTimers(timers []string, timestamp bool) error {
	return stint.Dump(stint.DumpOptions{Timers: append([]string{}, timers...), Timestamp: timestamp}) // nil would mean all
}
