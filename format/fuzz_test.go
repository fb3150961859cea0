package format_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stint/stint/format"
)

// FuzzOpen shows any content to every format's detection, and gives whatever
// opens to every writer.
func FuzzOpen(f *testing.F) {
	var writers []string
	f.Add(readFile(f, ring+"/profile.1.0.0"))
	f.Add([]byte("[1,0]<stdout>:main;[1,1]<stdout>:b;c 2\n[1,0]<stdout>:a 3\n[0] a;[0] b 1\n 2: a;b 1\n"))
	for _, info := range format.List() {
		if info.Write && !info.Folder {
			var seed bytes.Buffer
			_, err := format.Encode(&seed, ringWithTimeline(), info.Name)
			must(f, err)
			f.Add(seed.Bytes())
			writers = append(writers, info.Name)
		}
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		tr, err := format.Options{Stdin: bytes.NewReader(content)}.Open("-")
		if err != nil {
			if !strings.Contains(err.Error(), "standard input") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		for _, name := range writers {
			_, _ = format.Encode(io.Discard, tr, name) // a writer may refuse, but not panic
		}
	})
}
