package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/coreset"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// crowded looks for threads that were ready to run but had no core, and for why. It reports whether the job's own threads share cores.
func (w waitTimes) crowded() bool {
	if !slices.ContainsFunc(w.Threads, func(a *breakdown.Thread) bool { return a.CoreWait.All > 0 }) {
		return false
	}
	byRank := make([]float64, len(w.Ranks))
	var busy, starved []*breakdown.Thread
	var mean, inTransfer float64
	for rank := range w.Ranks {
		c, least := w.crewOf(rank), 0.0
		for i, a := range c.threads {
			if least = max(least, c.work[i]-a.CoreWait.Computing); c.works(i) || a.InMPI > 0 || w.waited(a, classify.Spinning) > c.length/4 {
				busy, mean = append(busy, a), mean+a.CoreWait.All
			}
		}
		byRank[rank], inTransfer = c.busiest-least, max(inTransfer, w.Ranks[rank].CoreWait.Communicating)
	}
	w.explainedTransfer += inTransfer
	computing := w.excuseStarvedRanks(byRank)
	saving := max(computing, mean/float64(max(len(busy), 1)))
	for _, a := range busy {
		if a.CoreWait.All >= saving/2 {
			starved = append(starved, a)
		}
	}
	if !w.exceeds(saving, acceptableLoss) || len(starved) == 0 {
		return false
	}
	worst := slices.MaxFunc(starved, func(a, b *breakdown.Thread) int { return cmp.Compare(a.CoreWait.All, b.CoreWait.All) })
	cause := w.whyCrowded(worst, busy)
	if cause.isOwn {
		saving = max(computing, w.lostToSharing(busy))
	}
	var knockOn string
	if saving > 1.05*worst.CoreWait.All {
		knockOn = fmt.Sprintf(" With the waits for each other that this causes, %s is lost.", seconds(min(saving, w.times.Runtime)))
	}
	w.add(Finding{
		Kind: "crowded", Saving: saving, Threads: w.toBlame(starved), Command: []string{"info"}, Advice: cause.advice,
		Title: fmt.Sprintf("Waiting for a core takes %s of the run: %s", w.share(saving), cause.title),
		Evidence: []string{
			sentence("%s was ready to run, but had no core, for %s.", cmp.Or(w.toBlame([]*breakdown.Thread{worst}), "the program"), seconds(worst.CoreWait.All)) + knockOn,
			cause.evidence,
		},
	})
	if cause.isOwn { // threads that take turns on a core also wait for each other's turns
		w.explainedMPI, w.explainedTransfer, w.explainedWaits = max(w.explainedMPI, saving), max(w.explainedTransfer, saving), w.explainedWaits+saving
	}
	return cause.isOwn
}

// lostToSharing leaves out the threads that mostly spin, which lose nothing. But a rank that waits
// in MPI keeps its core from the one that it waits for, so what every rank spends there is lost too.
func (w waitTimes) lostToSharing(busy []*breakdown.Thread) float64 {
	var sum, count float64
	for _, a := range busy {
		if w.waited(a, classify.Spinning) < a.Useful() {
			sum, count = sum+a.CoreWait.All, count+1
		}
	}
	least := math.Inf(1)
	for _, a := range w.Ranks {
		least = min(least, a.InMPI+a.CoreWait.Computing+w.waited(a, classify.Spinning))
	}
	return max(sum/max(count, 1), least)
}

// excuseStarvedRanks returns what the ranks' computing would gain with cores. What all lose alike leaves their imbalance as it is.
func (w waitTimes) excuseStarvedRanks(byRank []float64) (saving float64) {
	var longest, after float64
	for rank, lost := range byRank {
		longest, after = max(longest, w.lengthOf(rank)), max(after, w.lengthOf(rank)-lost)
	}
	usual, beyond := 1.0, make([]float64, len(byRank))
	for rank, lost := range byRank {
		if length := w.lengthOf(rank); length >= longest/4 && length > 0 {
			usual = min(usual, lost/length)
		}
	}
	for rank, lost := range byRank {
		if length := w.lengthOf(rank); lost > (usual+minShare)*length {
			beyond[rank] = (lost - usual*length) / (1 - usual)
		}
	}
	w.excuse(beyond)
	return longest - after
}

// coresOf returns those that a thread may use, or none if that is not known.
func (e *examiner) coresOf(a *breakdown.Thread) coreset.Set {
	return coreset.Parse(cmp.Or(wellknown.Metadata(e.Trial, a.Thread, wellknown.CoresKey), wellknown.ProcessMetadata(e.Trial, a.Thread, wellknown.BindingKey)))
}

type crowding struct {
	title, evidence, advice string
	isOwn                   bool // it lies in how the job was started
}

