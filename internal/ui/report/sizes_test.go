package report

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/sizeclass"
	"github.com/stint/stint/trial"
)

func TestSizesRiseWithinEachCall(t *testing.T) {
	p := trial.New()
	for rank := range 2 {
		th := p.AddThread(trial.ThreadID{Node: rank})
		sizeclass.Class{Call: "MPI_Barrier()", Communicator: "ranks 0,2"}.Add(p, th, 10, 0.5, 0)
		sizeclass.Class{Call: "MPI_Send()", Least: 513, Most: 4096, Communicator: "MPI_COMM_WORLD"}.Add(p, th, 4, 1, 4096)
		sizeclass.Class{Call: "MPI_Send()", Least: 1, Most: 8, Communicator: "MPI_COMM_WORLD"}.Add(p, th, 1000, 0.5, 512)
	}
	shown := func(view View) string {
		var out strings.Builder
		if err := Write(&out, p, Options{View: view}); err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(out.String()), " ")
	}
	const want = "share time calls a call rate size up to call " +
		"25.0% 1.00 s 2,000 500 µs 1.00 KiB/s 8 B MPI_Send() on MPI_COMM_WORLD " +
		"50.0% 2.00 s 8 250 ms 4.00 KiB/s 4.00 KiB MPI_Send() on MPI_COMM_WORLD " +
		"25.0% 1.00 s 20 50.0 ms - 0 MPI_Barrier() on ranks 0,2"
	if got := shown(Sizes); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := shown(User); strings.Contains(got, "MPI_Send") {
		t.Errorf("the user events repeat the classes:\n%s", got)
	}
}
