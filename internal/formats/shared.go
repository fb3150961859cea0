package formats

import (
	"debug/elf"

	"github.com/stint/stint/trial"
)

// PerSecond is how many of a unit of time, as tools abbreviate it, make a second.
var PerSecond = map[string]float64{"s": 1, "sec": 1, "ms": 1e3, "msec": 1e3, "us": 1e6, "usec": 1e6, "ns": 1e9, "nsec": 1e9}

// InternRegion adds a region unless the trial has one of its name.
func InternRegion(t *trial.Trial, region trial.Region) trial.ID {
	if id, known := t.FindRegion(region.Name); known {
		return id
	}
	return t.AppendRegion(region)
}

// StartsWith reports whether the file's text starts with magic, and reads no more of it.
func (f *File) StartsWith(magic string) bool {
	return string(f.WithHead(make([]byte, len(magic))).Head()) == magic
}

// IsExecutable reports whether the file is an ELF program or library.
func (f *File) IsExecutable() bool { return f.StartsWith(elf.ELFMAG) }

// SplitExecutables sets apart the programs that a user names beside profiles of bare addresses.
func SplitExecutables(files []*File) (profiles []*File, executables []string, err error) {
	for _, file := range files {
		if file.IsExecutable() {
			executables = append(executables, file.Path)
		} else {
			profiles = append(profiles, file)
		}
	}
	if len(profiles) == 0 {
		err = files[0].Errorf("this is an executable; name the profile that it writes too")
	}
	return profiles, executables, err
}
