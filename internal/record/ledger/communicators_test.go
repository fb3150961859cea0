package ledger

import "testing"

func TestACommunicatorReadsTheSameFromEitherSide(t *testing.T) {
	for _, c := range []struct{ name, local, remote, want string }{
		{"MPI_COMM_WORLD", "0:64:1", "", "MPI_COMM_WORLD"},
		{"", "0:64:1", "", "ranks 0-63"},
		{"", "5:1:0", "", "rank 5"},
		{"column", "1:16:4", "", "column (ranks 1,5,…,61)"},
		{"", "3:4:-1", "", "ranks 3,2,…,0"},
		{"", "0:2:1,8:2:1,16:2:1,24:2:1", "", "8 ranks: 0-1,8-9,16-17,…"},
		{"", "2:2:1", "0:2:1", "ranks 0-1 with ranks 2-3"},
		{"", "0:2:1", "2:2:1", "ranks 0-1 with ranks 2-3"},
		{"", "0:2:1", "-1:3:0", "other processes with ranks 0-1"},
		{"huge", "", "", "huge"},
		{"", "0:x", "", ""},
	} {
		if got := (communicator{c.name, parseGroup(c.local), parseGroup(c.remote)}).String(); got != c.want {
			t.Errorf("%v reads as %q", c, got)
		}
	}
}
