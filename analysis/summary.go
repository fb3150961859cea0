package analysis

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/analyze/diagnosis"
	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/filter"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A Summary says where a run's time went, and what is worth fixing.
type Summary struct {
	Name     string     `json:"name"`
	Ranks    int        `json:"ranks"`
	Threads  int        `json:"threads"`
	Complete bool       `json:"complete"`
	Metric   string     `json:"metric"` // the main time metric, else the first
	Unit     trial.Unit `json:"unit"`
	Total    float64    `json:"total"` // the command's wall time, else the longest thread's time, or all of another metric
	// Recorded says in a sentence which part of the run was recorded, if not all of it. Total is then the length of that part.
	Recorded string `json:"recorded,omitempty"`
	// Overhead is stint's estimate of the seconds that measuring took, on the rank that had most. It is 0 in other tools' profiles.
	Overhead float64 `json:"overhead,omitempty"`
	// ClockError is how many seconds the nodes' clocks may still have differed by, where waiting was told from transfer.
	ClockError float64 `json:"clock_error,omitempty"`

	Files  *FileUse   `json:"files,omitempty"`
	Memory *MemoryUse `json:"memory,omitempty"`
	Device *DeviceUse `json:"device,omitempty"`

	Time       *TimeSplit  `json:"time"`
	Efficiency *Efficiency `json:"efficiency"`
	Slowdown   *Slowdown   `json:"slowdown,omitempty"`
	HotPath    []Step      `json:"hot_path"`
	Findings   []Finding   `json:"findings"` // at most five; an unfinished run first, then by Saving
	Missing    []string    `json:"missing"`
}

// A TimeSplit is a thread's mean time by what it did. The parts add up to the whole.
type TimeSplit struct {
	Computation   float64 `json:"computation"`
	Communication float64 `json:"communication"`
	Waiting       float64 `json:"waiting"`
	IO            float64 `json:"io"`
	Startup       float64 `json:"startup"` // MPI_Init and MPI_Finalize
	// CoreWait is the time in which a thread was ready to run but had no core. Only stint's own runs know it.
	CoreWait float64 `json:"core_wait,omitempty"`
}

// Efficiency holds the efficiencies of the POP project, each from 0 to 1, between the
// end of MPI_Init and MPI_Finalize. A rank's useful time is its time outside MPI.
// Where the wait for a core is known, the ratios leave it out of every time.
type Efficiency struct {
	Parallel      float64 `json:"parallel"`      // mean useful time / Runtime = LoadBalance × Communication
	LoadBalance   float64 `json:"load_balance"`  // mean / largest useful time
	Communication float64 `json:"communication"` // largest useful time / Runtime
	// Serialization and Transfer are the two factors of Communication, where the run's messages were replayed.
	// Transfer is the runtime on a network that takes no time / Runtime.
	Serialization *float64 `json:"serialization,omitempty"`
	Transfer      *float64 `json:"transfer,omitempty"`
	// Thread is the share of that useful time in which OpenMP's threads work, if they
	// were measured. Parallel × Thread is the efficiency of POP's multiplicative hybrid scheme.
	// A run of one rank has efficiencies only if it has this one, and the others are then 1.
	Thread  *float64 `json:"thread,omitempty"`
	Runtime float64  `json:"runtime"` // of the longest rank
}

// A Step is one region of the hot path.
type Step struct {
	Event     string  `json:"event"`
	Inclusive float64 `json:"inclusive"` // the mean over threads; with a GPU, over those of the time split
	Share     float64 `json:"share"`     // of the whole, from 0 to 1
}

// A Finding is one thing that is worth fixing, in plain words.
type Finding struct {
	// Kind is one of halt, imbalance, slow-rank, slow-node, serial, serialization,
	// small-messages, short-timers, communication, synchronization, io, memory, lock, blocked, crowded,
	// device-idle, device-wait, device-copies and short-kernels. More may come.
	Kind     string   `json:"kind"`
	Title    string   `json:"title"`
	Evidence []string `json:"evidence"`
	Saving   float64  `json:"saving"` // the wall time that fixing it could save, at most
	Event    string   `json:"event,omitempty"`
	Threads  string   `json:"threads,omitempty"` // those to blame, as in "ranks 0-63,128"
	Source   string   `json:"source,omitempty"`  // the line that best shows the cause, as FILE:LINE
	Command  []string `json:"command"`           // stint's arguments that show more, without the profile's path
	Advice   string   `json:"advice,omitempty"`  // what to try
}

