package breakdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

// An Activity is what a thread does in a region.
type Activity uint8

// The activities.
const (
	Computing Activity = iota
	Communicating
	Waiting
	InputOutput
	Starting // or ending: MPI_Init and MPI_Finalize
	activities
)

// A Class says what a region does.
type Class struct {
	Activity Activity
	MPI      bool // or OpenSHMEM, which is treated alike
	OpenMP   bool
	Role     string // in Score-P's words
	Call     string // an MPI call's name as C spells it
}

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// libraryCall matches functions by their bare names, with what tools append: TAU's
// "()", HPCToolkit's " [libc.so]".
func libraryCall(names string) func() *regexp.Regexp {
	return pattern(`^_*(?:GI_+)?(?:libc_|IO_)?(?:` + names + `)(?:\(\))?(?: +C)?(?: +\[.*)?$`)
}

var (
	startCalls = pattern(`^(MPI_(Init(_thread)?|Finalize|Session_(init|finalize))|shmem_(init(_thread)?|finalize)|start_pes)$`)
	mpiWaits   = pattern(`^MPI_((Wait|Test)(all|any|some)?|(I?m?p|M?[Pp])robe|Win_(fence|wait|test)|Parrived|Request_get_status\w*|Buffer_flush|\w+_flush_buffer)$|^shmem_(\w+_)?(wait|test|set_lock)`)
	otherWaits = libraryCall(`pthread_(join|(cond|barrier)_(timed)?wait|(mutex|spin)_lock|rwlock_(rd|wr)lock)|sem_wait|futex_wait|` +
		`(cuda|cu|hip)(Device|Stream|Event|Ctx)Synchronize|COMPUTE IDLE`)
	// OpenMP's constructs, as TAU with OPARI and as ompP name them
	constructs = pattern(`\[OpenMP location:|\(\d+(-\d+)?\) (PARALLEL|LOOP|SECTIONS|WORKSHARE|SINGLE|MASTER|TASK)`)
	fileCalls  = libraryCall(`(p?(read|write)v?|f?open|openat|f?close|lseek)(64)?|f(read|write|flush|sync|datasync|seek|gets|puts)|` +
		`H5[DF](open|create|read|write|flush|close)\d?|(nc|nf|nf90|ncmpi)_(open|create|close|sync|wait_all|i?(get|put)_var\w*)`)
)

// Classify goes by the region's paradigm and role, then by its groups and name.
func Classify(region *trial.Region) Class {
	if region.Program {
		return Class{}
	}
	known := cubemodel.Classify(region)
	inGroup := func(names ...string) bool {
		return slices.ContainsFunc(region.Groups, func(group string) bool { return slices.Contains(names, strings.ToUpper(group)) })
	}
	c := Class{Role: known.Role}
	switch {
	case known.Role == "artificial" && !otherWaits().MatchString(region.Name): // such as Score-P's root, which it files under MPI
	case known.Paradigm == "mpi", inGroup("MPI", "SHMEM"), isSHMEM(known):
		spelled := cubemodel.Classify(&trial.Region{Name: region.Name})
		c.MPI, c.Call = true, spelled.Function
		if spelled.Role != "function" { // older sources give every call the same role
			c.Role = spelled.Role
		}
		c.Activity = mpiActivity(c)
	case known.Paradigm == "openmp", constructs().MatchString(region.Name):
		c.OpenMP = true
		if strings.Contains(c.Role, "barrier") || strings.Contains(region.Name, "(barrier enter/exit)") ||
			slices.Contains([]string{"critical", "ordered", "taskwait"}, c.Role) {
			c.Activity = Waiting
		}
	case otherWaits().MatchString(region.Name):
		c.Activity = Waiting
	case strings.HasPrefix(c.Role, "file io"), inGroup("IO", "I/O", "TAU_IO"), fileCalls().MatchString(region.Name):
		c.Activity = InputOutput
	}
	return c
}

// isSHMEM accepts only calls that are known, as Linux's own functions start with shmem_ too.
func isSHMEM(known cubemodel.Class) bool {
	return known.Paradigm == "shmem" && (known.Role != "function" || startCalls().MatchString(known.Function) || mpiWaits().MatchString(known.Function))
}

// Library names what a trial's MPI regions belong to.
func Library(t *trial.Trial) string {
	var mpi, shmem bool
	for id := range trial.ID(t.Len(trial.Flat)) {
		if c := Classify(t.Region(id)); c.MPI && c.Call != "" {
			isMPI := strings.HasPrefix(c.Call, "MPI_")
			mpi, shmem = mpi || isMPI, shmem || !isMPI
		}
	}
	switch {
	case mpi && shmem:
		return "MPI and OpenSHMEM"
	case shmem:
		return "OpenSHMEM"
	}
	return "MPI"
}

func mpiActivity(c Class) Activity {
	switch {
	case startCalls().MatchString(c.Call):
		return Starting
	case strings.HasPrefix(c.Call, "MPI_File_"):
		return InputOutput
	case c.Role == "barrier", mpiWaits().MatchString(c.Call):
		return Waiting
	}
	return Communicating
}

// Useful is POP's word for time outside MPI in which a thread does not wait.
func (c Class) Useful() bool { return !c.MPI && c.Activity != Waiting }
