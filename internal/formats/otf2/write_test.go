package otf2

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/testenv/waitstest"
	"github.com/stint/stint/trial"
)

// export returns what the OTF2 library prints of an archive, which it must find faultless, and what stint reads of it.
func export(t *testing.T, original *trial.Trial) (printed string, copied *trial.Trial, losses string) {
	t.Helper()
	dir := t.TempDir()
	lost, err := Writer.Folder(dir, original, original.Metrics())
	if err != nil {
		t.Fatal(err)
	}
	anchor := filepath.Join(dir, "traces.otf2")
	printed = formattest.Output(t, dir, "otf2-print", "-A", "-Werror", anchor)
	if said := run(t, "otf2-print", "--silent", "-Werror", anchor); strings.TrimSpace(said) != "=== OTF2-PRINT ===" || strings.Contains(printed, "INVALID") {
		t.Errorf("otf2-print says %.500q, and prints %.3000s", said, printed)
	}
	return printed, formattest.Read(t, Reader, formats.NewFile(anchor)), strings.Join(lost, "\n")
}

// stepsIn leaves out those outside all calls, of which a trace may have any number.
func stepsIn(t *testing.T, tr *trial.Trial, thread string) []string {
	t.Helper()
	return slices.DeleteFunc(formattest.Steps(t, tr, thread), func(step string) bool { return strings.HasSuffix(step, " -") })
}

func TestWrittenTracesComeBack(t *testing.T) {
	const ranks, steps = 3, 2000 // which fill several chunks
	job := waitstest.Mixed(ranks, steps)
	printed, copied, losses := export(t, job.Trial)
	for _, rank := range []string{"0", "1", "2"} {
		formattest.CheckSame(t, stepsIn(t, copied, rank), stepsIn(t, job.Trial, rank))
	}
	for record, want := range map[string]int{
		"\nMPI_SEND ": steps, "\nMPI_RECV ": steps, "\nMPI_ISEND ": ranks * steps, "\nMPI_ISEND_COMPLETE ": ranks * steps, "\nMPI_IRECV_REQUEST ": ranks * steps,
		"\nMPI_IRECV ": ranks * steps, "\nMPI_COLLECTIVE_BEGIN ": 2 * ranks * steps, "Operation: ALLREDUCE,": ranks * steps, "Operation: BCAST,": ranks * steps,
	} {
		if got := strings.Count(printed, record); got != want {
			t.Errorf("otf2-print shows %q %d times, want %d", record, got, want)
		}
	}
	if losses != "" {
		t.Errorf("the losses are %q", losses)
	}
}

func TestWrittenCollectivesThatDoNotBlock(t *testing.T) {
	job := waitstest.Traced(2)
	job.Allreduce()
	job.Work(0, "MPI_Wait", waitstest.Latency)
	post := &job.Traces[0].Exchanges[0]
	post.Completes, post.Request = false, 7
	job.Traces[0].Exchanges = append(job.Traces[0].Exchanges, trial.Exchange{Kind: post.Kind, Peer: post.Peer, Bytes: post.Bytes, Step: post.Step + 2, Request: 7, Completes: true})
	printed, copied, _ := export(t, job.Trial)
	formattest.CheckSame(t, stepsIn(t, copied, "0"), stepsIn(t, job.Trial, "0"))
	if strings.Count(printed, "Operation: ALLREDUCE,") != 2 || !strings.Contains(printed, "NON_BLOCKING_COLLECTIVE_COMPLETE") {
		t.Errorf("otf2-print shows\n%s", printed)
	}
}

func TestWrittenTimelinesAndOddThreads(t *testing.T) {
	original := trial.New()
	original.Shape = trial.FullTree
	long := strings.Repeat("é", 200_000)
	root := original.AddPath(trial.None, original.AddRegion("a\x00b"))
	inner := original.AddPath(root, original.AddRegion(long))
	original.AddThread(trial.ThreadID{Node: 4}).Host = "n07"
	original.AddThread(trial.ThreadID{Node: 9})
	original.SetTimelines(func(th *trial.Thread) (*trial.Timeline, error) {
		if th.Host == "" {
			return nil, nil
		}
		return &trial.Timeline{Edges: []float64{0, 4}, Shares: []trial.Share{{Path: inner, Seconds: 3}, {Path: root, Seconds: 1}}}, nil
	})
	_, copied, losses := export(t, original)
	formattest.CheckTable(t, copied, "tree | 0 | a b | | inclusive | 4\nflat | 0 | a b | | exclusive | 1")
	if !strings.Contains(losses, "order within a bin") || !strings.Contains(losses, "numbered anew") || copied.Threads()[0].Host != "n07" {
		t.Errorf("the losses are %q, and the first thread is %+v", losses, copied.Threads()[0])
	}
}