// Summarize examines one run. A healthy run has no findings.
func Summarize(t *trial.Trial) (*Summary, error) {
	metric, err := metricOf(t, "")
	if err != nil {
		return nil, err
	}
	b, err := breakdown.Open(t, metric)
	if err != nil {
		return nil, err
	}
	s := &Summary{
		Name: t.Name, Ranks: len(b.Ranks), Threads: len(b.Threads), Complete: !t.Incomplete,
		Metric: metric.Name, Unit: metric.Unit, HotPath: []Step{}, Findings: []Finding{}, Missing: []string{}, Recorded: headline.Recorded(t),
	}
	var wholes aggregate.Stats
	for _, a := range b.Threads {
		wholes.Add(a.Thread, a.Whole)
	}
	s.Total = headline.Total(t, metric, wholes.Max, wholes.Sum)
	if metric == t.TimeMetric() {
		s.Overhead = b.Overheads().Max
		err = s.examine(b)
	} else {
		s.lack("No time split, efficiency or findings: the profile has no time metric.")
	}
	if err := cmp.Or(err, s.addUsage(t)); err != nil {
		return nil, err
	}
	if t.Shape != trial.FullTree {
		s.lack("No hot path: the profile has no whole call paths.")
		return s, nil
	}
	threads := b.Threads
	if b.Offloads() {
		threads = b.Working()
	}
	s.HotPath, err = hotPath(b, threads)
	s.lackSymbols(t)
	return s, err
}

func (s *Summary) lack(why string) { s.Missing = append(s.Missing, why) }

// lackSymbols explains addresses that stand for the program's own functions.
func (s *Summary) lackSymbols(t *trial.Trial) {
	var nameless []*trial.Region
	for _, step := range s.HotPath {
		if id, found := t.FindRegion(step.Event); found && classify.IsNameless(t.Region(id)) && !classify.IsLibrary(t.Region(id)) {
			nameless = append(nameless, t.Region(id))
		}
	}
	if len(nameless) > 0 && 2*len(nameless) >= len(s.HotPath) && nameless[0].Module != "" {
		s.lack("No names for the functions of " + path.Base(nameless[0].Module) + ": it has no symbols. Install its debug package or build it without stripping, and run it again.")
	}
}

func (s *Summary) examine(b *breakdown.Breakdown) error {
	split, ranks := b.Split(), float64(headline.RanksInThread(b.Trial, b.Metric))
	for activity := range split {
		split[activity] /= ranks
	}
	switch {
	case b.OnlyMPI():
		s.lack("No time split: only MPI's calls were timed.")
	case b.OnlyIO() && breakdown.WallTime(b.Trial, b.Metric) > 0:
		s.lack("No time split: only I/O was timed. It takes " + humanize.Percent(min(split[trial.InputOutput]/s.Total, 1)) + " of the run on average.")
	case split[trial.Communicating]+split[trial.Waiting]+split[trial.InputOutput]+split[trial.Starting] == 0 && b.MeanCoreWait() <= s.Total/10:
		s.lack("No time split: no region is known as MPI, waiting or I/O.")
	default:
		s.Time = &TimeSplit{split[trial.Computing], split[trial.Communicating], split[trial.Waiting], split[trial.InputOutput], split[trial.Starting], b.MeanCoreWait()}
	}
	if s.Device = deviceUse(b); b.Offloads() {
		hint := ""
		if slices.Contains(filter.Groups(b.Trial), classify.GPUGroup) {
			hint = "; `stint report --group GPU` lists the kernels and copies"
		}
		s.lack("The time split and the hot path leave out the GPU and helper threads" + hint + ".")
	}
	var why string
	if s.Efficiency, why = efficiency(b); s.Threads == 1 && breakdown.SummedRanks(b.Trial) == 0 {
		s.Efficiency, why = nil, "the profile has one thread"
	} else if s.Ranks == 1 && s.Efficiency != nil {
		s.Efficiency, why = nil, "the profile has one rank"
	}
	if share, known := b.ThreadEfficiency(); known && s.Efficiency != nil {
		s.Efficiency.Thread = &share
	} else if known && s.Ranks == 1 {
		s.Efficiency = &Efficiency{Parallel: 1, LoadBalance: 1, Communication: 1, Thread: &share, Runtime: s.Total}
		if b.UsesMPI() {
			s.Efficiency.Runtime = b.Times().Runtime
		}
	}
	if s.Efficiency == nil {
		s.lack("No parallel efficiency: " + why + ".")
	} else if _, logged := b.Trial.Metadata[wellknown.ReplayedKey]; logged && s.Efficiency.Transfer == nil {
		s.lack("No serialization or transfer efficiency: " + whyNoTransfer(b) + ".")
	}
	if s.Efficiency != nil && b.Replayed() {
		s.ClockError, _ = strconv.ParseFloat(b.Trial.Metadata[wellknown.ClockErrorKey], 64) // absent on one node
	}
	hosts := slices.DeleteFunc(slices.Clone(b.Threads), breakdown.OnGPU)
	if len(hosts) > s.Ranks && slices.ContainsFunc(hosts, b.Crowded) {
		s.lack("No comparison of a rank's threads where they waited long for a core.")
	}
	if span, _ := recorded.Of(b.Trial); span.Chosen && len(b.Teams) > 0 {
		s.lack("No findings of OpenMP's serial parts or uneven work: their causes are known only for the whole run.")
	}
	if b.UnrelatedRanks() || s.Threads > s.Ranks && !b.UsesMPI() && !b.UsesOpenMP() && slices.ContainsFunc(b.Threads, b.Unrelated) {
		s.lack("No comparison of threads: the profile does not show that they share any work.")
	}
	findings, err := diagnosis.Examine(b)
	for _, f := range findings {
		f.Saving /= ranks
		s.Findings = append(s.Findings, Finding(f))
	}
	if err != nil {
		return err
	}
	if s.Slowdown, err = slowdownOf(b); err != nil { // the totals stand without it
		s.lack("It is not known whether the run slows down: " + err.Error() + ".")
	}
	return nil
}

