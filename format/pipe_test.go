//go:build unix

package format_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stint/stint/format"
)

func TestPipes(t *testing.T) {
	enter(t, tree{"profile.0.0.0": timeProfile})
	must(t, syscall.Mkfifo("pipe", 0o600))
	tr, err := format.Open(".") // would wait for ever if it looked into the pipe
	must(t, err)

	written := make(chan error)
	go func() {
		_, err := format.Write(tr, "trial", "pipe")
		written <- err
	}()
	copied, err := format.Open("pipe")
	must(t, err)
	must(t, <-written)
	if info, err := os.Stat("pipe"); err != nil || info.Mode().IsRegular() || copied.Origin != "tau" {
		t.Errorf("the pipe was replaced (%v), or gave a trial from %q", err, copied.Origin)
	}
}
