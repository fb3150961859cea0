package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/measure/toolchain"
)

//go:embed testdata/probe.c
var probeSource string

// compareInC builds the probe as a user would, against the shared library, and then against each peer's.
func compareInC() {
	dir := measure.Must(os.MkdirTemp("", "stint-bench-"))
	defer os.RemoveAll(dir)
	program := cProgram(filepath.Join(dir, "probe"))

	core := measure.Must(toolchain.BuildCore(context.Background(), os.Stderr))
	program.build(slices.Concat(core.CompileFlags(), core.LinkFlags())...)
	program.compare("C start and stop, over two counter reads")

	if prefix := os.Getenv("GPTL_PREFIX"); prefix != "" {
		program.buildForPeer("-DWITH_GPTL", prefix, "lib*/libgptl.so")
		program.compare("the same in GPTL, by handle, with its fastest clock")
	}
	if prefix := os.Getenv("TAU_PREFIX"); prefix != "" {
		program.buildForPeer("-DWITH_TAU", prefix, "*/lib/shared/libTAU.so")
		// Left to itself, TAU would soon stop measuring timers as short as these.
		program.compare("the same in TAU, flat", "TAU_THROTTLE=0", "TAU_CALLPATH=0")
		program.compare("the same in TAU, with call paths", "TAU_THROTTLE=0", "TAU_CALLPATH=1", "TAU_CALLPATH_DEPTH=100")
	}
}

// A cProgram is the path of the built probe.
type cProgram string

func (p cProgram) build(flags ...string) {
	cc := exec.Command("cc", slices.Concat([]string{"-O2", "-o", string(p), "-xc", "-", "-xnone"}, flags)...)
	cc.Stdin, cc.Stderr = strings.NewReader(probeSource), os.Stderr
	measure.Check(cc.Run())
}

func (p cProgram) buildForPeer(define, prefix, libraryPattern string) {
	pattern := filepath.Join(measure.Must(filepath.Abs(prefix)), libraryPattern)
	libraries := measure.Must(filepath.Glob(pattern))
	if len(libraries) == 0 {
		log.Fatalf("found no %s", pattern)
	}
	p.build(define, "-I"+filepath.Join(prefix, "include"), libraries[0], "-Wl,-rpath,"+filepath.Dir(libraries[0]))
}

func (p cProgram) compare(what string, env ...string) {
	probe := exec.Command(string(p), strconv.Itoa(rounds), strconv.Itoa(pairs))
	probe.Dir, probe.Stderr = filepath.Dir(string(p)), os.Stderr
	probe.Env = append(probe.Environ(), env...)
	times := bytes.NewReader(measure.Must(probe.Output()))
	next := func() (took time.Duration) {
		measure.Must(fmt.Fscan(times, &took))
		return took
	}
	subjectTime, floorTime := measure.Pair(rounds, next, next)
	measure.Ratio(what, subjectTime, floorTime, pairs)
}
