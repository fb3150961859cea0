package launch

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// groupFolders returns those of this process's control groups that may have a controller's files: its own, and then those around it.
func groupFolders(root fs.FS, controller string) (folders []string) {
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // cgroups(7) has its form
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), controller) {
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			if folders = append(folders, path.Join("sys/fs/cgroup", fields[1], group)); group == "/" {
				break
			}
		}
	}
	return folders
}

// groupCount finds a number in a file that has a name and a number on each line.
func groupCount(content, name string) (count int64, found bool) {
	_, rest, _ := strings.Cut("\n"+content, "\n"+name+" ")
	_, err := fmt.Sscan(rest, &count)
	return count, err == nil
}
