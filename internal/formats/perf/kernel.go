package perf

import (
	"bytes"
	"os"
	"strings"
)

const kernelName = "[kernel.kallsyms]"

// kallsyms are a kernel's symbols, as one boot placed them.
type kallsyms struct {
	own, ofModules symbolList
	marks          map[string]uint64 // those by which perf tells where the kernel starts
}

// kernelSymbols name the addresses of a recording. Each boot moves the kernel by some distance, and its modules by others.
type kernelSymbols struct {
	*kallsyms // nil where there are none
	moved     uint64
}

func (k kernelSymbols) name(m *mapping, address uint64) string {
	if k.kallsyms == nil {
		return ""
	}
	if own := k.own.symbols; own[0].start <= address-k.moved && address-k.moved <= own[len(own)-1].start {
		return k.own.find(address - k.moved).name
	}
	// The symbol before a module that the list lacks is another's.
	if s := k.ofModules.find(address); k.moved == 0 && m != nil && s.start >= m.start {
		return s.name
	}
	return ""
}

// findKernel uses this machine's kernel if it is the recorded one, or else perf's copy. The mark had this address in the recording.
func (b *binaries) findKernel(buildID, release, mark string, address uint64) kernelSymbols {
	var paths []string
	if isRunning(buildID, release) {
		paths = []string{"/proc/kallsyms"}
	}
	for _, path := range append(paths, cached(buildID, "kallsyms")...) {
		k, _ := b.kernels.Get(path, func() (*kallsyms, error) { return readKallsyms(path), nil })
		// Without a build id, only the same address shows that it is the same kernel.
		if now := k.marks[mark]; now != 0 && address != 0 && len(k.own.symbols) > 0 && (buildID != "" || now == address) {
			return kernelSymbols{k, address - now}
		}
	}
	return kernelSymbols{}
}

func isRunning(buildID, release string) bool {
	if buildID == "" {
		running, _ := os.ReadFile("/proc/sys/kernel/osrelease") // none, on another system
		return release != "" && release == strings.TrimSpace(string(running))
	}
	notes, _ := os.ReadFile("/sys/kernel/notes") // likewise
	return sameBuild(buildID, buildIDIn(bytes.NewReader(notes)))
}

func readKallsyms(path string) *kallsyms {
	k := &kallsyms{marks: map[string]uint64{}}
	eachSymbol(path, func(address uint64, kind, name []byte) {
		name, _, inModule := bytes.Cut(name, []byte("\t"))
		list := &k.own
		if inModule {
			list = &k.ofModules
		} else if string(name) == "_text" || string(name) == "_stext" {
			k.marks[string(name)] = address
		}
		if bytes.ContainsAny(kind, "TtWw") {
			list.symbols = append(list.symbols, symbol{start: address, name: string(name)})
		}
	})
	k.own.sort()
	k.ofModules.sort()
	return k
}
