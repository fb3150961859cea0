// Start measures what `stint run` adds to a program that does nothing, once the
// runtime is built: its start and its end together. Run it from the top of the checkout.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/testenv/mpitest"
)

const rounds = 21

func main() {
	dir := measure.Must(os.MkdirTemp("", "stint-start"))
	defer os.RemoveAll(dir)
	stint, source := measure.BuildStint(dir), measure.InCheckout("bench", "start", "testdata", "empty.c")

	compare := func(what string, command ...string) {
		measured := func() time.Duration {
			out := filepath.Join(dir, "out")
			defer os.RemoveAll(out)
			return run(append([]string{stint, "run", "-o", out, "--"}, command...)...)
		}
		measured() // builds the runtime
		with, without := measure.Pair(rounds, measured, func() time.Duration { return run(command...) })
		measure.Row("stint run adds to "+what, milliseconds(with-without), milliseconds(with)+" / "+milliseconds(without))
	}
	program := filepath.Join(dir, "empty")
	run("cc", "-o", program, source)
	compare("an empty C program", program)
	for _, mpi := range mpitest.All {
		run(mpi.Tool("mpicc"), "-DWITH_MPI", "-o", program, source)
		compare("an empty job of 2 ranks, "+mpi.Name, mpi.Launch(2, program)...)
	}
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func run(command ...string) time.Duration {
	began := time.Now()
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		log.Fatalf("%s: %v\n%s", command[0], err, output)
	}
	return time.Since(began)
}
