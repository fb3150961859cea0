package clock

import (
	"testing"

	"github.com/stint/stint/trial"
)

func TestNamed(t *testing.T) {
	for metric, want := range map[string]Clock{
		"TIME": Wall, "P_WALL_CLOCK_TIME": Wall, "REALTIME (sec)": Wall,
		"CPU_TIME": CPU, "P_VIRTUAL_TIME": CPU, "task-clock": CPU,
		"utime": "user CPU time", "sys time": "system CPU time", "off-cpu": "blocked time", "GKER (sec)": "GPU time",
	} {
		if got := Named("tau", metric); got != want {
			t.Errorf("%s is %q, want %q", metric, got, want)
		}
	}
}

func TestOf(t *testing.T) {
	time := trial.Metric{Name: "time", Unit: trial.Seconds}
	for _, c := range []struct {
		format, origin string
		metric         trial.Metric
		want           Clock
	}{
		{"cube", "", time, Wall},
		{"gprof", "", time, CPU},
		{"trial", "gprof", time, CPU},
		{"cube", "", trial.Metric{Name: "time", Unit: trial.Seconds, Description: "CPU time, from samples"}, CPU},
		{"tau", "", trial.Metric{Name: "CPU cycles", Unit: trial.Count}, ""},
	} {
		if got := Of(&trial.Trial{Format: c.format, Origin: c.origin}, &c.metric); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
