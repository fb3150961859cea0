package breakdown

import (
	"strconv"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// SummedRanks returns how many ranks a trial's only thread is the sum of, or 0
// if its threads are real ones.
func SummedRanks(t *trial.Trial) int {
	ranks, err := strconv.Atoi(t.Metadata[formats.SummedRanks])
	if err != nil || ranks < 2 || len(t.Threads()) != 1 {
		return 0
	}
	return ranks
}
