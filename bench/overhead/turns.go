//go:build linux

package main

import (
	"bufio"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stint/stint/bench/internal/measure"
)

// A job is one run of an application, whose output tells when its main loop begins and ends.
type job struct {
	cmd          *exec.Cmd
	began, ended chan struct{}
	own, tools   []int // the application's processes, and those that measure them
	ran          time.Duration
	output       strings.Builder
	drained      chan struct{}
}

// start returns when the job's loop begins.
func start(a application, cmd *exec.Cmd) *job {
	j := &job{cmd: cmd, began: make(chan struct{}), ended: make(chan struct{}), drained: make(chan struct{})}
	output := measure.Must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	measure.Check(cmd.Start())
	go func() {
		defer close(j.drained)
		marks, reached := slices.DeleteFunc([]string{a.begins, a.ends}, func(mark string) bool { return mark == "" }), []chan struct{}{j.began, j.ended}
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if fmt.Fprintln(&j.output, lines.Text()); len(marks) > 0 && strings.Contains(lines.Text(), marks[0]) {
				close(reached[0])
				marks, reached = marks[1:], reached[1:]
			}
		}
		if len(marks) > 0 {
			log.Fatalf("%s did not print %q:\n%s", cmd, marks[0], &j.output)
		}
	}()
	<-j.began
	for _, pid := range family(cmd.Process.Pid) {
		switch name := proc(pid, "comm"); {
		case name == a.program+"\n":
			j.own = append(j.own, pid)
		case !strings.HasPrefix(name, "mpirun"):
			j.tools = append(j.tools, pid)
		}
	}
	return j
}

func (j *job) signal(signal syscall.Signal) {
	for _, pid := range j.own {
		_ = syscall.Kill(pid, signal) // it may have ended with its loop
	}
}

// turn lets a stopped job run for a while, and reports whether its loop has ended.
func (j *job) turn(length time.Duration) (ended bool) {
	j.signal(syscall.SIGCONT)
	start := time.Now()
	select {
	case <-j.ended:
		ended = true
	case <-time.After(length):
	}
	j.signal(syscall.SIGSTOP)
	j.ran += time.Since(start)
	return ended
}

func (j *job) finish() {
	j.signal(syscall.SIGCONT)
	if <-j.drained; j.cmd.Wait() != nil {
		log.Fatalf("%s failed:\n%s", j.cmd, &j.output)
	}
}

// inTurns runs the loops of several commands in short turns, so that all meet the same machine, and returns the time of each.
func inTurns(a application, commands []*exec.Cmd) []time.Duration {
	jobs := make([]*job, len(commands))
	for _, i := range rand.Perm(len(jobs)) {
		jobs[i] = start(a, commands[i])
		jobs[i].signal(syscall.SIGSTOP)
	}
	for running := slices.Clone(jobs); len(running) > 0; {
		rand.Shuffle(len(running), func(a, b int) { running[a], running[b] = running[b], running[a] })
		running = slices.DeleteFunc(running, func(j *job) bool { return j.turn(*turn) })
	}
	times := make([]time.Duration, len(jobs))
	for i, j := range jobs {
		j.finish()
		times[i] = j.ran
	}
	return times
}

// toolsShare runs the beginning of a long job, and returns the share of a core that the measuring processes take.
func toolsShare(a application, cmd *exec.Cmd) float64 {
	a.ends = ""
	j := start(a, cmd)
	before := cpuTime(j.tools)
	time.Sleep(*alone)
	share := (cpuTime(j.tools) - before).Seconds() / alone.Seconds()
	select {
	case <-j.drained: // and its processes have taken their times with them
		log.Fatalf("%s ended within %s; give a shorter -alone", cmd, *alone)
	default:
	}
	j.signal(syscall.SIGKILL)
	<-j.drained
	_ = cmd.Wait() // it reports the kill
	return share
}

func proc(pid int, file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)) // one that has ended has nothing
	return string(content)
}

// ofThreads joins a file of each of a process's threads.
func ofThreads(pid int, file string) (contents []string) {
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // likewise
	for _, thread := range threads {
		contents = append(contents, proc(pid, "task/"+thread.Name()+"/"+file))
	}
	return contents
}

func family(pid int) []int {
	pids := []int{pid}
	for child := range strings.FieldsSeq(strings.Join(ofThreads(pid, "children"), " ")) {
		measure.Must(fmt.Sscan(child, &pid))
		pids = append(pids, family(pid)...)
	}
	return pids
}

func cpuTime(pids []int) (sum time.Duration) {
	for _, pid := range pids {
		for _, counts := range ofThreads(pid, "schedstat") {
			var ran time.Duration
			_, _ = fmt.Sscan(counts, &ran) // a thread that has just ended adds nothing
			sum += ran
		}
	}
	return sum
}
