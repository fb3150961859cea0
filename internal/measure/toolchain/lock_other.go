//go:build !unix

package toolchain

import "os"

func tryLock(*os.File) bool { return true }
