package proxygen

import (
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/measure/selection"
)

func TestChoose(t *testing.T) {
	excluding := func(name string) (rules selection.Rules) {
		rules.Routines.Exclude = []selection.Pattern{{Text: name}}
		return rules
	}
	for name, c := range map[string]struct {
		request       Request
		want, warning string
	}{
		"all, without arguments":      {Request{}, "Solve() Close()", ""},
		"-m keeps arguments":          {Request{MasterMind: true}, "Solve(n) Close()", ""},
		"an exclusion":                {Request{Select: excluding("Close")}, "Solve()", ""},
		"a misspelt pattern":          {Request{Select: excluding("close")}, "Solve() Close()", "no pattern"},
		"-m with no argument to time": {Request{MasterMind: true, Select: excluding("Solve")}, "Close()", "-m has no effect"},
	} {
		named := func(name string, arguments ...string) *Method {
			return &Method{Listed: name, Arguments: arguments, NamedBy: func(p selection.Pattern) bool { return p.MatchesRoutine(name) }}
		}
		p := Proxy{Methods: []*Method{named("Solve", "n"), named("Close")}}
		p.Choose(&c.request)
		var timed []string
		for _, m := range p.Methods {
			if m.Timed {
				timed = append(timed, m.Listed+"("+strings.Join(m.Arguments, ",")+")")
			}
		}
		warnings := strings.Join(p.Warnings, "\n")
		if got := strings.Join(timed, " "); got != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: times %s and warns %q; want %s and %q", name, got, warnings, c.want, c.warning)
		}
	}
}

func TestAScopeGivesNoNameTwice(t *testing.T) {
	s := NewScope("n", "n3")
	if got, want := []string{s.Take("m"), s.Take("n"), s.Take("n"), s.Take("n2")}, []string{"m", "n2", "n4", "n22"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
