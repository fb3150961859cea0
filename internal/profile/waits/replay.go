package waits

// A replay runs a window again on a network that takes no time.
type replay struct {
	*window
	next    []int32 // each thread's first step that has not ended; its ideal begin is known
	pending []int32 // the first of that step's parts that may still hold it up
	now     []int64 // when that step can end, as far as is known
	blocked []bool
}

// idealLength returns how long the window would have lasted.
func (w *window) idealLength() int64 {
	threads := len(w.threads)
	r := replay{w, append([]int32(nil), w.first[:threads]...), make([]int32, threads), make([]int64, threads), make([]bool, threads)}
	for t := range threads {
		r.now[t] = w.start
		if at := r.next[t]; at < w.first[t+1] {
			r.now[t] = min(max(w.start, w.steps[at].after), w.end)
			r.arrive(int32(t))
		}
	}
	end := w.start
	for t := range threads {
		if r.runTo(int32(t), w.first[t+1]); w.leads[t] {
			end = max(end, r.now[t])
		}
	}
	return end - w.start
}

func (r *replay) arrive(t int32) {
	s := &r.steps[r.next[t]]
	r.now[t] += span{s.after, s.begin}.within(r.span).length()
	s.ideal, r.pending[t] = r.now[t], 0
}

// runTo advances a thread to a step, and the others as far as that takes.
func (r *replay) runTo(thread, target int32) {
	type goal struct{ thread, step int32 }
	goals := []goal{{thread, target}}
	for len(goals) > 0 {
		t := goals[len(goals)-1].thread
		if r.blocked[t] = r.next[t] < goals[len(goals)-1].step; !r.blocked[t] {
			goals = goals[:len(goals)-1]
		} else if needed := r.tryToEnd(t); needed != none {
			goals = append(goals, goal{r.steps[needed].thread, needed})
		} else if r.next[t]++; r.next[t] < r.first[t+1] {
			r.arrive(t)
		}
	}
}

// tryToEnd returns a step that must begin before the thread's can end, or none.
func (r *replay) tryToEnd(t int32) int32 {
	s, parts := &r.steps[r.next[t]], r.partsOf(r.next[t])
	if s.begin >= r.end {
		return none
	}
	for ; int(r.pending[t]) < len(parts); r.pending[t]++ {
		p := parts[r.pending[t]]
		switch g := &r.groups[p.group]; p.role {
		case Receive:
			if !r.await(g.source, s, &r.now[t]) {
				return g.source
			}
		case All, Sink:
			for members := r.membersOf(g); int(g.next) < len(members); g.next++ {
				if !r.await(members[g.next], s, &g.ideal) {
					return members[g.next]
				}
			}
			r.now[t] = max(r.now[t], g.ideal)
		}
	}
	// Whether any other operation has to wait is up to the library, so only what happened counts.
	if !r.await(s.cause, s, &r.now[t]) {
		return s.cause
	}
	return none
}

// await raises a moment to a partner's ideal begin, or reports that this is not known yet.
// A partner that cannot have held the step up, by the clocks or because it waits for it, is passed over.
func (r *replay) await(partner int32, s *step, moment *int64) bool {
	if partner == none || r.steps[partner].begin > s.end+int64(r.error) {
		return true
	}
	if p := &r.steps[partner]; partner > r.next[p.thread] {
		return r.blocked[p.thread]
	}
	*moment = max(*moment, r.steps[partner].ideal)
	return true
}

// criticalPath walks back from the window's end, and changes threads at every wait.
// It reports the spans of work before a step, and of transfer in it.
func (w *window) criticalPath(work, transfer func(*step, span)) {
	at := w.lastToWork()
	for moment, left := w.end, len(w.steps); at != none && moment > w.start && left > 0; left-- {
		s := &w.steps[at]
		work(s, span{s.after, min(s.begin, moment)}.within(w.span))
		if moment = min(s.after, moment); at == w.first[s.thread] {
			return
		}
		at--
		s = &w.steps[at]
		transfer(s, span{w.waitsUntil(s), moment}.within(w.span))
		if moment = min(w.waitsUntil(s), moment); s.cause != none {
			at = s.cause
		}
	}
}

// lastToWork returns the step whose gap reaches furthest toward the window's end.
func (w *window) lastToWork() int32 {
	last, reach := int32(none), w.start
	for t := range w.threads {
		for at := w.first[t+1] - 1; w.leads[t] && at >= w.first[t]; at-- {
			if s := &w.steps[at]; s.after < w.end {
				if min(s.begin, w.end) > reach {
					last, reach = at, min(s.begin, w.end)
				}
				break
			}
		}
	}
	return last
}
