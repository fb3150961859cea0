//go:build !unix

package ledger

func plainMemory(_, size int) ([]byte, error) { return bytesOf(make([]cell, size/cellSize)), nil }
