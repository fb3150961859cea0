package trial

// This file names Value and Put for each of the nine kinds.

// Inclusive returns an event's value with that of all it calls.
func (t *Trial) Inclusive(thread ThreadID, event, metric string) (float64, bool) {
	return t.Value(Inclusive, thread, event, metric)
}

// PutInclusive stores what [Trial.Inclusive] returns.
func (t *Trial) PutInclusive(thread ThreadID, event, metric string, value float64) error {
	return t.Put(Inclusive, thread, event, metric, value)
}

// Exclusive returns an event's value without that of what it calls.
func (t *Trial) Exclusive(thread ThreadID, event, metric string) (float64, bool) {
	return t.Value(Exclusive, thread, event, metric)
}

// PutExclusive stores what [Trial.Exclusive] returns.
func (t *Trial) PutExclusive(thread ThreadID, event, metric string, value float64) error {
	return t.Put(Exclusive, thread, event, metric, value)
}

// Calls returns how often an event was called.
func (t *Trial) Calls(thread ThreadID, event string) (float64, bool) {
	return t.Value(Calls, thread, event, "")
}

// PutCalls stores what [Trial.Calls] returns.
func (t *Trial) PutCalls(thread ThreadID, event string, value float64) error {
	return t.Put(Calls, thread, event, "", value)
}

// Subroutines returns how many calls an event made directly.
func (t *Trial) Subroutines(thread ThreadID, event string) (float64, bool) {
	return t.Value(Subroutines, thread, event, "")
}

// PutSubroutines stores what [Trial.Subroutines] returns.
func (t *Trial) PutSubroutines(thread ThreadID, event string, value float64) error {
	return t.Put(Subroutines, thread, event, "", value)
}

// UserEventCount returns how many samples a user event has.
func (t *Trial) UserEventCount(thread ThreadID, event string) (float64, bool) {
	return t.Value(NumEvents, thread, event, "")
}

// PutUserEventCount stores what [Trial.UserEventCount] returns.
func (t *Trial) PutUserEventCount(thread ThreadID, event string, value float64) error {
	return t.Put(NumEvents, thread, event, "", value)
}

// UserEventMax returns a user event's largest sample.
func (t *Trial) UserEventMax(thread ThreadID, event string) (float64, bool) {
	return t.Value(Max, thread, event, "")
}

// PutUserEventMax stores what [Trial.UserEventMax] returns.
func (t *Trial) PutUserEventMax(thread ThreadID, event string, value float64) error {
	return t.Put(Max, thread, event, "", value)
}

// UserEventMin returns a user event's smallest sample.
func (t *Trial) UserEventMin(thread ThreadID, event string) (float64, bool) {
	return t.Value(Min, thread, event, "")
}

// PutUserEventMin stores what [Trial.UserEventMin] returns.
func (t *Trial) PutUserEventMin(thread ThreadID, event string, value float64) error {
	return t.Put(Min, thread, event, "", value)
}

// UserEventMean returns the mean of a user event's samples.
func (t *Trial) UserEventMean(thread ThreadID, event string) (float64, bool) {
	return t.Value(Mean, thread, event, "")
}

// PutUserEventMean stores what [Trial.UserEventMean] returns.
func (t *Trial) PutUserEventMean(thread ThreadID, event string, value float64) error {
	return t.Put(Mean, thread, event, "", value)
}

// UserEventSumSqr returns the sum of the squares of a user event's samples.
func (t *Trial) UserEventSumSqr(thread ThreadID, event string) (float64, bool) {
	return t.Value(SumSqr, thread, event, "")
}

// PutUserEventSumSqr stores what [Trial.UserEventSumSqr] returns.
func (t *Trial) PutUserEventSumSqr(thread ThreadID, event string, value float64) error {
	return t.Put(SumSqr, thread, event, "", value)
}
