package wiring

import (
	"fmt"
	"strings"
	"testing"
)

const sample = `#!ccaffeine bootstrap file.
path append "$HOME/my components"
repository get-global Driver

create Driver driver # the only one
connect driver Out driver In
go driver Go
quit
this is never read
`

func describe(text string) (string, error) {
	script, err := Parse("rc", strings.NewReader(text))
	if err != nil {
		return "", err
	}
	var described strings.Builder
	for _, c := range script.commands {
		fmt.Fprintf(&described, "%d %s %q\n", c.line, c.form.words, c.args)
	}
	return described.String(), nil
}

func TestParse(t *testing.T) {
	const want = `2 path append ["$HOME/my components"]
3 repository get-global ["Driver"]
5 create ["Driver" "driver"]
6 connect ["driver" "Out" "driver" "In"]
7 go ["driver" "Go"]
`
	for _, text := range []string{
		sample,
		"\uFEFF" + strings.ReplaceAll(sample, "\n", " \r\n\t"),
		strings.NewReplacer("create ", "CREATE\t", "path append", "Path  Append").Replace(sample),
		strings.Split(sample, "\nquit")[0],
	} {
		if got, err := describe(text); got != want {
			t.Errorf("%q gives %v\n%s", text, err, got)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\nconect a b c d":                 `rc:2: no command "conect"; did you mean "connect"?`,
		"repository get-globl A":           `rc:1: no command "repository get-globl"; did you mean "repository get-global"?`,
		"connect a b c":                    `rc:1: "connect a b c" does not have the form "connect USER USES_PORT PROVIDER PROVIDES_PORT"`,
		`create "" a`:                      `rc:1: "create  a" does not have the form "create CLASS NAME"`,
		"go a \"b\x00c\"":                  `rc:1: the line holds a zero byte or a lone CR; save the script as UTF-8, with LF or CRLF`,
		strings.Repeat("a", maxLineSize+1): "rc:1: the line is over the limit of 64 KiB",
	} {
		if _, err := describe(text); err == nil || err.Error() != want {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := describe(text); err != nil && !strings.HasPrefix(err.Error(), "rc:") {
			t.Errorf("the error does not name the script: %v", err)
		}
	})
}
