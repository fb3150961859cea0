//go:build !linux

package ledger

// UsageOf knows nothing outside Linux.
func UsageOf(int) Usage { return Usage{} }
