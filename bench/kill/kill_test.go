//go:build linux

package main

import (
	"os"
	"testing"

	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/internal/testenv/mpitest"
)

func TestKilledRunsKeepTheirCalls(t *testing.T) {
	for _, mpi := range mpitest.All {
		mpitest.Need(t, mpi.Tool("mpicc"), mpi.Tool("mpirun"))
	}
	mpitest.Need(t, "/usr/bin/python3")
	_, err := os.Stat("/usr/include/CL/cl.h")
	testenv.Require(t, err)
	mpitest.ShareCache()
	bin := t.TempDir()
	if err := build(bin); err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(36) {
		r := newRound(bin, seed)
		t.Run(r.String(), func(t *testing.T) {
			t.Parallel()
			if err := r.play(); err != nil {
				log, _ := os.ReadFile(r.path("log"))
				t.Errorf("%v\n%s", err, log)
			}
		})
	}
}
