package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func writing(text string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	}
}

func checkContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

// heedModes makes modes count for this test even if root runs it. Its thread ends with it.
func heedModes(t *testing.T) {
	runtime.LockOSThread()
	header, none := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	must(t, unix.Capset(&header, &none[0]))
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "short"), os.Symlink("../new", "a/b/link"))
	for _, text := range []string{"the link leads nowhere", "now it leads to a file"} {
		must(t, Write("short/link", writing(text, nil)))
		checkContent(t, "a/new", text)
	}
}

func TestAnOpenFileIsAddedTo(t *testing.T) {
	t.Chdir(t.TempDir())
	log, err := os.Create("log")
	must(t, err)
	defer log.Close()
	must(t, writing("first ", nil)(log), Write(fmt.Sprint("/dev/fd/", log.Fd()), writing("second", nil)))
	checkContent(t, "log", "first second")
}

func TestAReadOnlyFileStays(t *testing.T) {
	t.Chdir(t.TempDir())
	heedModes(t)
	must(t, os.WriteFile("kept", []byte("old"), 0o444))
	if err := Write("kept", writing("new", nil)); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("Write fails with %v", err)
	}
	checkContent(t, "kept", "old")
}

func TestAFileInAClosedFolderIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	heedModes(t)
	must(t, os.WriteFile("file", []byte("old"), 0o666), os.Chmod(".", 0o555))
	defer func() { must(t, os.Chmod(".", 0o755)) }()
	if err := Write("file", writing("cut", io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("Write fails with %v", err)
	}
	checkContent(t, "file", "old")
	for _, text := range []string{"a longer text", "short"} {
		must(t, Write("file", writing(text, nil)))
		checkContent(t, "file", text)
	}
}
