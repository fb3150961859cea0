package report

import (
	"math"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

func TestQuantity(t *testing.T) {
	for _, c := range []struct {
		value float64
		unit  trial.Unit
		want  string
	}{
		{absent, trial.Seconds, "-"},
		{0, trial.Seconds, "0"},
		{-1e-17, trial.Seconds, "~0"},
		{25e-9, trial.Seconds, "25.0 ns"},
		{0.00099949, trial.Seconds, "999 µs"},
		{0.0009996, trial.Seconds, "1.00 ms"},
		{9.996, trial.Seconds, "10.0 s"},
		{-2, trial.Seconds, "-2.00 s"},
		{1234.5, trial.Seconds, "1,235 s"},
		{36_000, trial.Seconds, "10.0 h"},
		{8, trial.Bytes, "8 B"},
		{1536, trial.Bytes, "1.50 KiB"},
		{3 << 30, trial.Bytes, "3.00 GiB"},
		{0.25, trial.Count, "0.25"},
		{999_999, trial.Count, "999,999"},
		{1_234_567, "", "1.23 M"},
		{1e30, "", "1e+30"},
		{math.Inf(1), trial.Bytes, "+Inf B"},
	} {
		if got := quantity(c.value, c.unit).String(); got != c.want {
			t.Errorf("%v %s: got %q, want %q", c.value, c.unit, got, c.want)
		}
	}
}

// FuzzNames puts one text wherever a profile can supply one.
func FuzzNames(f *testing.F) {
	for _, name := range []string{"\x1b[2J\x1b]0;title\a", "a\nb\rc\td\x00", "\u009b31m\u202eevil", "\xff\xc2", strings.Repeat("f<(計", 200), ""} {
		f.Add(name, uint8(20))
	}
	f.Fuzz(func(t *testing.T, name string, extraColumns uint8) {
		r := halo()
		r.Name, r.Incomplete, r.Metadata[name] = name, true, name
		r.spend(r.rank(0), "halo/solve/"+name, 20, 1)
		r.rank(1).Halt = &trial.Halt{Reason: name, Path: r.path("halo/" + name), Seconds: 1}
		r.send(r.rank(0), name, 1000, 1)
		r.Region(r.AddRegion("solve")).Groups = []string{name}
		r.AddMetric(trial.Metric{Name: name, Unit: trial.Unit(name), Description: name})

		screen := terminal.Screen{Width: 60 + int(extraColumns)}
		var all strings.Builder
		for _, view := range []View{Flat, Tree, Callers, User} {
			text := render(t, r.Trial, Options{View: view, Screen: screen})
			checkTableFits(t, text, screen.Width)
			all.WriteString(text + render(t, r.Trial, Options{View: view, Metrics: r.Metrics()}))
		}
		if err := Info(&all, r.Trial, screen); err != nil {
			t.Fatal(err)
		}
		commands := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if strings.ContainsFunc(all.String(), commands) || !utf8.ValidString(all.String()) {
			t.Errorf("the report could command a terminal: %q", all.String())
		}
	})
}

// checkTableFits checks the rows of a report's table, which lie between blank lines.
func checkTableFits(t *testing.T, report string, columns int) {
	t.Helper()
	for block := range strings.SplitSeq(report, "\n\n") {
		if title := strings.TrimSpace(block); !strings.HasPrefix(title, "share ") && !strings.HasPrefix(title, "count ") {
			continue
		}
		for line := range strings.SplitSeq(block, "\n") {
			if width(line) > columns {
				t.Errorf("wider than %d columns: %q", columns, line)
			}
		}
	}
}
