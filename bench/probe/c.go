package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/toolchain"
)

//go:embed testdata/probe.c
var probeSource string

// compareInC builds the probe as a user would, against the shared library.
func compareInC() {
	dir := measure.Must(os.MkdirTemp("", "stint-bench-"))
	defer os.RemoveAll(dir)
	core, program := measure.Must(toolchain.BuildCore(context.Background(), os.Stderr)), filepath.Join(dir, "probe")
	cc := exec.Command("cc", slices.Concat([]string{"-O2", "-o", program, "-xc", "-"}, core.CompileFlags(), core.LinkFlags())...)
	cc.Stdin, cc.Stderr = strings.NewReader(probeSource), os.Stderr
	measure.Check(cc.Run())

	probe := exec.Command(program, strconv.Itoa(rounds), strconv.Itoa(pairs))
	probe.Dir = dir
	times := bytes.NewReader(measure.Must(probe.Output()))
	next := func() (took time.Duration) {
		measure.Must(fmt.Fscan(times, &took))
		return took
	}
	subjectTime, floorTime := measure.Pair(rounds, next, next)
	measure.Ratio("C start and stop, over two counter reads", subjectTime, floorTime, pairs)
}
