package formats_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
)

func TestHasHeading(t *testing.T) {
	heading := lazyregexp.New(`Report \d`)
	for text, want := range map[string]bool{
		"Report 1":                       true,
		"see Report 1\r\n Report 2":      true,
		"```\ncode\n```\nReport 1":       true,
		"It starts with Report 1":        false,
		"For example:\n\n    Report 1":   false,
		"For example:\n```\nReport 1\n":  false,
		"For example:\n\n\tReport 1\n\n": false,
	} {
		if got := formats.HasHeading([]byte(text), heading); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestTail(t *testing.T) {
	content := append(bytes.Repeat([]byte("step\n"), formats.HeadSize), "end"...)
	path := filepath.Join(t.TempDir(), "job.out")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, file := range []*formats.File{formats.NewFile(path), formats.NewMemoryFile("-", content)} {
		if tail := file.Tail(); !bytes.Equal(tail, content[len(content)-formats.HeadSize:]) {
			t.Errorf("%s: the tail has %d bytes, and is not the file's end", file.Path, len(tail))
		}
	}
}
