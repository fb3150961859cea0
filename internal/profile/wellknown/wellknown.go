// Package wellknown names the metrics and metadata that one stage writes into a
// trial and another reads. Stored trials hold these names, so none may change.
package wellknown

import "github.com/stint/stint/trial"

// The metrics of a measured run.
const (
	TimeMetric     = "TIME"
	SentMetric     = "bytes sent"
	ReceivedMetric = "bytes received"
	ReadMetric     = "bytes read" // from files
	WrittenMetric  = "bytes written"
)

// The metrics of the heap, which are estimates from samples.
const (
	HeapAllocatedMetric = "heap allocated"
	HeapAtPeakMetric    = "heap at peak"
	HeapNotFreedMetric  = "heap not freed"
	// HeapGrowthMetric is what piled up steadily until the end.
	HeapGrowthMetric = "heap growth"
)

// The attributes of a call path that give a line of the program's own code, as FILE:LINE.
const (
	AllocatedAtKey = "allocated at" // most of what the path has not freed
	CalledAtKey    = "called at"    // of a call on a file, which libraries may have made for that line
)

// The metrics that follow from replaying a run's messages. Each is a part of its time.
const (
	LateSenderMetric     = "late sender"
	LateReceiverMetric   = "late receiver"
	CollectiveWaitMetric = "wait at collective"
	CriticalPathMetric   = "critical path"
)

// WaitMetrics together hold all waiting in MPI. A call path that has no value in them was not replayed.
var WaitMetrics = []string{LateSenderMetric, LateReceiverMetric, CollectiveWaitMetric}

// The metrics that give the seconds which threads waited to the code that ran meanwhile.
const (
	IdleBlameMetric    = "idleness caused"     // of OpenMP's workers, outside parallel regions
	BarrierBlameMetric = "barrier wait caused" // within them
	LockBlameMetric    = "lock wait caused"
)

// AtomicMetric is the part of a path's time that went to atomic updates, and AtomicAtKey the path's attribute with the line of most of them.
const (
	AtomicMetric = "atomic time"
	AtomicAtKey  = "atomic at"
)

// TeamSizeKey is the metadata in which a thread that opens parallel regions has the most threads that work in them at once.
const TeamSizeKey = "OpenMP Team Size"

// The metadata of such a replay.
const (
	// ReplayedKey is the share of the run that was replayed.
	ReplayedKey = "Share Replayed"
	// TransferEfficiencyKey is the share of that time which a network that takes no time would leave.
	TransferEfficiencyKey = "Transfer Efficiency"
	// ClockErrorKey is how many seconds the nodes' clocks may differ by, once they are aligned.
	ClockErrorKey = "Clock Error (s)"
)

// The metadata of a run.
const (
	// WallTimeKey is how long the command took, in seconds.
	WallTimeKey = "Wall Time (s)"
	// TotalCPUTimeKey is the sum of CPUTimeKey over several processes.
	TotalCPUTimeKey = "Total " + CPUTimeKey
	// SummedRanksKey counts the ranks of a profile that holds only their sum, as one thread.
	SummedRanksKey = "summed ranks"
)

// LongestRankKeys are where such a profile states the seconds of its longest rank: mpiP's name, and IPM's.
var LongestRankKeys = []string{"Max AppTime", "wallclock"}

// LongestThreadMetric is where GPTL's summary states each timer's seconds on the thread that had most.
const LongestThreadMetric = "wallmax"

// LabelKey is the metadata in which a thread has the name that its trace gives it.
const LabelKey = "Label"

// UnrelatedKey says which of a profile's parts need not share any work: UnrelatedThreads for those of
// a rank, or UnrelatedRanks for its ranks too. That one of them has more to do is then no fault.
const (
	UnrelatedKey     = "Not Known To Share Work"
	UnrelatedThreads = "threads"
	UnrelatedRanks   = "ranks"
)

// ExitKey is the metadata that has the exit status of a run's command.
const ExitKey = "Exit Status"

// The metadata of a process, which is kept on its first thread.
const (
	ProgramKey    = "Program"
	HostKey       = "Hostname"
	StartedKey    = "Starting Timestamp" // in microseconds since 1970
	CPUTimeKey    = "CPU Time (s)"
	PeakMemoryKey = "Peak Memory (bytes)"
	// MemoryLimitKey is what ulimit -v or -d allows, if either is set and the heap was sampled.
	MemoryLimitKey = "Memory Limit (bytes)"

	// MPIBeganKey and MPIEndedKey bound the parallel part, in seconds since the process started.
	MPIBeganKey = "MPI_Init returned"
	MPIEndedKey = "MPI_Finalize called"
	// ThreadLevelKey is "multiple" if any thread may call MPI at any time.
	ThreadLevelKey = "MPI Thread Level"

	// OverheadKey is stint's estimate of the seconds by which measuring has slowed the process's busiest thread.
	OverheadKey = "Measuring Overhead (s)"
	// CoreWaitKey is the share of the sampled time that was spent waiting for a core, if it is a tenth or more.
	CoreWaitKey = "Share Waiting For A Core"
	// MergedThreadsKey lists the threads that each stand for many short ones, with commas between.
	MergedThreadsKey = "Merged Threads"
	// MergedProcessesKey counts the short processes that this one stands for.
	MergedProcessesKey = "Merged Processes"
)

// LinesMetricKey names the metric that a trial's source lines hold, where that is no time, such as Callgrind's Ir.
const LinesMetricKey = "Metric Of Source Lines"

// CountedLines returns the name of that metric, or "" for source lines that hold seconds.
func CountedLines(t *trial.Trial) string { return t.Metadata[LinesMetricKey] }

// Metadata returns a thread's own value for a key, or else the whole trial's.
func Metadata(t *trial.Trial, th *trial.Thread, key string) string {
	if value, own := th.Metadata[key]; own {
		return value
	}
	return t.Metadata[key]
}

// ProcessMetadata is [Metadata] of the first thread of a thread's process.
func ProcessMetadata(t *trial.Trial, th *trial.Thread, key string) string {
	return Metadata(t, FirstOfProcess(t, th), key)
}

// FirstOfProcess returns the first thread of a thread's process, or the thread itself if the trial lacks that.
func FirstOfProcess(t *trial.Trial, th *trial.Thread) *trial.Thread {
	if th.ID.Thread != 0 {
		if first := t.Thread(trial.ThreadID{Node: th.ID.Node, Context: th.ID.Context}); first != nil {
			return first
		}
	}
	return th
}

// OtherFiles stands for the files of a process that are too many to name.
const OtherFiles = "(other files)"
