//go:build !linux

package ledger

import "errors"

func createFile(string) (storage, error) { return nil, errors.New("a ledger in a file needs Linux") }
