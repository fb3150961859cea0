package stint

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stint/stint/internal/formats/tau/tauwrite"
	"github.com/stint/stint/trial"
)

// maxFiles bounds the files of one profile, as TAU's format has one for each
// thread. Further lanes are added into the last.
const maxFiles = 512

// DumpOptions choose what [Dump] writes. The zero value writes everything, as dump.N.C.T.
type DumpOptions struct {
	Prefix    string   // by default "dump", or "sel_dump" with Timers
	Timestamp bool     // put the time in the name, so that dumps form a series
	Timers    []string // if not nil, only the timers listed under these names
}

// dumping keeps two dumps from choosing one name.
var dumping sync.Mutex

// Dump writes a [Snapshot] as TAU's files PREFIX.N.C.T, into $PROFILEDIR or the current folder.
func Dump(options DumpOptions) error {
	prefix, keep := cmp.Or(options.Prefix, "dump"), (func(*trial.Region) bool)(nil)
	if options.Timers != nil {
		prefix = cmp.Or(options.Prefix, "sel_dump")
		keep = func(region *trial.Region) bool { return slices.Contains(options.Timers, region.Name) }
	}
	dumping.Lock()
	defer dumping.Unlock()
	if options.Timestamp {
		prefix = stamped(prefix)
	}
	return writeProfiles(prefix, keep)
}

// DumpTimerNames writes [TimerNames] to dump_functionnames_n,c,t.N.0.0, where [Dump] writes.
func DumpTimerNames() error {
	names := TimerNames()
	var text strings.Builder
	fmt.Fprintf(&text, "number of functions %d\n", len(names))
	for _, name := range names {
		fmt.Fprintln(&text, strings.ReplaceAll(name, "\n", " "))
	}
	path := outputFile("dump_functionnames_n,c,t", 0)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return tauwrite.ReplaceFile(path, []byte(text.String()))
}

func outputPath(prefix string) string {
	if filepath.IsAbs(prefix) {
		return prefix
	}
	return filepath.Join(os.Getenv("PROFILEDIR"), prefix)
}

func outputFile(prefix string, thread int) string {
	return outputPath(prefix) + "." + trial.ThreadID{Node: self().ledger.Node(), Thread: thread}.String()
}

// existingFiles returns a thread's file, or with counters those in each metric's folder.
func existingFiles(prefix string, thread int) (files []string) {
	dir, name := filepath.Split(outputFile(prefix, thread))
	folders, _ := fs.Glob(os.DirFS(filepath.Clean(dir)), "MULTI__*") // only a bad pattern fails
	for _, folder := range append(folders, "") {
		if _, err := os.Stat(filepath.Join(dir, folder, name)); err == nil {
			files = append(files, filepath.Join(dir, folder, name))
		}
	}
	return files
}

// stamped numbers further dumps within one second, as TAU's stamp has whole seconds.
func stamped(prefix string) string {
	stamp := prefix + "__" + time.Now().Format("Mon-Jan-02-15:04:05-2006")
	for name, next := stamp+"__", 2; ; name, next = fmt.Sprintf("%s-%d__", stamp, next), next+1 {
		if len(existingFiles(name, 0)) == 0 {
			return name
		}
	}
}

func writeProfiles(prefix string, keep func(*trial.Region) bool) error {
	t, path := snapshot(maxFiles), outputPath(prefix)
	if _, err := tauwrite.Profiles(filepath.Dir(path), filepath.Base(path), t, t.Metrics(), keep); err != nil {
		return err
	}
	// An earlier run's further threads would be read as part of this one.
	for thread := len(t.Threads()); ; thread++ {
		stale := existingFiles(prefix, thread)
		if len(stale) == 0 {
			return nil
		}
		for _, file := range stale {
			_ = os.Remove(file) // at worst, it stays
		}
	}
}
