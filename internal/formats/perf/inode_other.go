//go:build !linux

package perf

import "os"

// inodeOf finds none, since no file of this system can be the one that perf saw.
func inodeOf(*os.File, os.FileInfo) (inode, generation uint64, hasGeneration bool) {
	return 0, 0, false
}
