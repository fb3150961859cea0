package spell

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"tau", "gprof", "pprof", "cube", "hpctoolkit", "TIME"}
	for word, want := range map[string]string{
		"tua": "tau", "gporf": "gprof", "cubex": "cube", "HPCTookit": "hpctoolkit", "time": "TIME",
		"vtune": "", "x": "", "": "",
	} {
		if got := Nearest(word, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
