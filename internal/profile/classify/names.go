package classify

import (
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

// ByName returns the paradigm, role and call that a name alone suggests.
func ByName(name string) trial.Class {
	for _, infer := range []func(string) (trial.Class, bool){inferMPI, inferSHMEM, inferOpenMP} {
		if class, ok := infer(name); ok {
			return class
		}
	}
	return trial.Class{Role: trial.RoleFunction}
}

// A rule gives a role to the names that match. The first that matches wins.
type rule struct {
	role  trial.Role
	names *lazyregexp.Regexp
}

func newRule(role trial.Role, pattern string) rule { return rule{role, lazyregexp.New(pattern)} }

func roleOf(name string, rules []rule) (role trial.Role, found bool) {
	for _, r := range rules {
		if r.names.MatchString(name) {
			return r.role, true
		}
	}
	return trial.RoleFunction, false
}

var mpiRules = []rule{
	newRule(trial.RoleBarrier, `^i?barrier(_init)?$`),
	newRule(trial.RoleOneToAll, `^i?(bcast|scatterv?)(_init)?$`),
	newRule(trial.RoleAllToOne, `^i?(gatherv?|reduce)(_init)?$`),
	newRule(trial.RoleAllToAll, `^i?((neighbor_)?all(gatherv?|toall[vw]?)|allreduce|reduce_scatter(_block)?)(_init)?$`),
	newRule("other collective", `^i?(ex)?scan(_init)?$`),
	newRule(trial.RolePointToPoint, `^(i?[bsrp]?send(_init)?|i?[mp]?recv(_init)?|i?sendrecv(_replace)?|i?m?probe|(wait|test)(all|any|some)?|start(all)?|parrived|pready\w*)$`),
	newRule(trial.RoleRMA, `^r?(put|get)$`),
	newRule(trial.RoleAtomic, `^(r?(get_)?accumulate|compare_and_swap|fetch_and_op)$`),
	newRule(trial.RoleAllocate, `^(win_allocate(_shared)?|alloc_mem)$`),
	newRule("file io", `^file_(i?(read|write)\w*|sync)$`),
	newRule("file io metadata", `^file_(open|close|delete|seek\w*)$`),
	newRule(trial.RoleFunction, `^(init(_thread|ialized)?|finalized?|abort|cancel|wtime|wtick|(un)?pack(_size)?|free_mem|get_(count|address|processor_name)|(comm|intercomm|group|type|cart|graph|dist_graph|dims|win|file|info|op|request|session|buffer|errhandler)_\w+)$`),
}

// mpiName takes in the profiling prefix, Fortran's and the large-count suffixes,
// and what tools append, such as TAU's "()".
var mpiName = lazyregexp.New(`^(?i:p?mpi)_(\w+?)(?i:_c)?(?i:_f08(?:ts)?)?_*(?:$|[^\w:])`)

func inferMPI(name string) (trial.Class, bool) {
	if name == "MPI Collective Sync" { // the barrier that TAU puts before a collective call
		return trial.Class{Paradigm: trial.MPI, Role: trial.RoleBarrier}, true
	}
	match := mpiName.FindStringSubmatch(name)
	if match == nil {
		return trial.Class{}, false
	}
	lower := strings.ToLower(match[1])
	role, known := roleOf(lower, mpiRules)
	call := strings.ToUpper(lower[:1]) + lower[1:]
	// Programs have their own mpi_setup, but leave C's spelling to the library.
	return trial.Class{Paradigm: trial.MPI, Role: role, Call: "MPI_" + call}, known || strings.Contains(match[0], "MPI_"+call)
}

var shmemRules = []rule{
	newRule(trial.RoleBarrier, `_(barrier|sync)(_all)?$`),
	newRule(trial.RoleOneToAll, `_broadcast`),
	newRule(trial.RoleAllToAll, `_(f?collect|alltoalls?)|_(to_all|reduce)$`),
	newRule(trial.RoleAtomic, `_atomic_|_(c?swap|f?add|f?inc|fetch|set)$`),
	newRule(trial.RoleRMA, `_(i?(put|get)(mem|\d+)?(_signal)?(_nbi)?|p|g)$`),
	newRule("reallocate", `realloc$`),
	newRule(trial.RoleAllocate, `(alloc|align)(_with_hints)?$`),
	newRule("deallocate", `free$`),
}

var shmemName = lazyregexp.New(`^p?(shmemx?_\w*[a-z0-9]|start_pes|sh(?:malloc|free|realloc|memalign))_*(?:$|[^\w:])`)

func inferSHMEM(name string) (trial.Class, bool) {
	match := shmemName.FindStringSubmatch(name)
	if match == nil {
		return trial.Class{}, false
	}
	role, _ := roleOf(match[1], shmemRules)
	return trial.Class{Paradigm: trial.OpenSHMEM, Role: role, Call: match[1]}, true
}

var openMPRules = []rule{
	newRule("implicit barrier", `implicit.?barrier|ibarrier|barrier.?implicit|join_barrier|fork_barrier`),
	newRule(trial.RoleBarrier, `barrier`),
	newRule("wrapper", `^omp_|(^|[^b])lock`),
	newRule("critical sblock", `critical sblock`),
	newRule("critical", `critical`),
	newRule(trial.RoleAtomic, `atomic`),
	newRule("ordered sblock", `ordered sblock`),
	newRule("ordered", `ordered`),
	newRule("taskwait", `taskwait`),
	newRule("flush", `flush`),
	newRule("parallel", `parallel|fork_call|implicit_task`),
	newRule("task", `task`),
	newRule("loop", `loop|\b(for|do)\b|for_static`),
	newRule("sections", `sections`),
	newRule("section", `section`),
	newRule("single", `single`),
	newRule("master", `master`),
}

// openMPName matches OPARI's and OMPT's constructs, the API and the runtimes'
// entry points, up to where a source location may follow.
var openMPName = lazyregexp.New(`^(?:(?i:(?:!\$|#pragma )?omp) [A-Za-z ]+|OpenMP_[A-Za-z_]+|(?:GOMP|gomp|__kmpc?)_\w+|omp_(?:[gs]et|init|destroy|unset|test|in)_\w+)`)

func inferOpenMP(name string) (trial.Class, bool) {
	construct := openMPName.FindString(name)
	if construct == "" {
		return trial.Class{}, false
	}
	role, _ := roleOf(strings.ToLower(construct), openMPRules)
	return trial.Class{Paradigm: trial.OpenMP, Role: role}, true
}
