package classify

import (
	"slices"
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestHostsUnderEveryToolsKey(t *testing.T) {
	for _, key := range []string{"Hostname", "hostname", "host", "Node Name"} {
		run := trialtest.Tree(t, map[string]trialtest.Seconds{"0": nil, "0.0.1": nil, "0.0.2": nil, "1": nil, "2": nil})
		run.Metadata[key] = "shared"
		trialtest.Thread(t, run, "0").SetMetadata(key, "first")
		trialtest.Thread(t, run, "0.0.2").SetMetadata(key, "own")
		trialtest.Thread(t, run, "2").Host = "stated"
		var hosts []string
		for _, th := range run.Threads() {
			hosts = append(hosts, Host(run, th))
		}
		if want := []string{"first", "first", "own", "shared", "stated"}; !slices.Equal(hosts, want) {
			t.Errorf("%s: the hosts are %q, want %q", key, hosts, want)
		}
	}
}

func TestKindsAndParents(t *testing.T) {
	want := map[string]struct {
		kind   trial.ThreadKind
		parent string
	}{
		"0.0.0":  {trial.MainThread, ""},
		"0.0.1":  {trial.WorkerThread, "0.0.0"},
		"0.0.12": {trial.MergedThreads, "0.0.0"},
		"0.1.0":  {trial.MergedProcesses, ""},
		"0.1.1":  {trial.MergedProcesses, "0.1.0"},
		"1.0.12": {trial.WorkerThread, "1.0.0"},
	}
	run := trial.New()
	for name := range want {
		trialtest.Thread(t, run, name)
	}
	trialtest.Thread(t, run, "0").SetMetadata("Merged Threads", "11,12")
	trialtest.Thread(t, run, "0.1.0").SetMetadata("Merged Processes", "40")
	Trial(run)
	for _, th := range run.Threads() {
		parent := ""
		if th.Parent != nil {
			parent = th.Parent.String()
		}
		if w := want[th.ID.String()]; th.Kind != w.kind || parent != w.parent {
			t.Errorf("thread %s has the kind %d and the parent %q, want %+v", th.ID, th.Kind, parent, w)
		}
	}
}
