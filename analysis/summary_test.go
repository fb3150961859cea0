package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

func TestSummaryOfNumbersWorkedOutByHand(t *testing.T) {
	s := must(analysis.Summarize(ranks(4, func(r run, th *trial.Thread, rank float64) {
		r.spend(th, "MPI_Init", 1, 1)
		r.spend(th, "MPI_Init/read", 1, 1) // a part of MPI_Init
		r.spend(th, "step/solve", 4+rank, 10)
		r.spend(th, "step/MPI_Allreduce", 4-rank, 10) // 1 s is communication
		r.spend(th, "step/MPI_Waitall", 1, 10)
		r.spend(th, "fwrite", 1, 1)
	})))
	if want := (analysis.TimeSplit{Computation: 5.5, Communication: 1, Waiting: 2.5, IO: 1, Startup: 2}); *s.Time != want {
		t.Errorf("got %+v, want %+v", *s.Time, want)
	}
	if want := (analysis.Efficiency{Parallel: 0.65, LoadBalance: 0.8125, Communication: 0.8, Runtime: 10}); *s.Efficiency != want {
		t.Errorf("got %+v, want %+v", *s.Efficiency, want)
	}
	want := []analysis.Step{{Event: "app", Inclusive: 12, Share: 1}, {Event: "step", Inclusive: 9, Share: 0.75}, {Event: "solve", Inclusive: 5.5, Share: 5.5 / 12}}
	if !slices.Equal(s.HotPath, want) {
		t.Errorf("got %+v, want %+v", s.HotPath, want)
	}
}

func TestHotPathListsARecursionOnce(t *testing.T) {
	s := must(analysis.Summarize(ranks(1, func(r run, th *trial.Thread, _ float64) {
		r.spend(th, "sort/sort/sort/compare", 8, 1)
	})))
	if len(s.HotPath) != 3 || s.HotPath[2].Event != "compare" {
		t.Errorf("the hot path is %+v", s.HotPath)
	}
}

func TestEfficiencyLeavesOutWhatPrecedesMPI(t *testing.T) {
	s := must(analysis.Summarize(ranks(2, func(r run, th *trial.Thread, rank float64) {
		r.spend(th, "", 100+4+4*rank, 1)
		r.spend(th, "MPI_Init", 1, 1)
		r.spend(th, "MPI_Barrier", 6-4*rank, 1)
		th.SetMetadata(wellknown.MPIBeganKey, "101")
		th.SetMetadata(wellknown.MPIEndedKey, "111")
	})))
	near(t, "parallel", s.Efficiency.Parallel, 0.6, 1e-12)
	near(t, "load balance", s.Efficiency.LoadBalance, 0.75, 1e-12)
}

// Two ranks of two threads take 10 s, of which 2 s are serial. They spend 6 s and
// 4 s in parallel regions, and one thread waits for 2 s of those.
func TestHybridEfficiency(t *testing.T) {
	e := must(analysis.Summarize(ranks(2, func(r run, th *trial.Thread, rank float64) {
		worker := r.AddThread(trial.ThreadID{Node: th.ID.Node, Thread: 1})
		r.spend(th, "", 2, 1)
		r.spend(th, "MPI_Barrier", 2+2*rank, 1)
		r.spend(th, "!$omp parallel", 6-2*rank, 1)
		r.spend(worker, "!$omp parallel", 4, 1)
		r.spend(worker, "!$omp parallel/!$omp implicit barrier", 2-2*rank, 1)
	}))).Efficiency
	near(t, "process", e.Parallel, 0.7, 1e-12)
	near(t, "thread", *e.Thread, 0.785714, 1e-6)
}

// balanced makes every rank wait for the slowest, whose work is most.
func balanced(r run, th *trial.Thread, work, most float64) {
	r.spend(th, "solve", work, 10)
	r.spend(th, "MPI_Barrier", most-work+0.1, 10)
}

