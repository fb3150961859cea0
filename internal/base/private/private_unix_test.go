//go:build unix

package private

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTempFolderIsMadeOnceAndClosedToOthers(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for range 2 {
		folder, err := TempFolder("runs")
		if err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(folder); err != nil || info.Mode().Perm() != 0o700 || folder != TempPath("runs") {
			t.Errorf("%s is %v, %v", folder, info, err)
		}
	}
}

func TestWhatStandsInTheFoldersPlaceIsRefused(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	plants := map[string]func(path string) error{
		"link": func(path string) error { return os.Symlink(filepath.Dir(path), path) },
		"file": func(path string) error { return os.WriteFile(path, nil, 0o600) },
	}
	if os.Geteuid() == 0 {
		plants["foreign"] = func(path string) error {
			_ = os.Mkdir(path, 0o777) // Chown reports it
			return os.Chown(path, 1, 1)
		}
	}
	for name, plant := range plants {
		if err := plant(TempPath(name)); err != nil {
			t.Fatal(err)
		}
		if folder, err := TempFolder(name); err == nil {
			t.Errorf("%s is taken for the user's folder", folder)
		}
	}
}
