package launch

import (
	"slices"
	"testing"
	"testing/fstest"
)

// Making the kernel kill for memory takes a control group of one's own, and so root. These files are as the kernel's documents give them.
func TestOOMKillsAreCountedInTheNearestGroup(t *testing.T) {
	for groups, counted := range map[string]string{
		"0::/job/step/task\n":        "sys/fs/cgroup/job/memory.events",
		"4:memory:/slurm/7\n0::/\n":  "sys/fs/cgroup/memory/slurm/7/memory.oom_control",
		"0::/../outside/the/mount\n": "proc/vmstat",
	} {
		root := fstest.MapFS{
			"proc/self/cgroup":                                {Data: []byte(groups)},
			"proc/vmstat":                                     {Data: []byte("pgfault 9\noom_kill 2\n")},
			"sys/fs/cgroup/job/memory.events":                 {Data: []byte("oom 5\noom_kill 2\noom_group_kill 0\n")},
			"sys/fs/cgroup/memory/slurm/7/memory.oom_control": {Data: []byte("oom_kill_disable 0\nunder_oom 0\noom_kill 2\n")},
		}
		w := newOOMWatch(root)
		if kills := w.kills(); kills != nil {
			t.Errorf("%q: earlier kills count: %v", groups, kills)
		}
		root[counted].Data = []byte("oom_kill 4\n")
		if kills := w.kills(); !slices.Equal(kills, []int64{4, 3}) {
			t.Errorf("%q: the kills are %v", groups, kills)
		}
	}
	if kills := newOOMWatch(fstest.MapFS{}).kills(); kills != nil {
		t.Errorf("with no count, the kills are %v", kills)
	}
}
