package launch

import (
	"bufio"
	"bytes"
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats/run"
)

// A launcher is a command line that starts ranks.
type launcher struct {
	words    []string
	option   func(words []string) option
	programs []rankProgram // nil if the words are not understood
	guesses  int
}

// A rankProgram is one program of a launcher's command line, which may list several with colons.
type rankProgram struct {
	at   int    // its place among the words
	path string // its file
}

// maxGuesses bounds the search, which branches at each unknown option.
const maxGuesses = 1000

// parseLauncher returns nil for a command that is no known launcher.
func parseLauncher(command []string) *launcher {
	match := run.LauncherName.FindStringSubmatch(filepath.Base(command[0]))
	if match == nil {
		return nil
	}
	l := &launcher{words: command, option: mpirunOption}
	if match[1] == "" {
		l.option = srunOption
	}
	if l.programs = l.findPrograms(1, ""); l.guesses > maxGuesses {
		l.programs = nil
	}
	return l
}

// An option is what a launcher makes of the words that start with one.
type option struct {
	words   int    // how many it takes up; 0 if the launcher would not run a prefix
	unknown bool   // it may take up more
	dir     string // the ranks' working folder, if it sets that
}

var unknownOption = option{words: 1, unknown: true}

// findPrograms reads the words from the ith on, for ranks that start in dir. It returns nil
// unless every program exists, which guards against having taken an option's value for one.
func (l *launcher) findPrograms(i int, dir string) []rankProgram {
	for l.isOption(i) {
		found := l.option(l.words[i:])
		if i, dir = i+found.words, cmp.Or(found.dir, dir); found.words == 0 {
			return nil
		}
		if found.unknown && !l.isOption(i) {
			return l.findAfterUnknown(i, dir)
		}
	}
	if i < len(l.words) && l.words[i] == "--" {
		i++
	}
	if i >= len(l.words) || l.words[i] == ":" {
		return nil // srun gives such a part the program of another
	}
	path, err := findProgram(l.words[i], dir, true)
	if err != nil {
		return nil
	}
	programs := []rankProgram{{i, path}}
	colon := slices.Index(l.words[i:], ":")
	if colon < 0 {
		return programs
	}
	if rest := l.findPrograms(i+colon+1, dir); rest != nil {
		return append(programs, rest...)
	}
	return nil
}

func (l *launcher) isOption(i int) bool {
	return i < len(l.words) && l.words[i] != "--" && strings.HasPrefix(l.words[i], "-")
}

// wrappers run the rest of their line, and are no option's value.
var wrappers = wordSet("env nice ionice chrt taskset numactl hwloc-bind likwid-pin stdbuf time timeout nohup sh bash gdb valgrind strace")

// findAfterUnknown tries the ith word as the program, and as the first of an unknown option's one or two values.
// A wrong guess would spoil the launch, so it gives up if a word could well be either.
func (l *launcher) findAfterUnknown(i int, dir string) []rankProgram {
	if l.guesses++; l.guesses > maxGuesses {
		return nil
	}
	asProgram := l.findPrograms(i, dir)
	if asProgram != nil && (l.words[i] == "--" || wrappers.has(filepath.Base(l.words[i])) || linksMPI(asProgram[0].path)) {
		return asProgram
	}
	asValue := l.findPrograms(i+1, dir)
	switch {
	case asProgram == nil && asValue == nil && !l.isOption(i+1):
		return l.findPrograms(i+2, dir)
	case asValue == nil:
		return asProgram
	case asProgram == nil, wordSet("true false yes").has(l.words[i]):
		return asValue
	case isInterpreter(asProgram[0].path, asValue[0].path):
		return asProgram
	}
	return nil
}

// linksMPI reports whether a file is a program that names an MPI or OpenSHMEM library.
func linksMPI(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries() // then it names none
	return slices.ContainsFunc(libraries, func(name string) bool {
		return strings.HasPrefix(name, "libmpi") || strings.Contains(name, "shmem")
	})
}

// isInterpreter reports whether a script's first line names the program, as in python3 and solve.py.
func isInterpreter(program, script string) bool {
	file, err := os.Open(script)
	if err != nil {
		return false
	}
	defer file.Close()
	line, _, _ := bufio.NewReader(file).ReadLine() // an empty one names nothing
	return bytes.HasPrefix(line, []byte("#!")) && bytes.Contains(line, []byte(strings.TrimRight(filepath.Base(program), "0123456789.")))
}

// withPrefix returns the command line with some words in front of each program.
func (l *launcher) withPrefix(prefix []string) []string {
	words := slices.Clone(l.words)
	for _, program := range slices.Backward(l.programs) {
		words = slices.Insert(words, program.at, prefix...)
	}
	return words
}
