package cubemodel

import (
	"cmp"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

// A Class says what a region is, in Score-P's words.
type Class struct {
	Paradigm, Role string
	// Function is the mangled name. For a library call that was recognised by its
	// name, it is the name as C spells it: MPI_Send for "PMPI_Send()" or "mpi_send_".
	Function string
}

// IsLibraryCall reports whether Function names a call of MPI or OpenSHMEM.
func (c Class) IsLibraryCall() bool {
	return c.Function != "" && (c.Paradigm == "mpi" || c.Paradigm == "shmem")
}

// Classify returns what the source says of a region, or else what its name suggests.
func Classify(region *trial.Region) Class {
	stated := Class{region.Attributes[Own+"paradigm"], region.Attributes[Own+"role"], region.Attributes[Own+"mangled_name"]}
	if stated.Paradigm != "" && stated.Paradigm != "unknown" {
		return stated
	}
	for _, infer := range []func(string) (Class, bool){inferMPI, inferSHMEM, inferOpenMP} {
		if class, ok := infer(region.Name); ok {
			return class
		}
	}
	return Class{cmp.Or(stated.Paradigm, "unknown"), cmp.Or(stated.Role, "function"), stated.Function}
}

// A rule gives a role to the names that match. The first that matches wins.
type rule struct {
	role  string
	names *lazyregexp.Regexp
}

func newRule(role, pattern string) rule { return rule{role, lazyregexp.New(pattern)} }

func roleOf(name string, rules []rule) (role string, found bool) {
	for _, r := range rules {
		if r.names.MatchString(name) {
			return r.role, true
		}
	}
	return "function", false
}

var mpiRules = []rule{
	newRule("barrier", `^i?barrier(_init)?$`),
	newRule("one2all", `^i?(bcast|scatterv?)(_init)?$`),
	newRule("all2one", `^i?(gatherv?|reduce)(_init)?$`),
	newRule("all2all", `^i?((neighbor_)?all(gatherv?|toall[vw]?)|allreduce|reduce_scatter(_block)?)(_init)?$`),
	newRule("other collective", `^i?(ex)?scan(_init)?$`),
	newRule("point2point", `^(i?[bsrp]?send(_init)?|i?[mp]?recv(_init)?|i?sendrecv(_replace)?|i?m?probe|(wait|test)(all|any|some)?|start(all)?|parrived|pready\w*)$`),
	newRule("rma", `^r?(put|get)$`),
	newRule("atomic", `^(r?(get_)?accumulate|compare_and_swap|fetch_and_op)$`),
	newRule("allocate", `^(win_allocate(_shared)?|alloc_mem)$`),
	newRule("file io", `^file_(i?(read|write)\w*|sync)$`),
	newRule("file io metadata", `^file_(open|close|delete|seek\w*)$`),
	newRule("function", `^(init(_thread|ialized)?|finalized?|abort|cancel|wtime|wtick|(un)?pack(_size)?|free_mem|get_(count|address|processor_name)|(comm|intercomm|group|type|cart|graph|dist_graph|dims|win|file|info|op|request|session|buffer|errhandler)_\w+)$`),
}

// mpiName takes in the profiling prefix, Fortran's and the large-count suffixes,
// and what tools append, such as TAU's "()".
var mpiName = lazyregexp.New(`^(?i:p?mpi)_(\w+?)(?i:_c)?(?i:_f08(?:ts)?)?_*(?:$|[^\w:])`)

func inferMPI(name string) (Class, bool) {
	if name == "MPI Collective Sync" { // the barrier that TAU puts before a collective call
		return Class{Paradigm: "mpi", Role: "barrier"}, true
	}
	match := mpiName.FindStringSubmatch(name)
	if match == nil {
		return Class{}, false
	}
	lower := strings.ToLower(match[1])
	role, known := roleOf(lower, mpiRules)
	call := strings.ToUpper(lower[:1]) + lower[1:]
	// Programs have their own mpi_setup, but leave C's spelling to the library.
	return Class{"mpi", role, "MPI_" + call}, known || strings.Contains(match[0], "MPI_"+call)
}

var shmemRules = []rule{
	newRule("barrier", `_(barrier|sync)(_all)?$`),
	newRule("one2all", `_broadcast`),
	newRule("all2all", `_(f?collect|alltoalls?)|_(to_all|reduce)$`),
	newRule("atomic", `_atomic_|_(c?swap|f?add|f?inc|fetch|set)$`),
	newRule("rma", `_(i?(put|get)(mem|\d+)?(_signal)?(_nbi)?|p|g)$`),
	newRule("reallocate", `realloc$`),
	newRule("allocate", `(alloc|align)(_with_hints)?$`),
	newRule("deallocate", `free$`),
}

var shmemName = lazyregexp.New(`^p?(shmemx?_\w*[a-z0-9]|start_pes|sh(?:malloc|free|realloc|memalign))_*(?:$|[^\w:])`)

func inferSHMEM(name string) (Class, bool) {
	match := shmemName.FindStringSubmatch(name)
	if match == nil {
		return Class{}, false
	}
	role, _ := roleOf(match[1], shmemRules)
	return Class{"shmem", role, match[1]}, true
}

var openMPRules = []rule{
	newRule("implicit barrier", `implicit.?barrier|ibarrier|barrier.?implicit|join_barrier|fork_barrier`),
	newRule("barrier", `barrier`),
	newRule("wrapper", `^omp_|(^|[^b])lock`),
	newRule("critical sblock", `critical sblock`),
	newRule("critical", `critical`),
	newRule("atomic", `atomic`),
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

func inferOpenMP(name string) (Class, bool) {
	construct := openMPName.FindString(name)
	if construct == "" {
		return Class{}, false
	}
	role, _ := roleOf(strings.ToLower(construct), openMPRules)
	return Class{Paradigm: "openmp", Role: role}, true
}
