package lazyregexp

import (
	"testing"
)

func TestAPatternIsCompiledAtItsFirstUse(t *testing.T) {
	if got := New(`(\d+) ms`).FindStringSubmatch("took 12 ms"); len(got) != 2 || got[1] != "12" {
		t.Errorf("got %q", got)
	}
	wrong := New(`(`)
	defer func() {
		if recover() == nil {
			t.Error("a wrong pattern can be used")
		}
	}()
	wrong.MatchString("")
}
