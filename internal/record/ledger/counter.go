//go:build (amd64 || arm64) && !purego

package ledger

const hasCounter = true

// Counter reads the CPU's counter.
func Counter() uint64
