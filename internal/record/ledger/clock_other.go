//go:build !linux

package ledger

const monotonicAtBirth = 1

func kernelTrustsCounter() bool { return false }