func TestFirstFinding(t *testing.T) {
	threads := func(r run, each func(th *trial.Thread, number float64)) {
		for number := range 4 {
			each(r.AddThread(trial.ThreadID{Thread: number}), float64(number))
		}
	}
	for _, c := range []struct {
		name, want string // the kind, region and threads
		ranks      int
		saving     float64
		fill       func(r run, th *trial.Thread, rank float64)
	}{
		{"ramp", "imbalance solve ranks 5-7", 8, 3.5, func(r run, th *trial.Thread, rank float64) { balanced(r, th, 2+rank, 9) }},
		{"one of many", "slow-rank solve rank 777", 1000, 1.998, func(r run, th *trial.Thread, rank float64) { balanced(r, th, when(rank == 777, 10, 8), 10) }},
		{"node", "slow-node solve ranks 4-7", 16, 3, func(r run, th *trial.Thread, rank float64) {
			th.SetMetadata("Hostname", fmt.Sprint("n", int(rank)/4))
			balanced(r, th, when(int(rank)/4 == 1, 10, 6), 10)
		}},
		{"sampled frames", "slow-rank kernel rank 2", 4, 3, func(r run, th *trial.Thread, rank float64) {
			r.spend(th, "step/main/kernel", when(rank == 2, 8, 4), 0)
			r.spend(th, "step/MPI_Barrier", 0.1, 10)
			r.spend(th, "step/MPI_Barrier/opal_progress", when(rank == 2, 0, 4), 0)
		}},
		{"imbalances that cancel", "imbalance a rank 0", 2, 2, func(r run, th *trial.Thread, rank float64) {
			r.spend(th, "a", 5-4*rank, 10)
			r.spend(th, "b", 1+4*rank, 10)
			r.spend(th, "MPI_Barrier", 4, 20)
		}},
		{"serial rank", "serial mesh rank 0", 4, 3, func(r run, th *trial.Thread, rank float64) {
			r.spend(th, map[bool]string{true: "mesh", false: "MPI_Bcast"}[rank == 0], 4, 1)
			balanced(r, th, 6, 6)
		}},
		{"small messages", "small-messages MPI_Isend ", 2, 4, func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "solve", 6, 10)
			r.spend(th, "MPI_Isend", 1, 1e6)
			r.spend(th, "MPI_Waitall", 3, 1e3)
			r.count(th, "MPI_Isend", "bytes sent", 8e6)
		}},
		{"small messages, as TAU counts them", "small-messages MPI_Allreduce() ", 2, 4, func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "solve", 6, 10)
			r.spend(th, "MPI_Allreduce()", 4, 1e6)
			r.AddSamples(th, r.AddUserEvent("Message size for all-reduce"), trial.Samples{Count: 1e6, Min: 8, Max: 8, Mean: 8, SumSqr: 64e6})
		}},
		{"large messages", "communication MPI_Send ", 2, 4, func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "solve", 6, 10)
			r.spend(th, "MPI_Send", 4, 1e4)
			r.count(th, "MPI_Send", "bytes sent", 1e10)
		}},
		{"files", "io H5Dwrite ", 1, 4, func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "solve", 6, 10)
			r.spend(th, "H5Dwrite/pwrite64", 4, 10)
		}},
		{"short timer", "short-timers dot ", 1, 3, func(r run, th *trial.Thread, _ float64) {
			r.spend(th, "solve", 6, 10)
			r.spend(th, "solve/dot", 4, 2e7)
		}},
		{"uneven threads", "imbalance !$omp for thread 0.0.3", 1, 3, func(r run, _ *trial.Thread, _ float64) {
			threads(r, func(th *trial.Thread, number float64) {
				r.spend(th, "!$omp parallel/!$omp for", when(number == 3, 8, 4), 10)
				r.spend(th, "!$omp parallel/!$omp barrier", when(number == 3, 0, 4), 10)
			})
		}},
		{"serial thread", "serial mesh ", 1, 3, func(r run, first *trial.Thread, _ float64) {
			r.spend(first, "mesh", 4, 1)
			threads(r, func(th *trial.Thread, _ float64) { r.spend(th, "!$omp parallel", 6, 10) })
		}},
		{"deadlock", "halt MPI_Recv rank 2", 4, 9, func(r run, th *trial.Thread, rank float64) {
			call := map[bool]string{true: "MPI_Recv", false: "MPI_Barrier"}[rank == 2]
			r.spend(th, "solve", 1, 1)
			r.spend(th, call, 9, 1)
			r.Incomplete, th.Halt = true, &trial.Halt{Reason: "killed", Path: r.path(call), Seconds: 9}
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := must(analysis.Summarize(ranks(c.ranks, c.fill))).Findings
			if len(findings) == 0 {
				t.Fatal("no findings")
			}
			f := findings[0]
			if got := f.Kind + " " + f.Event + " " + f.Threads; got != c.want || len(f.Evidence) == 0 || len(f.Command) == 0 {
				t.Errorf("got %q, want %q, in %+v", got, c.want, findings)
			}
			near(t, "saving", f.Saving, c.saving, 1e-9)
			if c.name != "imbalances that cancel" && len(findings) > 1 {
				t.Errorf("one fault gave several findings: %+v", findings)
			}
		})
	}
}

