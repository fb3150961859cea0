// Package proxytest sets up the places in which tests generate and run proxies.
package proxytest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Module copies a folder into a new module, example.com/app, that uses this checkout of stint.
func Module(tb testing.TB, folder string) string {
	tb.Helper()
	const stint = "github.com/stint/stint"
	dir, root := Copy(tb, folder), strings.TrimSpace(Run(tb, ".", "go", "list", "-m", "-f", "{{.Dir}}"))
	for _, name := range []string{"go.mod", "go.sum"} { // the same versions, so nothing need be fetched
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			tb.Fatal(err)
		}
		Write(tb, filepath.Join(dir, name), string(content))
	}
	Run(tb, dir, "go", "mod", "edit", "-module=example.com/app", "-require="+stint+"@v0.0.0", "-replace="+stint+"="+root)
	return dir
}

// Copy returns a temporary copy of a folder.
func Copy(tb testing.TB, folder string) string {
	tb.Helper()
	dir := tb.TempDir()
	if err := os.CopyFS(dir, os.DirFS(folder)); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// Write writes a file, and makes its folder.
func Write(tb testing.TB, path, content string) {
	tb.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		tb.Fatal(err)
	}
}

// Run returns what a command prints, and fails the test if it fails.
func Run(tb testing.TB, dir string, command ...string) string {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s%s", strings.Join(command, " "), err, output, &stderr)
	}
	return string(output)
}

// CheckError fails the test unless the error holds the wanted text, in which "…" stands for anything.
func CheckError(tb testing.TB, err error, want string) {
	tb.Helper()
	if err == nil || !regexp.MustCompile("(?s)"+strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")).MatchString(err.Error()) {
		tb.Errorf("got the error\n%v\nwant\n%s", err, want)
	}
}
