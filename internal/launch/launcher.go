package launch

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A launcher is a command line that starts ranks.
type launcher struct {
	words    []string
	programs []rankProgram // nil if the words are not understood
}

// A rankProgram is one program of a launcher's command line, which may list several with colons.
type rankProgram struct {
	at  int    // its place among the words
	dir string // where it will start, if not here
}

// launcherName also matches Debian's mpirun.mpich and MacPorts' mpirun-openmpi-gcc.
var launcherName = regexp.MustCompile(`^(?:srun|(mpirun|mpiexec|oshrun|shmemrun|orterun|prterun)(?:[.-].+)?)$`)

// parseLauncher returns nil for a command that is no known launcher.
func parseLauncher(command []string) *launcher {
	match := launcherName.FindStringSubmatch(filepath.Base(command[0]))
	if match == nil {
		return nil
	}
	parse := mpirunOption
	if match[1] == "" {
		parse = srunOption
	}
	return &launcher{words: command, programs: findPrograms(command, parse)}
}

// An option is what a launcher makes of the words that start with one.
type option struct {
	words int    // how many it takes up; 0 if that is unsure, or the launcher would not run a prefix
	dir   string // the ranks' working folder, if it sets that
}

func findPrograms(words []string, parse func([]string) option) (programs []rankProgram) {
	dir := ""
	for i := 1; i < len(words); {
		if words[i] != "--" && strings.HasPrefix(words[i], "-") {
			found := parse(words[i:])
			if found.words == 0 {
				return nil
			}
			if i += found.words; found.dir != "" {
				dir = found.dir
			}
			continue
		}
		if words[i] == "--" {
			i++
		}
		if i == len(words) || words[i] == ":" {
			return nil // srun gives such a part the program of another
		}
		programs = append(programs, rankProgram{i, dir})
		colon := slices.Index(words[i:], ":")
		if colon < 0 {
			return programs
		}
		i += colon + 1
	}
	return nil
}

// unknownOption is sure only of an option that is followed by another.
func unknownOption(words []string) option {
	if strings.Contains(words[0], "=") || len(words) > 1 && strings.HasPrefix(words[1], "-") {
		return option{words: 1}
	}
	return option{}
}

// withPrefix returns the command line with some words in front of each program.
func (l *launcher) withPrefix(prefix []string) []string {
	words := slices.Clone(l.words)
	for _, program := range slices.Backward(l.programs) {
		words = slices.Insert(words, program.at, prefix...)
	}
	return words
}

// locate returns the file of each program, or nil unless all are found. That
// also guards against having taken an option's value for the program.
func (l *launcher) locate() (paths []string) {
	for _, program := range l.programs {
		path, err := findProgram(l.words[program.at], program.dir, true)
		if err != nil {
			return nil
		}
		paths = append(paths, path)
	}
	return paths
}
