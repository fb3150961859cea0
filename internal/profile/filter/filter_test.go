package filter

import (
	"strings"
	"testing"

	"github.com/stint/stint/trial"
)

func TestNames(t *testing.T) {
	run := trial.New()
	run.AppendRegion(trial.Region{Name: "MPI_Send()", Groups: []string{"MPI"}})
	run.AppendRegion(trial.Region{Name: "MPI_Recv()", Groups: []string{"MPI"}})
	run.AppendRegion(trial.Region{Name: "Grid::operator[]", Groups: []string{"USER"}})
	run.AddUserEvent("Send size")
	for want, f := range map[string]Filter{
		"MPI_Send(), Send size":  {Name: "Send"},
		"MPI_Send(), MPI_Recv()": {Name: "^MPI_(Send|Recv)"},
		"Grid::operator[]":       {Name: "operator[]"},
		"MPI_Send()":             {Name: "Send", Groups: []string{"io", "mpi"}},
		"":                       {Name: "(none"},
	} {
		if got := strings.Join(f.Names(run), ", "); got != want {
			t.Errorf("%+v keeps %q, want %q", f, got, want)
		}
	}
}
