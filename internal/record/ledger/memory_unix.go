//go:build unix

package ledger

import "golang.org/x/sys/unix"

// plainMemory keeps a large ledger off the heap, where it would change when the
// program collects garbage. The first segment comes from the heap, which does not fail.
func plainMemory(offset, size int) ([]byte, error) {
	if offset == 0 {
		return heapMemory(size), nil
	}
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}
