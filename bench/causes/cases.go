//go:build unix

package main

import "github.com/stint/stint/bench/internal/apps"

// A study sets a bad run against a good one of the same problem.
type study struct {
	name, fault string
	good        apps.App
	bad         []string // the options that differ
	// The first finding names the cause if it is of one of these kinds, and its title and evidence match this pattern.
	kinds, names string
}

const uneven = "imbalance slow-rank serial serialization"

var studies = []study{
	{"espresso-pools", "3 k-points in 2 pools", apps.Espresso.With("k-points=1 1 3 0 0 0", "cutoff=70", "pools=1"), []string{"pools=2"}, uneven, `rank 0`},
	{"espresso-blas", "2 BLAS threads on each of 2 ranks", apps.Espresso.With("k-points=2 2 3 0 0 0"), []string{"threads=2", "binding=--bind-to none"}, "crowded", `more threads than cores`},
	{"gromacs-slab", "a cut that gives one rank only vacuum", apps.Gromacs.With("box=4 4 8", "coulomb=reaction-field", "flags=-ntomp 1 -dlb no -dd 2 1 1"), []string{"flags=-ntomp 1 -dlb no -dd 1 1 2"}, uneven, `rank 0`},
	{"gromacs-pme", "1 of 2 ranks set aside for PME", apps.Gromacs, []string{"flags=-ntomp 1 -npme 1"}, uneven, `rank 0`},
	{"gromacs-frames", "a compressed frame at every other step", apps.Gromacs.With("steps=600", "flags=-ntomp 1 -o frames.tng"), []string{"frames=2"}, "io", `(?i)tng|traj`},
	{"elk-binding", "2 threads bound to 1 core", apps.Elk, []string{"binding=--bind-to core"}, "crowded", `pinned`},
	{"elk-nesting", "threads moved from outer to inner loops", apps.Elk, []string{"first-level=1"}, "synchronization", `new threads`},
	{"openfoam-cells", "cells divided 5 to 1", apps.OpenFOAM, []string{"cells=22500"}, uneven, `rank 0`},
	{"openfoam-output", "compressed text written at each step", apps.OpenFOAM, []string{"interval=1", "compression=on"}, "io", `(?i)write`},
	{"hpcc-block", "blocks of half the matrix", apps.HPCC, []string{"block=1100"}, uneven, `gemm|trsm`},
	{"cp2k-binding", "2 ranks bound to 1 core", apps.CP2K, []string{"wrapper=taskset -c 0"}, "crowded", `pinned`},
	{"gpaw-groups", "3 k-points in 2 groups", apps.GPAW.With("k-points=3", "groups=1"), []string{"groups=2"}, uneven, `rank \d`},
	{"meep-cut", "a cut that gives one rank all the metal", apps.Meep, []string{"top-left=0", "bottom-right=1"}, uneven, `rank 1`},
	{"meep-output", "a field written at every 8th step", apps.Meep, []string{"interval=0.1"}, "io", `save|output`},
	{"meep-probes", "200 points read singly at each step", apps.Meep.With("probe=line"), []string{"probe=points"}, "small-messages", `probe|get_field`},
	{"cp2k-restart", "a restart file at each step", apps.CP2K, []string{"interval=1"}, "io", `Writing output`},
	{"cp2k-threads", "threads for a method that has few", apps.CP2K, []string{"launch=-np 1 --bind-to none", "threads=2"}, "serial synchronization", `one thread|Atomic`},
	{"gromacs-threads", "3 threads on each of 2 ranks", apps.Gromacs.With("steps=300", "launch=-np 2 --bind-to none"), []string{"flags=-ntomp 3"}, "crowded", `more threads than cores`},
	{"openfoam-tcp", "TCP in place of shared memory", apps.OpenFOAM, []string{"transport=tcp"}, "communication small-messages", `MPI_`},
}
