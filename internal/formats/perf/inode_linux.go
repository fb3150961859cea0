package perf

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// inodeOf also returns the generation, which tells a new file from a removed one that had its inode. Not every file system has one.
func inodeOf(file *os.File, info os.FileInfo) (inode, generation uint64, hasGeneration bool) {
	const getVersion = unix.FS_IOC_GETFLAGS&^0xff00 | 'v'<<8 // FS_IOC_GETVERSION, which differs in its type alone
	var version [2]uint32                                    // the call is declared with a long, but stores an int
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, file.Fd(), getVersion, uintptr(unsafe.Pointer(&version)))
	return info.Sys().(*syscall.Stat_t).Ino, uint64(version[0]), errno == 0
}