func TestACrashIsNoDeadlock(t *testing.T) {
	signal := func(number int) trial.Cause { return trial.Cause{Kind: trial.Signaled, Code: number} }
	for causes, want := range map[[2]trial.Cause]string{
		{{Kind: trial.Exited, Code: 6}, signal(15)}: "The run failed on rank 1 in MPI_Recv: exited with status 6",
		{signal(11), {Kind: trial.Died}}:            "The run failed on rank 1 in MPI_Recv: killed by SIGSEGV",
		{signal(9), signal(15)}:                     "The run failed on rank 1 in MPI_Recv: killed by SIGKILL",
		{signal(9), signal(9)}:                      "The job hangs, as in a deadlock: ranks 0-2 in MPI_Recv",
	} {
		findings := must(analysis.Summarize(ranks(3, func(r run, th *trial.Thread, rank float64) {
			r.spend(th, "solve", 1, 1)
			r.spend(th, "MPI_Recv", 9, 1)
			r.Incomplete, th.Halt = true, &trial.Halt{Cause: causes[int(when(rank == 1, 0, 1))], Path: r.path("MPI_Recv"), Seconds: 9}
		}))).Findings
		if len(findings) != 1 || !strings.HasPrefix(findings[0].Title, want) {
			t.Errorf("%q: got %+v, want %q", causes, findings, want)
		}
	}
}

func TestHealthyRunsHaveNoFindings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, healthy := range map[string]*trial.Trial{
		"noise": ranks(256, func(r run, th *trial.Thread, _ float64) { balanced(r, th, 10+random.Float64(), 11) }),
		"two coupled models": ranks(8, func(r run, th *trial.Thread, rank float64) {
			r.spend(th, map[bool]string{true: "ice", false: "ocean"}[rank == 0], 10, 10)
			r.spend(th, "MPI_Barrier", 0.2, 10)
		}),
		"recycled lanes": ranks(1, func(r run, _ *trial.Thread, _ float64) {
			for lane := range 4 {
				r.spend(r.AddThread(trial.ThreadID{Thread: lane}), "serve", 8/float64(lane+1), 800/float64(lane+1))
			}
		}),
		"a moment": ranks(2, func(r run, th *trial.Thread, rank float64) {
			r.spend(th, "solve", 1e-4+1e-3*rank, 1)
			r.spend(th, "MPI_Barrier", 1e-3-1e-3*rank, 1)
		}),
	} {
		if findings := must(analysis.Summarize(healthy)).Findings; len(findings) > 0 {
			t.Errorf("%s: %+v", name, findings)
		}
	}
}

func TestSummarySaysWhatIsMissing(t *testing.T) {
	solve := func(r run, th *trial.Thread, _ float64) { r.spend(th, "solve", 1, 1) }
	flat := trial.New()
	if err := flat.PutExclusive(trial.ThreadID{}, "solve", "samples", 1); err != nil {
		t.Fatal(err)
	}
	for want, profile := range map[string]*trial.Trial{"one thread": ranks(1, solve), "no MPI": ranks(2, solve), "no time metric": flat, "no whole call paths": flat} {
		s := must(analysis.Summarize(profile))
		if says(t, s.Missing, want); s.Efficiency != nil || s.Time != nil {
			t.Errorf("%s: there are numbers: %+v", want, s)
		}
	}
}

func TestAMostlyIdleServerThatWasStopped(t *testing.T) {
	s := must(analysis.Summarize(ranks(1, func(r run, th *trial.Thread, _ float64) {
		r.Region(r.AddRegion("serve")).Groups = []string{classify.SampledGroup}
		r.spend(th, "", 99, 1)
		r.spend(th, "serve/parse", 0.8, 0)
		r.spend(r.AddThread(trial.ThreadID{Thread: 1}), "serve/render", 0.2, 0)
		r.Incomplete, th.Halt = true, &trial.Halt{Reason: "killed by SIGTERM", Path: trial.None}
	})))
	if len(s.HotPath) != 3 || s.HotPath[2].Event != "parse" {
		t.Errorf("the hot path is %+v", s.HotPath)
	}
	if len(s.Findings) != 1 || len(s.Findings[0].Evidence) != 1 {
		t.Errorf("the idle thread did not finish, but the findings are %+v", s.Findings)
	}
}

