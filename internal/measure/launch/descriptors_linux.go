package launch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// inheritedDescriptors returns those beyond the standard three, and keeps them from stint's helpers.
func inheritedDescriptors() (inherited []int) {
	entries, _ := os.ReadDir("/proc/self/fd") // without it, the command still gets them
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > unix.Stderr && err == nil && flags&unix.FD_CLOEXEC == 0 {
			unix.CloseOnExec(fd)
			inherited = append(inherited, fd)
		}
	}
	return inherited
}

// letGo closes stint's copies of the command's descriptors, so that whoever is at the
// other end sees the command close them. Some stay open for as long as the command has them:
//
//   - Standard error is needed for the summary.
//   - A launcher that saw PMI's socket close would kill stint before it had recorded the command's end.
//   - Closing a file would drop the POSIX locks that stint was started with.
//
// It returns when the command has ended.
func letGo(inherited []int, pid int, ended <-chan struct{}) {
	release(unix.Stdin)
	release(unix.Stdout)
	held := map[int]fs.FileInfo{}
	for _, fd := range append(slices.Clip(inherited), unix.Stderr) {
		switch info, err := os.Stat(ownDescriptor(fd)); {
		case err != nil:
		case fd == unix.Stderr && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0: // no one waits for its end
		case fd != unix.Stderr && info.Mode()&fs.ModeNamedPipe != 0:
			release(fd)
		default:
			held[fd] = info
		}
	}
	// Many programs close standard error just before they exit, so it takes two looks.
	const shortest, longest = 100 * time.Millisecond, 4 * time.Second
	missed := map[int]bool{}
	for pause := shortest; len(held) > 0 && sleep(pause, ended); {
		pause = min(pause+pause/4, longest)
		for fd, info := range held {
			switch {
			case holds(pid, fd, info):
				missed[fd] = false
			case !missed[fd]:
				missed[fd], pause = true, shortest
			default:
				if delete(held, fd); fd == unix.Stderr {
					defer reopenLater(fd)()
				}
				release(fd)
			}
		}
	}
	<-ended
}

func ownDescriptor(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// holds reports whether a process has a file open, probably as fd. One that is closed to us may.
func holds(pid, fd int, file fs.FileInfo) bool {
	dir := fmt.Sprintf("/proc/%d/fd", pid)
	isFile := func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && os.SameFile(info, file)
	}
	if isFile(strconv.Itoa(fd)) {
		return true
	}
	entries, err := os.ReadDir(dir)
	if state := statusField(pid, "State"); err != nil || state == "" || state[0] == 'Z' { // its main thread may have ended alone
		return true
	}
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return isFile(entry.Name()) })
}

// release leaves /dev/null in the place of a standard descriptor.
func release(fd int) {
	if fd > unix.Stderr {
		unix.Close(fd)
	} else {
		reopen(fd, os.DevNull, unix.O_RDWR)
	}
}

func reopen(fd int, path string, flags int) {
	if next, err := unix.Open(path, flags|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.SetNonblock(next, false) // these fail only for a bad descriptor
		_ = unix.Dup3(next, fd, 0)
		unix.Close(next)
	}
}

// reopenLater returns a function that takes up writing to a pipe again, if that still has a reader.
func reopenLater(fd int) func() {
	handle, _ := unix.Open(ownDescriptor(fd), unix.O_PATH|unix.O_CLOEXEC, 0) // this kind counts as no writer
	return func() {
		reopen(fd, ownDescriptor(handle), unix.O_WRONLY|unix.O_NONBLOCK)
		unix.Close(handle)
	}
}
