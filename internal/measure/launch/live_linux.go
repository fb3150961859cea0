package launch

import (
	"os"

	"golang.org/x/sys/unix"
)

var firstParent = os.Getppid()

// goLive starts the page, if that falls to this `stint run`, and holds the command for as long as it asks.
// A signal ends the wait, and is left for the caller to find. So does a launcher's death, which no rank would outlive.
func (s *session) goLive(relay *relay) {
	if s.Live == nil || s.RankOf != "" || s.place.rank > 0 {
		return
	}
	var ready <-chan struct{}
	ready, s.stopLive = s.Live(s.absolute)
	for ready != nil && len(relay.signals) == 0 && sleep(roundTime, ready) {
		if s.place.rank == 0 && os.Getppid() != firstParent {
			relay.signals <- unix.SIGHUP
		}
	}
}
