package ledger

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// createFile keeps the file open and locked for as long as its storage is in use:
// the lock tells watchers that the process lives.
func createFile(dir string) (storage, error) {
	file, err := createLocked(dir, os.Getpid())
	return fileStorage(file), err
}

func createLocked(dir string, pid int) (*os.File, error) {
	_ = os.Mkdir(dir, 0o700) // in case the node's local storage has just been emptied
	file, err := os.CreateTemp(dir, strconv.Itoa(pid)+"-*"+Extension)
	if err != nil {
		return nil, err
	}
	if err := retry(func() error { return unix.Flock(int(file.Fd()), unix.LOCK_EX) }); err != nil {
		return nil, errors.Join(&fs.PathError{Op: "lock", Path: file.Name(), Err: err}, file.Close(), os.Remove(file.Name()))
	}
	return file, nil
}

func fileStorage(file *os.File) storage {
	return func(offset, size int) ([]byte, error) {
		// Writing zeros reserves the space on any file system. Without it, a full disk would be a SIGBUS.
		if _, err := file.WriteAt(make([]byte, size), int64(offset)); err != nil {
			return nil, err
		}
		return unix.Mmap(int(file.Fd()), int64(offset), size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
}

func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
