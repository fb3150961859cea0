package symbols

import (
	"debug/elf"
	"encoding/hex"
	"fmt"
	"os"

	"github.com/stint/stint/internal/record/ledger"
)

// Builds holds the build ids of modules, by their path, size and time.
type Builds map[string]string

func buildKey(m ledger.Module) string { return fmt.Sprint(m.Path, " ", m.Size, " ", m.Modified) }

// buildID is empty for a file without one.
func buildID(file *elf.File) string {
	const noteHeader = 16
	if note := sectionData(file, ".note.gnu.build-id"); len(note) > noteHeader+1 {
		return hex.EncodeToString(note[noteHeader:])
	}
	return ""
}

// Builds returns the build ids of the modules that have been read so far.
func (r *Resolver) Builds() Builds {
	r.mu.Lock()
	defer r.mu.Unlock()
	builds := Builds{}
	for m, mod := range r.modules {
		if mod.build != "" {
			builds[buildKey(m)] = mod.build
		}
	}
	return builds
}

// PlacesOf is [Resolver.Places] for a later time or another node. Where a module's build id is known,
// that alone decides whether the file that is now at its path is the one that ran.
func (r *Resolver) PlacesOf(builds Builds) ledger.Namer {
	present := map[ledger.Module]ledger.Module{}
	return func(m ledger.Module, address uint64) ([]ledger.Place, error) {
		now, known := present[m]
		if !known {
			now = withBuild(m, builds[buildKey(m)])
			present[m] = now
		}
		return r.Places(now, address)
	}
}

// withBuild describes the file at a module's path if it has a build id, and no file if it has another.
func withBuild(m ledger.Module, id string) (found ledger.Module) {
	if id == "" {
		return m
	}
	_ = Guard(func() error { // a file that cannot be read is not that build
		info, err := os.Stat(m.Path)
		if err != nil {
			return err
		}
		m.Size, m.Modified = info.Size(), info.ModTime().Unix()
		file, err := Open(m)
		if err != nil {
			return err
		}
		if buildID(file) == id {
			found = m
		}
		return file.Close()
	})
	return found
}
