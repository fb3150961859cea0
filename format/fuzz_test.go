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
	f.Add([]byte("#Paraver (1):90_ns:1(2):1:2(1:1,1:1),1\n2:2:1:2:1:5:50000001:2\n2:1:1:1:1:30:50000001:1\n3:1:1:1:1:30:31:2:1:2:1:5:40:64:9\n2:1:1:1:1:35:50000001:0\n" +
		"2:2:1:2:1:40:50000001:0\n2:2:1:2:1:40:50000002:7:50100003:1:50100004:1\n2:1:1:1:1:50:50000002:7:50100004:1\n2:1:1:1:1:90:50000002:0\n"))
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
