package wellknown

import (
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestMetadataOfAThreadAndOfItsProcess(t *testing.T) {
	run := trial.New()
	run.Metadata["pid"] = "all"
	trialtest.Thread(t, run, "0").SetMetadata("pid", "first")
	trialtest.Thread(t, run, "2.0.1").SetMetadata("pid", "own")
	for name, want := range map[string][2]string{
		"0":     {"first", "first"},
		"0.0.1": {"all", "first"},
		"0.1.0": {"all", "all"},
		"2.0.1": {"own", "own"}, // its process has no first thread
	} {
		th := trialtest.Thread(t, run, name)
		if got := [2]string{Metadata(run, th, "pid"), ProcessMetadata(run, th, "pid")}; got != want {
			t.Errorf("thread %s has %q, want %q", name, got, want)
		}
	}
}
