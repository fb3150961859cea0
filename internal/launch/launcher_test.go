package launch

import (
	"strings"
	"testing"
)

func TestFindingTheRanksProgram(t *testing.T) {
	// Each @ is where stint belongs. A line without one is not understood, and is left as it is.
	for _, want := range []string{
		"mpirun -np 4 @ ./app -np 2",
		"/opt/mpi/bin/mpiexec.hydra -n 4 -ppn 2 -genv A b -genv C=d -l @ app",
		"mpirun --mca btl self,vader -x A=b --bind-to core --oversubscribe @ app",
		"mpirun -np 1 @ master : -np 3 @ worker input",
		"mpirun --map-by=node -- @ app",
		"mpirun --novel -np 2 @ app",
		"mpirun --novel word app",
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
	for _, line := range []string{"mpirun -wdir there app", "srun -Dthere app", "srun --chdir=there app", "srun --chdir there app"} {
		if got := parseLauncher(strings.Fields(line)).programs[0].dir; got != "there" {
			t.Errorf("%s starts in %q", line, got)
		}
	}
}
