package formats_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
)

func TestReportLines(t *testing.T) {
	for content, want := range map[string][]string{
		"a\r\n\r\nb":                          {"a", "", "b"},
		"a\r\rb\r":                            {"a", "", "b"},
		"50%\r99%\nb\n":                       {"50%\r99%", "b"},
		"\x1b[1;32ma\u00a0b\x1b[0m\n\x1b[m\n": {"a b", ""},
		strings.Repeat("x", 70_000) + "\r\n":  {strings.Repeat("x", 70_000)},
	} {
		var got []string
		err := formats.NewMemoryFile("a", []byte(content)).ReadReport(func(lines *formats.Lines) error {
			for lines.Next() {
				got = append(got, lines.Text())
			}
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%.20q: got %.20q, %v; want %.20q", content, got, err, want)
		}
	}
}
