package classify

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestCallsOfMPIAndOpenSHMEM(t *testing.T) {
	for _, c := range []struct {
		name, call string
		role       trial.Role
		activity   trial.Activity
	}{
		{"MPI_Barrier()", "MPI_Barrier", trial.RoleBarrier, trial.Waiting},
		{"MPI Collective Sync", "", trial.RoleBarrier, trial.Waiting},
		{"PMPI_Iallreduce", "MPI_Iallreduce", trial.RoleAllToAll, trial.Communicating},
		{"mpi_bcast_f08ts_", "MPI_Bcast", trial.RoleOneToAll, trial.Communicating},
		{"MPI_Send_c", "MPI_Send", trial.RolePointToPoint, trial.Communicating},
		{"mpi_waitall_", "MPI_Waitall", trial.RolePointToPoint, trial.Waiting},
		{"MPI_File_write_at_all", "MPI_File_write_at_all", "file io", trial.InputOutput},
		{"MPI_Init_thread()", "MPI_Init_thread", trial.RoleFunction, trial.Starting},
		{"shmem_long_put_nbi", "shmem_long_put_nbi", trial.RoleRMA, trial.Communicating},
		{"pshmem_barrier_all", "shmem_barrier_all", trial.RoleBarrier, trial.Waiting},
		{"shmem_int_wait_until", "shmem_int_wait_until", trial.RoleFunction, trial.Waiting},
		{"shmem_finalize", "shmem_finalize", trial.RoleFunction, trial.Starting},
	} {
		want := trial.Class{Paradigm: trial.MPI, Activity: c.activity, Role: c.role, Call: c.call}
		if strings.HasPrefix(c.call, "shmem") {
			want.Paradigm = trial.OpenSHMEM
		}
		if got := Region(&trial.Region{Name: c.name}); got != want {
			t.Errorf("%s is %+v, want %+v", c.name, got, want)
		}
	}
}

func TestMPI4CallsHaveTheirActivity(t *testing.T) {
	for want, calls := range map[trial.Activity]string{
		trial.Communicating: "Send_c Isendrecv Allreduce_init Psend_init Pready_range Buffer_iflush Comm_iflush_buffer Comm_create_from_group",
		trial.Waiting:       "Parrived Request_get_status_all Buffer_flush Comm_flush_buffer Session_flush_buffer",
		trial.InputOutput:   "File_write_at_all_c",
		trial.Starting:      "Session_init Session_finalize",
	} {
		for call := range strings.FieldsSeq(calls) {
			if got := Region(&trial.Region{Name: "MPI_" + call + "()"}); !got.IsMPI() || got.Activity != want {
				t.Errorf("MPI_%s is %+v, want the activity %d", call, got, want)
			}
		}
	}
}

func TestOtherRegions(t *testing.T) {
	cube := func(name, paradigm, role string) trial.Region {
		return trial.Region{Name: name, Attributes: map[string]string{ParadigmAttribute: paradigm, RoleAttribute: role}}
	}
	for _, c := range []struct {
		region   trial.Region
		paradigm trial.Paradigm
		activity trial.Activity
	}{
		{trial.Region{Name: "compute"}, "", trial.Computing},
		{trial.Region{Name: "mpi_setup_"}, "", trial.Computing},
		{trial.Region{Name: "shmem_fault"}, "", trial.Computing},
		{trial.Region{Name: "read_input"}, "", trial.Computing},
		{trial.Region{Name: "__GI___libc_write [libc.so.6]"}, "", trial.InputOutput},
		{trial.Region{Name: "H5Dwrite"}, "", trial.InputOutput},
		{trial.Region{Name: "dump", Groups: []string{"tau_io"}}, "", trial.InputOutput},
		{trial.Region{Name: "pthread_cond_wait"}, "", trial.Waiting},
		{trial.Region{Name: "!$omp implicit barrier @a.f90:3"}, trial.OpenMP, trial.Waiting},
		{trial.Region{Name: "!$omp parallel @barrier.c:1"}, trial.OpenMP, trial.Computing},
		{trial.Region{Name: "GOMP_critical_start"}, trial.OpenMP, trial.Waiting},
		{trial.Region{Name: "for (barrier enter/exit) [OpenMP location: a.c <1, 2>]"}, trial.OpenMP, trial.Waiting},
		{trial.Region{Name: "shmem_quiet", Groups: []string{"SHMEM"}}, trial.OpenSHMEM, trial.Communicating},
		{trial.Region{Name: "exchange", Groups: []string{"MPI"}}, trial.MPI, trial.Communicating},
		{trial.Region{Name: "MPI_Send", Program: true}, "", trial.Computing},
		{cube("MPI_Mine", "user", "loop"), "user", trial.Computing},
		{cube("MPI_Barrier", "mpi", "function"), trial.MPI, trial.Waiting},
		{cube("a.out", "mpi", "artificial"), "", trial.Computing},
		{cube("cudaMemcpyAsync", "cuda", "wrapper"), "cuda", trial.Communicating},
		{cube("put", "io", "file io"), "io", trial.InputOutput},
		{trial.Region{Name: "MPI_Wait", Class: trial.Class{Paradigm: trial.MPI}}, trial.MPI, trial.Waiting},
		{trial.Region{Name: "MPI_Wait", Class: trial.Class{Paradigm: "cuda", Activity: trial.InputOutput}}, "cuda", trial.InputOutput},
	} {
		if got := Region(&c.region); got.Paradigm != c.paradigm || got.Activity != c.activity {
			t.Errorf("%+v is %+v, want the paradigm %q and the activity %d", c.region, got, c.paradigm, c.activity)
		}
	}
}

