package launch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindingTheRanksProgram(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Chdir(dir)
	for _, name := range []string{"app", "master", "worker", "first", "second", "true", "python3", "solve.py", "nice"} {
		if err := os.WriteFile(name, []byte("#!/usr/bin/env python\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	// Each @ is where stint belongs. A line without one is not understood, and is left as it is.
	for _, want := range []string{
		"mpirun -np 4 @ ./app -np 2",
		"/opt/mpi/bin/mpiexec.hydra -n 4 -ppn 2 -genv A b -genv C=d -l @ app",
		"mpirun --mca btl self,vader -x A=b --bind-to core --oversubscribe @ app",
		"mpirun -np 1 @ master : -np 3 @ worker input",
		"mpirun --map-by=node -- @ app",
		"mpirun --novel -np 2 @ app",
		"mpirun --novel word @ app",
		"mpirun --novel key value -np 2 @ app",
		"mpirun --novel @ app input",
		"mpirun --novel -- @ app first",
		"mpirun --novel true @ app",
		"mpirun --novel @ nice app",
		"mpirun --novel @ python3 solve.py",
		"mpirun --novel 1 --newer @ master : --novel 2 @ worker",
		"mpirun --novel first second",
		"mpirun --novel",
		"mpirun -np 2 nonesuch app",
		"mpiexec -n 8 --ppn 4 --cpu-bind depth --depth 8 -d 8 --no-vni @ app",
		"mpirun --with-ft ulfm --output-directory app --stream-buffering 0 --gomca a app --tmpdir app @ app",
		"srun --tasks-per-node 4 --tres-bind first --segment 2 --cluster first --extra first --whole @ app first",
		"srun --part debug -Y 3 @ app",
		"mpirun --app file",
		"mpirun -np",
		"oshrun -np 2 @ app",
		"srun -N2 -n 8 --cpu-bind cores --exclusive -K @ app -n 1",
		"srun -lun4 --mpi=pmix @ app",
		"srun -n1 @ first : -n2 @ second",
		"srun -n1 : -n2 app",
		"srun --multi-prog file",
	} {
		l := parseLauncher(strings.Fields(strings.ReplaceAll(want, "@", "")))
		if got := strings.Join(l.withPrefix([]string{"@"}), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, other := range []string{"./app", "srunner", "mpirunner", "jsrun"} {
		if parseLauncher([]string{other, "x"}) != nil {
			t.Errorf("%s counts as a launcher", other)
		}
	}
}

func TestFindingTheRanksFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("there", 0o777), os.WriteFile("there/app", nil, 0o777)); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"mpirun -wdir there app", "srun -Dthere app", "srun --chdir=there app", "srun --chdir there app"} {
		if got := parseLauncher(strings.Fields(line)).programs; len(got) != 1 || got[0].path != "there/app" {
			t.Errorf("%s starts %v", line, got)
		}
	}
}

func FuzzLauncher(f *testing.F) {
	f.Add("-np 2 --novel word sh : -n 1 --newer sh -c true")
	f.Add("-lun4 -D / --part debug -- sh")
	f.Add(strings.Repeat("--novel sh : ", 100))
	f.Fuzz(func(t *testing.T, line string) {
		for _, name := range []string{"mpirun", "srun"} {
			l, last := parseLauncher(append([]string{name}, strings.Fields(line)...)), 0
			for _, program := range l.programs {
				if program.at <= last || filepath.Base(program.path) != filepath.Base(l.words[program.at]) {
					t.Errorf("%s %s has the programs %v", name, line, l.programs)
				}
				last = program.at
			}
		}
	})
}
