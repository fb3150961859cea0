package launch

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"sync/atomic"
	"syscall"
	"time"
)

// An oomWatch follows the kernel's count of the processes that it has killed for lack of memory.
// A SIGKILL alone is no evidence, since schedulers and users send it too. A nil one finds nothing.
type oomWatch struct {
	root    fs.FS
	file    string
	earlier atomic.Int64 // the count of a while ago
}

// newOOMWatch takes the count of this process's control group, or else that of the whole node.
func newOOMWatch(root fs.FS) *oomWatch {
	var files []string
	for _, folder := range groupFolders(root, "memory") { // a group without the controller is counted in the nearest that has it
		files = append(files, path.Join(folder, "memory.oom_control"), path.Join(folder, "memory.events"))
	}
	for _, file := range append(files, "proc/vmstat") {
		w := &oomWatch{root: root, file: file}
		if count, found := w.count(); found {
			w.earlier.Store(count)
			return w
		}
	}
	return nil
}

func (w *oomWatch) count() (count int64, found bool) {
	content, _ := fs.ReadFile(w.root, w.file)
	return groupCount(string(content), "oom_kill")
}

// follow forgets the kills that are too long ago to have been the command's. A large process takes seconds to die.
func (w *oomWatch) follow(ended <-chan struct{}) {
	const memory = 30 * time.Second
	for w != nil {
		count, found := w.count()
		if !sleep(memory, ended) {
			return
		}
		if found {
			w.earlier.Store(count)
		}
	}
}

// kills returns the numbers of the recent ones.
func (w *oomWatch) kills() (numbers []int64) {
	if w == nil {
		return nil
	}
	for count, _ := w.count(); count > w.earlier.Load(); count-- {
		numbers = append(numbers, count)
	}
	return numbers
}

// watchMemory must be called before the command starts.
func (s *session) watchMemory() *oomWatch {
	if s.member == nil || s.launcher != nil {
		return nil
	}
	return newOOMWatch(os.DirFS("/"))
}

// ranOutOfMemory reports whether that is what killed the command. Each kill explains only one death on the node,
// since a launcher then sends SIGKILL to the other ranks.
func (s *session) ranOutOfMemory(end syscall.WaitStatus) bool {
	killed := end.Signaled() && end.Signal() == syscall.SIGKILL
	if !killed && (end.Signaled() || end.ExitStatus() != 128+int(syscall.SIGKILL)) { // as a shell reports its child's
		return false
	}
	for _, number := range s.oom.kills() {
		if !s.member.First(fmt.Sprintf("oom.%x.%d", crc32.ChecksumIEEE([]byte(s.oom.file)), number)) {
			continue
		}
		if !killed {
			s.member.Warn("the kernel killed a process of " + s.program + " for lack of memory")
		}
		return killed
	}
	return false
}
