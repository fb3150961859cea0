package wellknown

// The metadata of a rank's place on its node, which is kept on each process's first thread. Lists of cores read as in 0-3,8.
const (
	NodeCoresKey = "Cores Of The Node" // a list
	BindingKey   = "Cores At Start"    // the list that the launcher or the shell gave it
	LauncherKey  = "Launcher"
	QuotaKey     = "CPU Quota (cores)"
	ThrottledKey = "Share Of Periods Throttled" // by that quota
)

// MachineKeys lists those.
var MachineKeys = []string{NodeCoresKey, BindingKey, LauncherKey, QuotaKey, ThrottledKey}

// The values of LauncherKey.
const (
	OpenMPILauncher = "Open MPI"
	IntelLauncher   = "Intel MPI"
	HydraLauncher   = "MPICH"
	SlurmLauncher   = "Slurm"
)

// The metadata of a thread. It has the last three if it waited for a core for over 20 ms and a hundredth of its CPU time.
const (
	CoresKey         = "Cores Allowed" // a list
	CoreWaitTimeKey  = "Wait For A Core (s)"
	CoreWaitInMPIKey = "Wait For A Core In MPI (s)"
	ComputingTimeKey = "CPU Time Outside Calls (s)"
)
