//go:build !(amd64 || arm64) || purego

package ledger

const hasCounter = false

// Counter would read the CPU's counter.
func Counter() uint64 { return 0 }
