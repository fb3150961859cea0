package chrome_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/chrome"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/testenv/waitstest"
	"github.com/stint/stint/trial"
)

type writtenEvent struct {
	Ph, Name, ID string
	Pid, Tid     int
	Ts, Dur      float64
	Args         struct{ Name string }
}

func export(t *testing.T, tr *trial.Trial) (text string, events []writtenEvent) {
	t.Helper()
	var out strings.Builder
	if _, err := chrome.Writer.File(&out, tr, tr.Metrics()); err != nil {
		t.Fatal(err)
	}
	var file struct{ TraceEvents []writtenEvent }
	if err := json.Unmarshal([]byte(out.String()), &file); err != nil {
		t.Fatal(err)
	}
	return out.String(), file.TraceEvents
}

func TestWrittenCallsComeBack(t *testing.T) {
	const odd = "</script>\"\\\n\x1b[2J é"
	job := waitstest.Mixed(3, 10)
	job.Work(2, odd, 1500)
	text, _ := export(t, job.Trial)
	copied := read(t, text)
	for _, th := range job.Threads() {
		for _, region := range []string{"main", "main => solve", "main => MPI_Waitall()", "main => " + odd} {
			want, _ := job.Inclusive(th.ID, region, "TIME")
			if got, _ := copied.Inclusive(th.ID, region, "TIME"); got < want-1e-12 || got > want+1e-12 {
				t.Errorf("%q on thread %s takes %g s, want %g s", region, th.ID, got, want)
			}
		}
	}
	formattest.Check(t, copied, formattest.Fact{Thread: "1", Row: "MPI_Recv()", Kind: trial.Calls, Value: 10})
	if strings.ContainsAny(text, "<\x1b") {
		t.Error("a name is written as it is")
	}
}

// Perfetto binds each end of a flow to the call that holds its time.
func TestEachMessageIsAFlowBetweenItsCalls(t *testing.T) {
	const ranks, steps = 3, 10
	_, events := export(t, waitstest.Mixed(ranks, steps).Trial)
	callAt := func(end writtenEvent) (name string) {
		for _, e := range events {
			if e.Ph == "X" && e.Pid == end.Pid && e.Tid == end.Tid && e.Ts <= end.Ts && end.Ts < e.Ts+e.Dur-1e-6 {
				name = e.Name
			}
		}
		return name
	}
	starts, names, flows := map[string]writtenEvent{}, map[int]string{}, map[string]int{}
	for _, e := range events {
		if e.Ph == "s" {
			starts[e.ID] = e
		} else if e.Name == "process_name" {
			names[e.Pid] = e.Args.Name
		}
	}
	for _, e := range events {
		if start, found := starts[e.ID]; e.Ph == "f" && found && start.Ts <= e.Ts {
			flows[names[start.Pid]+" "+callAt(start)+" to "+names[e.Pid]+" "+callAt(e)]++
		}
	}
	if len(starts) != (ranks+1)*steps || len(flows) != ranks+1 ||
		flows["Rank 0 MPI_Send() to Rank 1 MPI_Recv()"] != steps || flows["Rank 2 MPI_Startall() to Rank 0 MPI_Waitall()"] != steps {
		t.Errorf("%d flows start, and these end: %v", len(starts), flows)
	}
}
