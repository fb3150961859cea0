package launch_test

import (
	"slices"
	"testing"

	"github.com/stint/stint/trial"
)

func TestCountersReachEveryRank(t *testing.T) {
	eachWay(t, func(s *site, command func(...string) []string) {
		words := command()
		words = slices.Insert(words, slices.Index(words, "-o"), "--counters", "page-faults,PAPI_NONE")
		s.run(words...).expect(0, "counter PAPI_NONE is left out")
		p := s.open("out").complete()
		for rank := range 2 {
			if faults, _ := p.Exclusive(trial.ThreadID{Node: rank}, "MPI_Init()", "page-faults"); faults < 10 || p.Metric("PAPI_NONE") != nil {
				s.Errorf("rank %d had %g page faults in MPI_Init", rank, faults)
			}
		}
	})
}
