package launch

import (
	"time"

	"github.com/stint/stint/internal/measure/perfsample"
)

// inspect keeps the stand-in informed of where the command's threads are blocked, and of their cores. Nothing
// warns of a SIGKILL, so it looks all along. Each `stint run` may trace only its own descendants.
func (s *session) inspect(pid int, machine *machineWatch, ended <-chan struct{}) {
	const (
		shortestPause, longestPause = 250 * time.Millisecond, 2 * time.Second
		// Beyond the allowance, which is for reading unwind tables, looking takes at most 1 part in restShare of the time.
		allowance, restShare = time.Second, 500
	)
	inspector, began, isScript := perfsample.NewInspector(s.standIn), time.Now(), isText(s.path)
	if machine != nil {
		inspector.Also = machine.lookAtThread
	}
	var spent time.Duration
	for pause := shortestPause; sleep(pause, ended); {
		looked := time.Now()
		inspector.Look(pid, !isScript)
		if machine != nil {
			machine.lookAtQuotas()
		}
		spent += time.Since(looked)
		age := time.Since(began)
		pause = max(min(max(age/16, shortestPause), longestPause), restShare*(spent-allowance)-age)
	}
}
