package tau

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// SplitName returns the thread that a name such as profile.1.0.0 stands for,
// and what surrounds its numbers: "profile.".
func SplitName(name string) (stem string, id trial.ThreadID, ok bool) {
	const digits = "0123456789"
	end := strings.LastIndexAny(name, digits) + 1
	prefix := strings.TrimRight(name[:end], digits)
	for range 2 {
		prefix = strings.TrimRight(strings.TrimSuffix(prefix, "."), digits)
	}
	if strings.HasSuffix(prefix, ".-") {
		prefix = prefix[:len(prefix)-1]
	}
	numbers := name[len(prefix):end]
	id, err := trial.ParseThreadID(numbers)
	if err != nil || !strings.Contains(numbers, ".") {
		return "", trial.ThreadID{}, false
	}
	return prefix + name[end:], id, true
}

// A set is the files of a folder that have one stem, either in the folder
// itself or in its MULTI__ folders.
type set struct {
	dir, stem string
	multi     bool
}

// preferred lists the sets in the order in which TAU's loader looks for them.
var preferred = []set{{stem: "profile."}, {stem: "profile.", multi: true}, {stem: "dump."}, {stem: "dump.", multi: true}}

// runs takes from each folder the set that TAU's loader would: dumps are
// earlier views of the same threads. Where it would take none, each is a run.
func runs(files []*formats.File) [][]*formats.File {
	sets := map[set][]*formats.File{}
	seen := map[string]bool{}
	for _, file := range files {
		key := set{dir: filepath.Dir(file.Path)}
		unpacked := filepath.Join(key.dir, file.Name())
		if seen[unpacked] { // a gzipped copy
			continue
		}
		seen[unpacked] = true
		key.stem, _, _ = SplitName(file.Name())
		if strings.HasPrefix(filepath.Base(key.dir), "MULTI_") {
			key.dir, key.multi = filepath.Dir(key.dir), true
		}
		sets[key] = append(sets[key], file)
	}
	var found [][]*formats.File
	for key := range sets {
		best := slices.IndexFunc(preferred, func(p set) bool { return sets[set{key.dir, p.stem, p.multi}] != nil })
		if best < 0 || key.stem == preferred[best].stem && key.multi == preferred[best].multi {
			found = append(found, sets[key])
		}
	}
	slices.SortFunc(found, func(a, b []*formats.File) int { return cmp.Compare(a[0].Path, b[0].Path) })
	return found
}

// Order sorts files by thread, and returns each one's thread. A file whose name
// has no numbers gets the next free node of its folder. Node -1, which TAU
// writes when none was set, is node 0 unless the run has one.
func Order(files []*formats.File) (sorted []*formats.File, ids []trial.ThreadID, guessed bool) {
	type numbered struct {
		file  *formats.File
		id    trial.ThreadID
		named bool
	}
	list := make([]numbered, len(files))
	free, hasZero := 0, false
	for i, file := range files {
		_, id, named := SplitName(file.Name())
		if list[i] = (numbered{file, id, named}); named {
			free, hasZero = max(free, id.Node+1, 1), hasZero || id.Node == 0
		}
	}
	unnamed := map[string]int{} // by metric folder
	for i, n := range list {
		if dir := filepath.Base(filepath.Dir(n.file.Path)); !n.named {
			if !strings.HasPrefix(dir, "MULTI_") {
				dir = ""
			}
			list[i].id = trial.ThreadID{Node: free + unnamed[dir]}
			unnamed[dir]++
			guessed = guessed || list[i].id.Node > 0
		} else if n.id.Node == -1 && !hasZero {
			list[i].id.Node = 0
		}
	}
	slices.SortStableFunc(list, func(a, b numbered) int { return a.id.Compare(b.id) })
	for _, n := range list {
		sorted, ids = append(sorted, n.file), append(ids, n.id)
	}
	return sorted, ids, guessed
}