func TestSummarySaysWhenCrowdedThreadsAreNotCompared(t *testing.T) {
	s := must(analysis.Summarize(ranks(1, func(r run, th *trial.Thread, _ float64) {
		r.spend(th, "row", 1, 1)
		r.spend(r.AddThread(trial.ThreadID{Thread: 1}), "row", 9, 1)
		th.SetMetadata(wellknown.CoreWaitKey, "0.69")
	})))
	says(t, s.Missing, "waited long for a core")
}

func TestEfficienciesLeaveOutTheWaitForACore(t *testing.T) {
	type rank struct{ solve, inMPI, wait, waitInMPI float64 }
	for what, c := range map[string]struct {
		ranks                  [2]rank
		balance, communication float64
	}{
		"another process takes half of one core": {[2]rank{{10, 1, 5, 0}, {5, 6, 0, 0}}, 1, 5. / 6},
		"uneven ranks share a core":              {[2]rank{{8, 1, 2, 0}, {4, 5, 6, 4}}, 4. / 6, 6. / 7},
		"ranks take turns on a core":             {[2]rank{{4, 6, 5, 5}, {4, 6, 5, 5}}, 1, 4. / 5},
	} {
		e := must(analysis.Summarize(ranks(2, func(r run, th *trial.Thread, _ float64) {
			own := c.ranks[th.ID.Node]
			r.spend(th, "solve", own.solve, 1)
			r.spend(th, "MPI_Allreduce", own.inMPI, 1)
			th.SetMetadata(wellknown.CoreWaitTimeKey, fmt.Sprint(own.wait))
			th.SetMetadata(wellknown.CoreWaitInMPIKey, fmt.Sprint(own.waitInMPI))
		}))).Efficiency
		near(t, what+": load balance", e.LoadBalance, c.balance, 1e-9)
		near(t, what+": communication", e.Communication, c.communication, 1e-9)
		near(t, what+": parallel", e.Parallel, c.balance*c.communication, 1e-9)
		near(t, what+": runtime", e.Runtime, c.ranks[0].solve+c.ranks[0].inMPI, 1e-9)
	}
}

func TestSummarySaysThatASpanLacksOpenMPsCauses(t *testing.T) {
	s := must(analysis.Summarize(ranks(1, func(r run, th *trial.Thread, _ float64) {
		r.spend(th, "row", 9, 1)
		r.spend(r.AddThread(trial.ThreadID{Thread: 1}), "OpenMP idle", 9, 1)
		recorded.Span{Length: 9, Until: 9, Chosen: true}.Store(r.Trial)
	})))
	says(t, s.Missing, "known only for the whole run")
}

func TestGPUStreamsAreNotThreads(t *testing.T) {
	s := must(analysis.Summarize(ranks(1, func(r run, th *trial.Thread, _ float64) {
		r.spend(th, "step", 6, 1)
		r.spend(th, "step/cudaDeviceSynchronize", 4, 1)
		r.spend(r.AddThread(trial.ThreadID{Thread: 1}), "pthread_cond_wait", 10, 1)
		for i, seconds := range []float64{4, 2, 1.5} {
			stream := r.AddThread(trial.ThreadID{Thread: 2 + i})
			stream.Kind = trial.GPUStream
			r.spend(stream, "gemm", seconds, 1)
		}
	})))
	if want := (analysis.TimeSplit{Computation: 6, Waiting: 4}); *s.Time != want || len(s.Findings) > 0 {
		t.Errorf("got %+v and the findings %+v", *s.Time, s.Findings)
	}
	if want := (analysis.Step{Event: "step", Inclusive: 10, Share: 1}); len(s.HotPath) != 2 || s.HotPath[1] != want {
		t.Errorf("the hot path is %+v", s.HotPath)
	}
}

