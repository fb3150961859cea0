package collector

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/record/ledger"
)

// When a user's last session ends, systemd's RemoveIPC deletes that user's files in /dev/shm, even
// those of a job that goes on. A deleted file lives while it is open, but cannot get its name back.
// So a small process holds such files open, and links into its /proc/PID/fd stand in their place.

// Whole reports whether the spool still has its manifest.
func (m *Member) Whole() bool { return m.spool.Has(run.ManifestName) }

// Repair puts back what was deleted from the spool: the files that this process
// has open, and the ledgers of ended processes, which the caller gives by path.
func (m *Member) Repair(ended map[string]ledger.Image) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.left || m.locks.lock(gateLock) != nil {
		return
	}
	defer m.locks.unlock(gateLock)
	s := m.spool
	if m.locks.removed() {
		return
	}
	if _ = os.Mkdir(s.Dir(), 0o700); !s.IsOurs() {
		return // a checkpoint reports this and any later failure
	}
	for path, image := range ended {
		if !s.Has(filepath.Base(path)) {
			_ = replace(path, image.Bytes(), 0o600)
		}
	}
	if s.relink(s.deletedFiles()) != nil {
		return
	}
	if s.missesLedger() {
		m.Warn("the node's local storage was emptied during the run, and a process that had just started is missing")
	}
	_ = os.Symlink(m.folder, s.Path(folderName))
	if !m.Whole() {
		_ = s.writeManifest(m.node)
	}
}

// holdRequests keeps the FIFO among the files that Repair finds.
func (m *Member) holdRequests() {
	m.requests, _ = os.OpenFile(m.spool.Path(ledger.RequestsName), unix.O_PATH, 0) // there is none without an heir
}

// deletedFiles returns, by name, the files of the spool that only this process's descriptors lead to.
// It opens them as paths, which hold no lock and are no end of a FIFO.
func (s spool) deletedFiles() map[string]*os.File {
	files := map[string]*os.File{}
	descriptors, _ := filepath.Glob("/proc/self/fd/*") // only a bad pattern fails
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		name, found := s.deletedName(target)
		if !found || files[name] != nil {
			continue
		}
		open, err := os.Stat(descriptor)
		if named, _ := os.Stat(s.Path(name)); err != nil || named != nil && (name != run.LockName || os.SameFile(open, named)) {
			continue
		}
		if file, err := os.OpenFile(descriptor, unix.O_PATH, 0); err == nil {
			files[name] = file
		}
	}
	return files
}

// deletedName takes a path as /proc shows it.
func (s spool) deletedName(path string) (name string, found bool) {
	_, name, inSpool := strings.Cut(path, "/"+filepath.Base(s.Dir())+"/")
	name, deleted := strings.CutSuffix(name, " (deleted)")
	return name, inSpool && deleted && (name == run.LockName || name == ledger.RequestsName || strings.HasSuffix(name, ledger.Extension))
}

// relink hands files to a holder, which lasts as long as the first of their links.
func (s spool) relink(files map[string]*os.File) (err error) {
	var names []string
	holder := exec.Command("/bin/sh", "-c", `trap "" HUP TERM USR1 USR2; read nothing; while [ "$0" -ef /proc/$$/fd/3 ]; do sleep 1; done`)
	for name, file := range files {
		defer file.Close()
		names, holder.ExtraFiles = append(names, name), append(holder.ExtraFiles, file)
	}
	if len(names) == 0 {
		return nil
	}
	holder.Args = append(holder.Args, s.Path(names[0]))
	holder.Dir, holder.Env, holder.SysProcAttr = "/", []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}, &syscall.SysProcAttr{Setsid: true}
	linked, err := holder.StdinPipe()
	if err != nil {
		return err
	}
	if err := holder.Start(); err != nil {
		return err
	}
	for i, name := range names {
		_ = os.Remove(s.Path(name)) // a link that leads nowhere, or a lock file that no member has
		err = errors.Join(err, os.Symlink(fmt.Sprintf("/proc/%d/fd/%d", holder.Process.Pid, 3+i), s.Path(name)))
	}
	linked.Close()
	go func() { _ = holder.Wait() }()
	return err
}

// missesLedger reports whether a process writes to a ledger that was deleted before the collector had opened it.
func (s spool) missesLedger() bool {
	mappings, _ := filepath.Glob("/proc/[0-9]*/maps") // only a bad pattern fails
	for _, path := range mappings {
		content, _ := os.ReadFile(path) // other users' are closed
		for line := range bytes.Lines(content) {
			if name, found := s.deletedName(string(bytes.TrimSpace(line))); found && !s.Has(name) {
				return true
			}
		}
	}
	return false
}

// isDangling is true of a link whose holder was killed.
func isDangling(path string) bool {
	_, err := os.Stat(path)
	target, _ := os.Readlink(path)
	return target != "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission))
}
