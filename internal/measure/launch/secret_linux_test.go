package launch_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// holdsNo looks through files as they lie on disk, and through the packed ledgers at their end.
func (s *site) holdsNo(text, pattern string) {
	s.Helper()
	paths, _ := filepath.Glob(filepath.Join(s.dir, pattern))
	if len(paths) == 0 {
		s.Errorf("no file matches %s", pattern)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		s.must(err)
		if at := bytes.Index(content, []byte("\n\x1f\x8b")); at >= 0 {
			packed, err := gzip.NewReader(bytes.NewReader(content[at+1:]))
			s.must(err)
			ledgers, err := io.ReadAll(packed)
			s.must(err)
			content = append(content, ledgers...)
		}
		if bytes.Contains(content, []byte(text)) {
			s.Errorf("%s holds %q", path, text)
		}
	}
}

func TestSecretsAreNotWritten(t *testing.T) {
	s := newSite(t)
	const args, masked = ` --token 'a QZX' postgres://ann:QZX@db/runs --tokens 512`, ` --token *** postgres://ann:***@db/runs --tokens 512`
	for _, program := range []string{timers(t), "gotimers"} {
		s.shell(`stint run -o ` + program + `.out --tag api_key=QZX -- ` + program + args).expect(0)
		s.holdsNo("QZX", program+".out/*")
		if got := s.open(program + ".out").Metadata["Command Line"]; got != program+masked {
			t.Errorf("the command line is %q", got)
		}
	}
	s.shell(`stint run -o script -- sh -c 'TOKEN=QZX; echo $TOKEN'`).expect(0).prints("QZX\n")
	s.holdsNo("QZX", "script/*")

	// The runtime keeps 4095 bytes of a command line, which end here between the password and the @.
	s.shell(`TAU_METADATA='<password=QZX>' timers ` + strings.Repeat("x", 4066) + ` postgres://ann:QZXQZXQZX@db`).expect(0)
	s.holdsNo("QZX", "profile.*")
}
