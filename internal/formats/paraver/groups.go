package paraver

import (
	"github.com/stint/stint/internal/formats"
	traces "github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/trial"
)

// A file has the threads' records mixed. So it is read again for each group of threads whose events fit in memory together.
const (
	maxGroup      = 16_000_000 // records
	messageWeight = 7          // further records that one counts as, for both of its ends
)

type group struct {
	threads map[trial.ThreadID]bool
	weight  int
}

// groups returns each thread's. It is for a reducer that has all of its threads.
func (r *reducer) groups(limit int) map[trial.ThreadID]*group {
	groups := map[trial.ThreadID]*group{}
	var g *group
	for _, th := range r.threads {
		if th == nil {
			continue
		}
		if g == nil || g.weight+th.weight > limit {
			g = &group{threads: map[trial.ThreadID]bool{}}
		}
		g.threads[th.ID], g.weight, groups[th.ID] = true, g.weight+th.weight, g
	}
	return groups
}

func (r *reducer) offerTraces(files map[kind][]*formats.File, groups map[trial.ThreadID]*group) {
	var cache traces.Cache[*group, map[trial.ThreadID]*trial.Trace]
	paths, extraTypes := r.trial.Len(trial.Tree), r.extraTypes
	r.trial.SetTraces(func(th *trial.Thread) (own *trial.Trace, err error) {
		g := groups[th.ID]
		if g == nil {
			return nil, nil
		}
		read := func() (map[trial.ThreadID]*trial.Trace, int, error) {
			if g.weight > traces.MaxSteps {
				return nil, 0, traces.ErrTooManySteps
			}
			again := newReducer(extraTypes)
			again.recording = &recording{g.threads, map[membership]int{}, map[collective]int32{}}
			if err := again.read(files); err != nil {
				return nil, 0, err
			}
			if all := again.traces(); again.trial.Len(trial.Tree) == paths {
				return all, g.weight, nil
			}
			return nil, 0, traces.ErrChanged
		}
		err = cache.Use(g, read, func(all map[trial.ThreadID]*trial.Trace) error {
			own = all[th.ID]
			return nil
		})
		return own, err
	})
}
