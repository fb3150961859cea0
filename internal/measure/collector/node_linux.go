package collector

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats/run"
)

// LocalVariable names the folder for spools, in place of /dev/shm.
const LocalVariable = "STINT_LOCAL_DIR"

// LocalRoot returns the node-local folder in which spools lie: the chosen one, unless that is empty.
func LocalRoot(chosen string) string {
	const memory, minFree = "/dev/shm", 16 << 20
	root := cmp.Or(chosen, os.Getenv(LocalVariable))
	var space unix.Statfs_t
	if root == "" && unix.Access(memory, unix.W_OK) == nil && unix.Statfs(memory, &space) == nil && space.Bavail*uint64(space.Bsize) >= minFree {
		return memory
	}
	root = cmp.Or(root, os.TempDir())
	if absolute, err := filepath.Abs(root); err == nil { // the program may change its folder
		return absolute
	}
	return root
}

var unfitForNames = lazyregexp.New(`[^\w.+-]+`)

// NamePart makes text fit to be a part of a file's name.
func NamePart(text string) string {
	const longest = 40
	text = strings.Trim(unfitForNames.ReplaceAllString(text, "_"), "._")
	return text[:min(len(text), longest)]
}

func digest(fields ...any) string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendln(nil, fields...)))
}

func hostname() string {
	host, _ := os.Hostname()
	return cmp.Or(host, "localhost")
}

// spoolPrefix starts the names of this user's spools. It has the host, in case a root is shared after all.
func spoolPrefix() string { return fmt.Sprintf("stint-%d-%s-", os.Getuid(), digest(hostname())) }

// describeNode names a node by its storage too, since containers may share a host name.
func describeNode(spool string) run.Header {
	host := hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	var storage unix.Stat_t
	_ = unix.Stat(spool, &storage) // the rest will do
	short, _, _ := strings.Cut(host, ".")
	return run.Header{
		Node: cmp.Or(NamePart(short), "node") + "-" + digest(host, boot, storage.Dev, filepath.Dir(spool)),
		Host: host, CPU: cpuModel(), Spool: spool,
	}
}

// cpuModel reads only the first processor's entry, since the kernel takes its time over each.
func cpuModel() string {
	file, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return ""
	}
	defer file.Close()
	fields := map[string]string{}
	for lines := bufio.NewScanner(file); lines.Scan() && lines.Text() != ""; {
		key, value, _ := strings.Cut(lines.Text(), ":")
		fields[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	if part := fields["CPU part"]; part != "" {
		return fmt.Sprintf("Arm, implementer %s, part %s", fields["CPU implementer"], part)
	}
	return cmp.Or(fields["model name"], fields["cpu"])
}