func TestASampledFrameStaysSampled(t *testing.T) {
	for _, region := range []trial.Region{
		{Name: "read", Groups: []string{SampledGroup}},
		{Name: "read", Class: trial.Class{Sampled: true}},
		{Name: "read", Class: trial.Class{Sampled: true}, Program: true},
	} {
		if !IsSampled(&region) || !Region(&region).Sampled {
			t.Errorf("%+v is not sampled", region)
		}
	}
	if IsSampled(&trial.Region{Name: "read"}) {
		t.Error("a timer is sampled")
	}
}

func TestARootIsOfMPIOnlyIfItIsACall(t *testing.T) {
	run := trial.New()
	run.Shape = trial.FullTree
	for _, name := range []string{"a.out", "MPI_Send"} {
		run.AddPath(trial.None, run.AppendRegion(trial.Region{Name: name, Groups: []string{"MPI"}}))
	}
	if got := Regions(run); got[0].IsMPI() || !got[1].IsMPI() {
		t.Errorf("the roots are %+v", got)
	}
}

func TestOnlyTrialChangesATrial(t *testing.T) {
	run := trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"MPI_Recv": 1}})
	want := trial.Class{Paradigm: trial.MPI, Activity: trial.Waiting, Role: trial.RolePointToPoint, Call: "MPI_Wait"}
	id := run.AddRegion("MPI_Wait")
	if got := Regions(run)[id]; got != want || run.Region(id).Class != (trial.Class{}) {
		t.Errorf("the class is %+v, and the region has %+v", got, run.Region(id).Class)
	}
	if Trial(run); run.Region(id).Class != want {
		t.Errorf("the region has %+v", run.Region(id).Class)
	}
}

func TestLibrary(t *testing.T) {
	send, put, solve := ByName("MPI_Send"), ByName("shmem_putmem"), ByName("solve")
	for want, classes := range map[string][]trial.Class{"MPI": {solve, send}, "OpenSHMEM": {put, solve}, "MPI and OpenSHMEM": {put, send}} {
		if got := Library(classes); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatACallDoes(t *testing.T) {
	for name, want := range map[string][3]bool{
		"MPI_Isend":       {true, false, false},
		"MPI_Startall":    {true, false, false},
		"MPI_Allreduce":   {true, false, false},
		"MPI_Send_init":   {},
		"MPI_Recv":        {},
		"MPI_Comm_rank":   {},
		"MPI_Testany":     {false, true, false},
		"MPI_Init_thread": {false, false, true},
		"MPI_Finalize":    {},
	} {
		class := Region(&trial.Region{Name: name})
		if got := [3]bool{Sends(class), Polls(class), Initializes(class)}; got != want {
			t.Errorf("%s sends, polls and initializes: %v, want %v", name, got, want)
		}
	}
}