func efficiency(b *breakdown.Breakdown) (e *Efficiency, whyNot string) {
	times := b.Times()
	switch {
	case !b.UsesMPI():
		return nil, "no MPI call was timed"
	case breakdown.SummedRanks(b.Trial) > 0:
		return nil, "the profile has only the sum over its ranks"
	case b.RecordedUnevenly():
		return nil, "the ranks were recorded for different lengths of time, so they are not compared"
	case b.OnlyMPI(), times.MaxOutside <= 0:
		return nil, "nothing was timed between MPI's calls"
	}
	runtime := times.Runtime
	times = b.TimesOnCore()
	e = newEfficiency(times, runtime)
	if times.Ideal > 0 {
		e.Serialization, e.Transfer = number(min(times.MaxOutside/times.Ideal, 1)), number(min(times.Ideal/times.Runtime, 1))
	}
	return e, ""
}

func whyNoTransfer(b *breakdown.Breakdown) string {
	if b.Replayed() {
		return "much of MPI's time is in calls that a replay does not follow, such as polls, one-sided calls and I/O"
	}
	return "the nodes' clocks could not be aligned well enough to tell who waited"
}

func newEfficiency(times breakdown.Times, runtime float64) *Efficiency {
	return &Efficiency{
		Parallel:      min(times.MeanOutside/times.Runtime, 1),
		LoadBalance:   min(times.MeanOutside/times.MaxOutside, 1),
		Communication: min(times.MaxOutside/times.Runtime, 1),
		Runtime:       runtime,
	}
}

// hotPath follows the largest callee from the largest root, until a region spends
// more in itself than in that callee, is a call of MPI, or is a small part of the run.
func hotPath(b *breakdown.Breakdown, over []*breakdown.Thread) ([]Step, error) {
	const minShare = 0.05
	t := b.Trial
	column, err := t.Values(trial.Tree, trial.Inclusive, b.Metric)
	if err != nil {
		return nil, err
	}
	var wholes aggregate.Stats
	threads := make([]*trial.Thread, len(over))
	for i, a := range over {
		threads[i] = a.Thread
		wholes.Add(a.Thread, a.Whole)
	}
	means, whole := aggregate.Of(t, threads...).Combine(trial.Tree, column, aggregate.Mean).Row, wholes.Mean()
	inclusive := func(id trial.ID) float64 {
		if value, _ := means.At(id); finite(value) && !t.Region(t.Path(id).Region).Repeats {
			return value
		}
		return 0
	}
	isSampled := func(id trial.ID) bool { return classify.IsSampled(t.Region(t.Path(id).Region)) }
	// A runtime may start hundreds of workers, one after another.
	perThread := float64(len(over)) / b.AtOnce(over)
	steps := []Step{}
	children, choices := t.Children()
	for own, threshold := 0.0, minShare*whole; len(choices) > 0 && whole > 0; {
		id := slices.MaxFunc(choices, func(a, b trial.ID) int { return cmp.Compare(inclusive(a), inclusive(b)) })
		value := inclusive(id)
		if value <= own || len(steps) > 0 && value < threshold {
			break
		}
		// A function that calls itself is listed once.
		if name := t.Region(t.Path(id).Region).Name; len(steps) == 0 || steps[len(steps)-1].Event != name {
			steps = append(steps, Step{name, value * perThread, min(value/whole, 1)})
		}
		if b.Classes[t.Path(id).Region].IsMPI() {
			break
		}
		own, choices = value, children[id]
		for _, child := range choices {
			own -= inclusive(child)
		}
		// What sampling leaves to the root is time spent waiting, which is most of a server's.
		if t.Path(id).Parent == trial.None && slices.ContainsFunc(choices, isSampled) {
			own, threshold = 0, minShare*(value-own)
		}
	}
	return steps, nil
}