func TestOnlyIOIsAShareOfTheWallTime(t *testing.T) {
	tr := trial.New()
	tr.Metadata[wellknown.WallTimeKey] = "10"
	time := tr.AddMetric(trial.Metric{Name: wellknown.TimeMetric, Unit: trial.Seconds})
	file := tr.AppendRegion(trial.Region{Name: "/out", Groups: []string{"IO"}})
	tr.Store(trial.Flat, trial.Exclusive, time).Set(tr.AddThread(trial.ThreadID{}), file, 1.5)
	if s := must(analysis.Summarize(tr)); s.Time != nil || !strings.Contains(s.Missing[0], "15.0% of the run") {
		t.Errorf("got %+v and %q", s.Time, s.Missing)
	}
}

func TestARanksOwnFileIsNoSerialPart(t *testing.T) {
	tr := trial.New()
	time := tr.AddMetric(trial.Metric{Name: wellknown.TimeMetric, Unit: trial.Seconds})
	for rank, seconds := range []float64{1, 1, 1, 5} {
		file := tr.AppendRegion(trial.Region{Name: fmt.Sprint("/out.", rank), Groups: []string{"IO"}})
		tr.Store(trial.Flat, trial.Exclusive, time).Set(tr.AddThread(trial.ThreadID{Node: rank}), file, seconds)
	}
	if first := must(analysis.Summarize(tr)).Findings[0]; first.Kind != "slow-rank" || first.Threads != "rank 3" {
		t.Errorf("got %+v", first)
	}
}

func TestWorkersThatFollowEachOtherDoNotDiluteTheHotPath(t *testing.T) {
	s := must(analysis.Summarize(ranks(1, func(r run, th *trial.Thread, _ float64) {
		th.SetMetadata(wellknown.TeamSizeKey, "2")
		r.spend(th, "sweep", 9, 1)
		for number := range 9 {
			worker := r.AddThread(trial.ThreadID{Thread: number + 1})
			r.spend(worker, "sweep", 1, 1)
			r.spend(worker, classify.OpenMPIdle, 0, 1)
		}
	})))
	if last := s.HotPath[len(s.HotPath)-1]; last.Event != "sweep" || math.Abs(last.Inclusive-9) > 1e-9 {
		t.Errorf("the hot path is %+v", s.HotPath)
	}
}

func TestFilesHaveTheBytesOfMPIIOButNotOfMessages(t *testing.T) {
	s := must(analysis.Summarize(ranks(2, func(r run, th *trial.Thread, _ float64) {
		for _, call := range []struct {
			name, metric string
			bytes        float64
		}{
			{"write", wellknown.WrittenMetric, 1}, {"MPI_File_write_all", wellknown.SentMetric, 10},
			{"MPI_File_read", wellknown.ReceivedMetric, 100}, {"MPI_Send", wellknown.SentMetric, 1000},
		} {
			r.spend(th, call.name, 1, 1)
			r.count(th, call.name, call.metric, call.bytes)
		}
	})))
	if want := (analysis.FileUse{Read: 200, Written: 22}); s.Files == nil || *s.Files != want {
		t.Errorf("got %+v, want %+v", s.Files, want)
	}
}

func TestAStrippedProgramGetsANoteButAStrippedLibraryDoesNot(t *testing.T) {
	for module, want := range map[string]bool{"solver": true, "libc.so.6": false} {
		s := must(analysis.Summarize(ranks(1, func(r run, th *trial.Thread, _ float64) {
			r.spend(th, module+"+0x10", 5, 0)
			region := r.Region(r.AddRegion(module + "+0x10"))
			region.Groups, region.Module = []string{classify.SampledGroup}, "/opt/"+module
		})))
		if got := strings.Contains(strings.Join(s.Missing, " "), "No names for the functions of "+module); got != want {
			t.Errorf("%s: the notes are %q", module, s.Missing)
		}
	}
}

func TestTheStreamsOfAScorePProfileAreNoThreadsOfTheProgram(t *testing.T) {
	s := must(analysis.Summarize(must(format.Open(formattest.Corpus(t, "cube", "lulesh-cuda-parameters", "data", "profile.cubex")))))
	if s.Device == nil || s.HotPath[1].Event != "main" {
		t.Fatalf("got the device %+v and the hot path %+v", s.Device, s.HotPath)
	}
	near(t, "the kernels' time", s.Device.Kernels, 2.78e-3, 0.005)
	says(t, s.Missing, "--group GPU")
}
