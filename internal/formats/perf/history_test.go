package perf

import (
	"testing"

	"github.com/stint/stint/trial"
)

func TestAddressesMeanWhatWasMappedAtTheTime(t *testing.T) {
	mmap := func(time uint64, pid int, start, end uint64, name string) change {
		return change{kind: recordMmap2, time: time, task: taskID{pid, pid}, mapping: mapping{start: start, end: end}, name: name}
	}
	h := history{changes: []change{ // out of order, as in a file
		mmap(50, 2, 0x100, 0x200, "exec"),
		{kind: recordComm, time: 40, task: taskID{2, 2}, exec: true},
		mmap(30, 1, 0x180, 0x190, "later"),
		{kind: recordFork, time: 20, task: taskID{2, 2}, parent: taskID{1, 1}},
		mmap(10, 1, 0x100, 0x900, "first"),
	}}
	h.replay(newNamer(trial.New(), nil, nil, nil))
	for _, c := range []struct {
		pid           int
		time, address uint64
		want          string
	}{
		{1, 5, 0x185, ""}, {1, 15, 0x185, "first"}, {1, 35, 0x185, "later"}, {1, 35, 0x195, "first"},
		{2, 35, 0x185, "first"}, {2, 55, 0x185, "exec"}, {2, 55, 0x800, ""}, {3, 55, 0x185, ""},
	} {
		got := ""
		if m := h.imageAt(c.pid, c.time).find(c.address, c.time); m != nil {
			got = m.module.path
		}
		if got != c.want {
			t.Errorf("%+v: the module is %q", c, got)
		}
	}
}
