//go:build unix

package ledger

import "golang.org/x/sys/unix"

// plainMemory stays off the heap, so that it does not change when the program collects garbage.
func plainMemory(_, size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}
