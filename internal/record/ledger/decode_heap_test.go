package ledger

import "testing"

func TestOnlySteadyGrowthUntilTheEndIsGrowth(t *testing.T) {
	type span struct{ from, to, bytes float64 } // of a life of 1
	for name, c := range map[string]struct {
		spans []span
		want  bool
	}{
		"all along":                {[]span{{0, 1, 100}}, true},
		"after a long start":       {[]span{{0.6, 1, 100}}, true},
		"beside blocks that go":    {[]span{{0, 1, 1000}, {0.01, 1, -900}}, true},
		"at the start":             {[]span{{0, 0.1, 100}}, false},
		"in the first half":        {[]span{{0, 0.5, 100}}, false},
		"at the end":               {[]span{{0.9, 1, 100}}, false},
		"at the start and the end": {[]span{{0, 0.05, 100}, {0.95, 1, 100}}, false},
		"a pool that is renewed":   {[]span{{0, 0.01, 100}, {0, 1, 1000}, {0, 1, -1000}}, false},
		"all of it is freed":       {[]span{{0, 0.9, 100}, {0.9, 1, -100}}, false},
	} {
		var p pile
		for _, s := range c.spans {
			for i := range 100 {
				age := s.from + (s.to-s.from)*float64(i)/100
				p = pile{p.samples + 1, p.bytes + s.bytes, p.byAge + s.bytes*age, p.byAgeSquared + s.bytes*age*age}
			}
		}
		if p.isGrowing(1) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestWhatADestructorFreesAtTheEndHasStillGrown(t *testing.T) {
	for name, c := range map[string]struct {
		from, to, peak, freed float64 // of a life of 1
		want                  bool
	}{
		"all along":              {0, 0.98, 0.98, 0.99, true},
		"after a long start":     {0.5, 0.98, 0.98, 0.985, true},
		"long before the end":    {0, 0.7, 0.7, 0.71, false},
		"at the start":           {0, 0.1, 0.95, 0.96, false},
		"at once, in the middle": {0.5, 0.51, 0.9, 0.9, false},
		"at the end":             {0.9, 0.98, 0.98, 0.99, false},
	} {
		p := pile{samples: 100}
		for i := range 100 {
			age := c.from + (c.to-c.from)*float64(i)/100
			p.byAge, p.byAgeSquared = p.byAge+age-c.freed, p.byAgeSquared+age*age-c.freed*c.freed
		}
		if p.grewUntilPeak(100, c.peak, 1) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}
