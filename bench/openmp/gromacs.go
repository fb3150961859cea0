package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/format"
	"github.com/stint/stint/trial"
)

const topology = "#include \"oplsaa.ff/forcefield.itp\"\n#include \"oplsaa.ff/spce.itp\"\n[ system ]\nwater\n[ molecules ]\n"

// compareWithGROMACS simulates a box of water on two threads, and compares the first thread's tree with the cycle accounting in the log.
func compareWithGROMACS(stint, dir string) {
	measure.Check(os.WriteFile(filepath.Join(dir, "topol.top"), []byte(topology), 0o666))
	for _, command := range [][]string{
		{"gmx", "solvate", "-cs", "spc216", "-box", "4", "-o", "conf.gro", "-p", "topol.top"},
		{"gmx", "grompp", "-f", measure.InCheckout("bench", "openmp", "testdata", "water.mdp")},
		{stint, "run", "-o", "water", "--", "gmx", "mdrun", "-ntmpi", "1", "-ntomp", "2", "-notunepme", "-noconfout"},
	} {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			log.Fatalf("%s: %v\n%s", command[:2], err, output)
		}
	}
	t, table := measure.Must(format.Open(filepath.Join(dir, "water"))), measure.Must(os.ReadFile(filepath.Join(dir, "md.log")))
	for _, part := range []struct{ what, function, row string }{
		{"GROMACS's do_md on two threads, over the total in its log", "gmx::LegacySimulator::do_md(", `Total +`},
		{"its gmx_pme_do, over the log's PME mesh", "gmx_pme_do(", `PME mesh(?: +\d+){3} +`},
		{"its constructPairlist, over the log's neighbour search", "nonbonded_verlet_t::constructPairlist(", `Neighbor search(?: +\d+){3} +`},
	} {
		logged := regexp.MustCompile(`(?s)R E A L   C Y C L E.*?\n ` + part.row + `([\d.]+)`).FindSubmatch(table)
		if logged == nil {
			log.Fatalf("GROMACS's log has no row %s", part.row)
		}
		measure.Ratio(part.what, inclusive(t, part.function), time.Duration(1e9*measure.Must(strconv.ParseFloat(string(logged[1]), 64))), 1)
	}
}

func inclusive(t *trial.Trial, prefix string) time.Duration {
	for id := range trial.ID(t.Len(trial.Flat)) {
		if name := t.Region(id).Name; strings.HasPrefix(name, prefix) {
			seconds, _ := t.Inclusive(trial.ThreadID{}, name, "TIME")
			return time.Duration(1e9 * seconds)
		}
	}
	return 0
}
