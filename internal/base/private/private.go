// Package private finds a user's own folders in places that all users share.
package private

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// TempPath returns the path of NAME-UID among the temporary files.
func TempPath(name string) string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("%s-%d", name, os.Geteuid()))
}

// TempFolder returns the folder at [TempPath], making it if need be.
func TempFolder(name string) (string, error) {
	folder := TempPath(name)
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	if !IsOwnFolder(folder) {
		return "", fmt.Errorf("%s belongs to someone else", folder)
	}
	return folder, nil
}

// IsOwnFolder guards against what another user has put in the place of a folder.
func IsOwnFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && isOwn(info)
}
