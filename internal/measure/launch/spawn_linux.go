package launch

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/measure/collector"
	"github.com/stint/stint/internal/record/ledger"
)

// spawnVariable has the words that libstint/sources/mpi/wrappers/spawn.c puts in front of a spawned program, each with a line feed.
const spawnVariable = "STINT_SPAWN"

// A spawn is what a rank that MPI_Comm_spawn started knows beyond its place.
type spawn struct {
	job       string // of its parents
	firstRank int    // of its world, in that job
}

// placeSpawned moves this rank behind its parents and the worlds that were spawned before.
// The flag has the number after the parents' last, the size and a name of the new world, and the parents' job.
func (s *session) placeSpawned() error {
	fields := strings.SplitN(s.Spawned, ",", 4)
	if len(fields) != 4 {
		return fmt.Errorf("--%s needs two numbers and two names", SpawnedFlag)
	}
	from, _ := strconv.Atoi(fields[0]) // libstint wrote these
	size, _ := strconv.Atoi(fields[1])
	world, job := fields[2], fields[3]
	size = cmp.Or(s.place.size, size)
	first, err := collector.ClaimRanks(s.Folder, job, world, from, size)
	if err != nil && s.place.rank <= 0 {
		warn(s.Stderr, "spawned ranks may share their numbers with others: %v", err)
	}
	os.Unsetenv(ledger.DirVariable) // a measured launcher may have passed it on, and stint's helpers are no part of the job
	s.spawn = &spawn{job, first}
	s.place.rank, s.place.size = first+max(s.place.rank, 0), first+size
	return nil
}

// rankToJoinAs is none for a spawned rank, whose number may recur in another job of one script.
func (s *session) rankToJoinAs() int {
	if s.spawn != nil {
		return run.NoRank
	}
	return s.place.rank
}

// spawnEnvironment lets the command's ranks spawn others and, if it was spawned itself, tells it where it belongs.
func (s *session) spawnEnvironment() (env []string) {
	words := s.rankPrefix()
	if words != nil && !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "\n") }) {
		env = append(env, spawnVariable+"="+strings.Join(words, "\n")+"\n")
	}
	if s.spawn != nil {
		env = append(env, run.JobVariable+"="+s.spawn.job, ledger.FirstRankVariable+"="+strconv.Itoa(s.spawn.firstRank))
	}
	return env
}

// awaitSpawned keeps a `stint run` that may have to sum up the run from leaving before the spawned ranks.
// A launcher waits for those anyway, whereas a shell would not.
func (s *session) awaitSpawned() {
	const shellPatience, pause = 2 * time.Second, 10 * time.Millisecond
	for start := time.Now(); s.RankOf == "" && s.member.HasSpawned(); time.Sleep(pause) {
		if s.place == outside && time.Since(start) > shellPatience {
			return
		}
	}
}
