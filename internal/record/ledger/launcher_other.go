//go:build !linux

package ledger

func peerProcess(int) string { return "" }
