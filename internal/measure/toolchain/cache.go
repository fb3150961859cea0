package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stint/stint/internal/base/private"
)

// CacheRoot returns the folder under which everything is built.
func CacheRoot() (string, error) {
	root := os.Getenv("STINT_CACHE")
	if root == "" {
		var err error
		if root, err = usualCache(); err != nil {
			return "", fmt.Errorf("no place to build the runtime: %w; set STINT_CACHE to a folder", err)
		}
	}
	root, err := filepath.Abs(root)
	if err == nil && strings.ContainsAny(root, ":;") {
		err = fmt.Errorf("the dynamic loader cannot use the cache %s, as it splits paths at ':' and ';': set STINT_CACHE to another folder", root)
	}
	return root, err
}

// usualCache turns to the temporary files where there is no home to write to, as in many containers and batch jobs.
func usualCache() (string, error) {
	user, err := os.UserCacheDir()
	if root := filepath.Join(user, "stint"); err == nil && os.MkdirAll(root, 0o777) == nil {
		return root, nil
	}
	return private.TempFolder("stint-cache")
}

// An artifact is a folder in the cache. It appears by one rename and never
// changes, so whoever sees it can use it without a lock.
type artifact struct {
	dir   string
	what  string                 // for messages
	build func(dir string) error // fills a temporary folder
}

// ensure builds the artifact unless it is there. Of the processes that ask at
// once, one builds and the others share its result, be that a failure.
func (a artifact) ensure(ctx context.Context, progress io.Writer) error {
	if exists(a.dir) {
		return nil
	}
	lock, err := openLock(a.dir + ".lock")
	if err != nil {
		return unwritable(err)
	}
	defer lock.Close()

	failure := failureNote(a.dir + ".failed")
	earlier := failure.read()
	for !tryLock(lock) && !exists(a.dir) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
	if exists(a.dir) {
		return nil
	}
	if latest := failure.read(); latest != earlier && latest.message != "" {
		return errors.New(latest.message)
	}

	fmt.Fprintf(progress, "stint: building %s (once)\n", a.what)
	if err := a.publish(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err = fmt.Errorf("cannot build %s: %w", a.what, err)
		failure.write(err)
		return err
	}
	return nil
}

func (a artifact) publish() error {
	temp, err := os.MkdirTemp(filepath.Dir(a.dir), ".temp-")
	if err != nil {
		return unwritable(err)
	}
	defer os.RemoveAll(temp)
	// Unlike the temporary one, this folder gets the user's usual permissions, so a cache can be shared.
	dir := filepath.Join(temp, "artifact")
	if err := os.Mkdir(dir, 0o777); err != nil {
		return unwritable(err)
	}
	if err := a.build(dir); err != nil {
		return err
	}
	// Locks may not reach across nodes, so another builder may have won.
	if err := os.Rename(dir, a.dir); err != nil && !exists(a.dir) {
		return unwritable(err)
	}
	return nil
}

func openLock(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
}

func unwritable(err error) error {
	return fmt.Errorf("cannot write to the cache: %w; set STINT_CACHE to a folder that you can write to", err)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// A failureNote is the file in which a builder tells those who waited why it failed.
type failureNote string

type failure struct{ when, message string }

func (n failureNote) read() failure {
	content, _ := os.ReadFile(string(n)) // usually there is none
	when, message, _ := strings.Cut(string(content), "\n")
	return failure{when, message}
}

func (n failureNote) write(err error) {
	// Without the note, each of them finds out for itself.
	_ = os.WriteFile(string(n), fmt.Appendf(nil, "%s\n%v", time.Now().Format(time.RFC3339Nano), err), 0o666)
}
