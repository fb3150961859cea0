package paraver

import (
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A header alone is believed for this many threads without a record, and for as
// many more as have one.
const maxSilentThreads = 4096

// thread returns nil if the header has no such thread. Each number is from 1.
func (r *reducer) thread(application, task, number uint64) *thread {
	if application-1 < uint64(len(r.header.applications)) {
		if tasks := r.header.applications[application-1]; task-1 < uint64(len(tasks)) && number-1 < uint64(tasks[task-1].threads) {
			return r.threadOf(&tasks[task-1], int(number-1))
		}
	}
	return nil
}

func (r *reducer) threadOf(t *task, number int) *thread {
	index := t.first + number
	if r.threads[index] == nil {
		th := &thread{Thread: r.trial.AddThread(trial.ThreadID{Node: t.rank, Thread: number})}
		r.label(th.Thread, wellknown.HostKey, "NODE", t.node-1)
		r.label(th.Thread, wellknown.LabelKey, "THREAD", index)
		if th.push(event{}, r.root); r.recording != nil && r.recording.threads[th.ID] {
			th.track = &track{}
			th.track.step(0, r.root)
		}
		r.threads[index] = th
	}
	return r.threads[index]
}

func (r *reducer) label(th *trial.Thread, key, level string, index int) {
	if 0 <= index && index < len(r.labels[level]) {
		th.SetMetadata(key, r.labels[level][index])
	}
}

// addSilentThreads adds those that the header lists and no record names.
func (r *reducer) addSilentThreads() {
	heard := len(r.trial.Threads())
	if silent := len(r.threads) - heard; silent > maxSilentThreads+heard {
		r.trial.Warn("%d of the header's %d threads have no record, and are left out", silent, len(r.threads))
		return
	}
	for _, tasks := range r.header.applications {
		for i := range tasks {
			for number := range tasks[i].threads {
				r.threadOf(&tasks[i], number)
			}
		}
	}
}
