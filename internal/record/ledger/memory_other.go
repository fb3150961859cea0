//go:build !unix

package ledger

func plainMemory(_, size int) ([]byte, error) { return heapMemory(size), nil }
