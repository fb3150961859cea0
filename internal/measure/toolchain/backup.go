package toolchain

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// plainPath matches what the loader, the linker and a shell all take as it is.
var plainPath = lazyregexp.New(`^/[\pL\pN/._+@=%-]*$`)

// backupDir returns where the libraries in a folder of the cache have their copies.
// That is among the user's data, since a cache may be deleted at any time.
func (c Core) backupDir(dir string) (string, error) {
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		data = filepath.Join(home, ".local", "share")
	}
	if !plainPath.MatchString(data) {
		return "", fmt.Errorf("the linker's flags cannot name %q", data)
	}
	inCache, err := filepath.Rel(c.path("..", ".."), dir)
	return filepath.Join(data, "stint", inCache), err
}

// searchPath returns where a linked program looks for the libraries of a folder: there, and among the copies.
func (c Core) searchPath(dir string) []string {
	if backup, err := c.backupDir(dir); err == nil && exists(backup) && !c.isInstalled() {
		return []string{dir, backup}
	}
	return []string{dir}
}

// PrepareForLinking lets the programs that are linked with this runtime, and with the module unless that
// is nil, run without `stint run` and without the cache. After an error they still need the cache.
func (c Core) PrepareForLinking(module *FortranModule) (err error) {
	if !c.isInstalled() {
		err = c.backUp(string(c), coreLibrary)
		if module != nil && err == nil {
			err = c.backUp(module.dir, fortranLibrary)
		}
	}
	for _, dir := range c.searchPath(string(c)) {
		linkCommand(dir)
	}
	return err
}

func (c Core) backUp(dir, library string) error {
	backup, err := c.backupDir(dir)
	if err != nil || exists(filepath.Join(backup, library)) {
		return err
	}
	if err := os.MkdirAll(backup, 0o777); err != nil {
		return err
	}
	return copyProgram(filepath.Join(dir, library), filepath.Join(backup, library))
}
