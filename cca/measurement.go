package cca

// Measurement is the port through which components measure themselves. It and
// the interfaces that it makes keep the names of the port's SIDL definition, and
// any tool may stand behind them. [TauMeasurement] is stint's.
type Measurement interface {
	CreateTimer() Timer
	CreateTimerWithName(name string) Timer
	CreateTimerWithNameType(name, typ string) Timer
	CreateTimerWithNameTypeGroup(name, typ, group string) Timer
	CreateQuery() Query
	CreateEvent() Event
	CreateEventWithName(name string) Event
	CreateControl() Control
}

// A Timer measures the code between Start and Stop, which one goroutine must
// call. It is listed as "name type", and may be changed while it runs.
type Timer interface {
	Start()
	Stop()
	SetName(name string)
	GetName() string
	SetType(typ string)
	GetType() string
	SetGroupName(group string)
	GetGroupName() string
	SetGroupID(id uint64)
	GetGroupID() uint64
}

// An Event keeps the count, minimum, maximum, mean and sum of squares of its values.
type Event interface {
	SetName(name string)
	Trigger(value float64)
}

// Control turns timers on and off by group.
type Control interface {
	EnableGroupID(id uint64)
	DisableGroupID(id uint64)
	EnableGroupName(group string)
	DisableGroupName(group string)
	EnableAllGroups()
	DisableAllGroups()
}

// A Query sees every timer of the process, whichever API made it. Timers that
// are running count up to now, and go on.
type Query interface {
	GetTimerNames() []string
	GetCounterNames() []string
	GetTimerData(timers []string) TimerData

	// DumpProfileData writes dump.N.C.T.
	DumpProfileData() error
	// DumpProfileDataPrefix writes PREFIX.N.C.T.
	DumpProfileDataPrefix(prefix string) error
	// DumpProfileDataIncremental puts the time in the name, so that dumps form a series.
	DumpProfileDataIncremental() error
	// DumpTimerNames writes dump_functionnames_n,c,t.N.C.T.
	DumpTimerNames() error
	// DumpTimerData dumps these timers alone.
	DumpTimerData(timers []string) error
	// DumpTimerDataIncremental is DumpTimerData with the time in the name.
	DumpTimerDataIncremental(timers []string) error
}

// TimerData is what some timers have measured, in the order in which they were asked for.
type TimerData struct {
	// The values are indexed [timer][counter]. Times are in microseconds, as TAU's are.
	CounterExclusive, CounterInclusive [][]float64
	NumCalls, NumChildCalls            []int64
	CounterNames                       []string
}
