//go:build !unix

package private

import "io/fs"

// isOwn trusts the system to keep each user's temporary files apart.
func isOwn(fs.FileInfo) bool { return true }
