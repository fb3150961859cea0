package coreset

import "testing"

func TestListsAreReadAsLinuxWritesThem(t *testing.T) {
	for list, count := range map[string]int{"0": 1, "0-3,8": 5, "62-65,127,129-130": 7, "": 0, "3-1": 0, "0,x": 0, "0-99999": 0} {
		if s := Parse(list); s.Len() != count || count > 0 && s.String() != list {
			t.Errorf("%q has %d cores, and reads as %q", list, s.Len(), s)
		}
	}
	if !Parse("1,70").Within(Parse("0-70")) || Parse("1,71").Within(Parse("0-70")) {
		t.Error("Within is wrong")
	}
	if got := Of(func(core int) bool { return core < 2 || core == 100 }).String(); got != "0-1,100" {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("0-3,8,2")
	f.Fuzz(func(t *testing.T, list string) {
		if s := Parse(list); Parse(s.String()).String() != s.String() {
			t.Errorf("%q does not come back", list)
		}
	})
}
