package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/component/proxygen/cxxproxy"
	"github.com/stint/stint/internal/measure/toolchain"
)

//go:embed testdata
var sources embed.FS

func compareInCxx() {
	root := measure.Must(os.MkdirTemp("", "stint-bench-"))
	defer os.RemoveAll(root)
	measure.Check(os.CopyFS(root, sources))
	dir := filepath.Join(root, "testdata")
	compareWrapper("a call through a C++ proxy, over one timed by hand", dir, false)
	compareWrapper("the same with MasterMind", dir, true)
}

func compareWrapper(what, dir string, masterMind bool) {
	request := cxxproxy.Request{Header: filepath.Join(dir, "adder.h")}
	request.Interface, request.MasterMind = "Adder", masterMind
	proxy := measure.Must(cxxproxy.Generate(context.Background(), request))
	measure.Check(os.WriteFile(filepath.Join(dir, "proxy.h"), proxy.Source, 0o666))

	run := func(command ...string) []byte {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		return measure.Must(cmd.Output())
	}
	core := measure.Must(toolchain.BuildCore(context.Background(), os.Stderr))
	run(slices.Concat([]string{"c++", "-O2", "-o", "calls", "calls.cc"}, core.CompileFlags(), core.LinkFlags())...)
	times := bytes.NewReader(run("./calls", fmt.Sprint(rounds), fmt.Sprint(calls), fmt.Sprint(values)))
	next := func() (took time.Duration) {
		measure.Must(fmt.Fscan(times, &took))
		return took
	}
	subject, floor := measure.Pair(rounds, next, next)
	measure.Ratio(what, subject, floor, calls)
}