func (w waitTimes) whyCrowded(worst *breakdown.Thread, busy []*breakdown.Thread) crowding {
	known := func(key string) string { return wellknown.ProcessMetadata(w.Trial, worst.Thread, key) }
	options := launcherOptions[known(wellknown.LauncherKey)]
	if throttled, _ := strconv.ParseFloat(known(wellknown.ThrottledKey), 64); throttled >= acceptableLoss { // absent is 0
		return crowding{
			"a CPU quota holds the program back",
			fmt.Sprintf("Its container or control group may use %s cores' worth of time, and was stopped in %s of the periods.", known(wellknown.QuotaKey), humanize.Percent(min(throttled, 1))),
			"Raise the quota, as with docker run --cpus or Kubernetes's limits.cpu, or run no more threads than it allows.", true,
		}
	}
	cores, node, given := w.coresOf(worst), coreset.Parse(known(wellknown.NodeCoresKey)), coreset.Parse(known(wellknown.BindingKey))
	rivals, onNode := w.rivalsOf(worst, busy)
	count, ranks := w.atOnce(rivals), map[int]bool{}
	for _, a := range rivals {
		ranks[a.Thread.ID.Node] = true
	}
	where := verb(cores.Len(), "core ", "cores ") + cores.String()
	evidence := fmt.Sprintf("About %d threads want to run at once on %s; the node has %s.", count, where, humanize.Counted(node.Len(), "core"))
	switch perRank := (count + len(ranks) - 1) / max(len(ranks), 1); {
	case cores.Len() == 0:
		return crowding{"the node is crowded", "Which cores it may use is not known.", "Try it with a core for each rank and thread.", false}
	case count <= cores.Len():
		return crowding{
			"another process uses the same cores", fmt.Sprintf("The run's own threads fit on %s.", where),
			cmp.Or(options.exclusive, "See in top what else runs there, and stop it or use other cores."), false,
		}
	case w.atOnce(onNode) > node.Len() && 2*cores.Len() > node.Len():
		if gain := w.gainOfFewerThreads(onNode, node.Len()); w.exceeds(gain, 0) {
			evidence += fmt.Sprintf(" Fewer threads on those cores could save up to %s.", seconds(gain))
		} else {
			evidence += " Those are fully used, so fewer threads would save nothing."
		}
		return crowding{"there are more threads than cores", evidence, "Ask for more cores, or run fewer ranks or threads on each node, as with OMP_NUM_THREADS.", true}
	case cores.Len() < given.Len():
		return crowding{"threads are pinned to " + where, evidence,
			fmt.Sprintf("It was given cores %s, and narrowed that itself. Check for taskset and sched_setaffinity, and for OMP_PLACES, OMP_PROC_BIND and KMP_AFFINITY.", given), true}
	case options.cores != "":
		return crowding{"threads are pinned to " + where, evidence, fmt.Sprintf("Give each rank cores of its own, with "+options.cores+".", perRank), true}
	}
	return crowding{"threads are pinned to " + where, evidence, "It was started with only those. Check taskset, numactl, the batch job's cores and docker run --cpuset-cpus.", true}
}

// gainOfFewerThreads is the time that a node's cores do not need for the threads' work.
func (w waitTimes) gainOfFewerThreads(onNode []*breakdown.Thread, cores int) float64 {
	var work float64
	for _, a := range onNode {
		work += a.Spent[trial.Computing]
	}
	return w.times.Runtime - work/float64(max(cores, 1))
}

// launcherOptions has how to give each rank so many cores, and how to have a node alone.
var launcherOptions = map[string]struct{ cores, exclusive string }{
	wellknown.OpenMPILauncher: {cores: "mpirun --map-by slot:PE=%d, or lift the binding with --bind-to none"},
	wellknown.HydraLauncher:   {cores: "mpiexec -bind-to core:%d, or lift the binding with -bind-to none"},
	wellknown.IntelLauncher:   {cores: "I_MPI_PIN_DOMAIN=%d:compact"},
	wellknown.SlurmLauncher:   {"srun --cpus-per-task=%d --cpu-bind=cores", "Ask for whole nodes with --exclusive, or see in top what else runs there."},
}

// rivalsOf returns the busy threads that have no cores but a thread's, and all those of its node.
func (e *examiner) rivalsOf(a *breakdown.Thread, busy []*breakdown.Thread) (rivals, onNode []*breakdown.Thread) {
	cores, host := e.coresOf(a), classify.Host(e.Trial, a.Thread)
	for _, other := range busy {
		if classify.Host(e.Trial, other.Thread) != host {
			continue
		}
		if onNode = append(onNode, other); e.coresOf(other).Within(cores) {
			rivals = append(rivals, other)
		}
	}
	return rivals, onNode
}

// atOnce estimates how many of some threads want a core at the same time. One that spins or waits in MPI keeps its core.
func (w waitTimes) atOnce(threads []*breakdown.Thread) int {
	var sum, longest float64
	for _, a := range threads {
		wanted := min(a.Useful()+a.InMPI+max(a.CoreWait.Waking, w.waited(a, classify.Spinning)), a.Whole)
		sum, longest = sum+wanted, max(longest, wanted)
	}
	if longest == 0 {
		return 0
	}
	return int(math.Ceil(sum/longest - 0.25))
}
