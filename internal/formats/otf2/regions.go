package otf2

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

const (
	mpiParadigm      = 4
	shmemParadigm    = 13
	samplingParadigm = 21
)

// paradigms and roles are by OTF2's numbers, in the words that Score-P puts in its CUBE files.
var (
	paradigms = []trial.Paradigm{
		"", "user", "compiler", trial.OpenMP, trial.MPI, "cuda", "measurement", "pthread", "hmpp", "ompss", "hardware", "gaspi", "upc",
		trial.OpenSHMEM, "winthread", "qtthread", "acethread", "tbbthread", "openacc", "opencl", "mtapi", "sampling", "", "hip", "kokkos",
	}
	roles = []trial.Role{
		"", trial.RoleFunction, "wrapper", "loop", "code", "parallel", "sections", "section", "workshare", "single", "single sblock",
		"master", "critical", "critical sblock", trial.RoleAtomic, trial.RoleBarrier, "implicit barrier", "flush", "ordered",
		"ordered sblock", "task", "task create", "taskwait", trial.RoleOneToAll, trial.RoleAllToOne, trial.RoleAllToAll,
		"other collective", "file io", trial.RolePointToPoint, trial.RoleRMA, "data transfer", trial.RoleArtificial, "thread create",
		"thread wait", "task untied", trial.RoleAllocate, "deallocate", "reallocate", "file io metadata",
	}
)

func (a *archive) defineRegions(profile *trace.Profile) {
	a.regions = make(map[uint64]trace.Region, len(a.regionsByID))
	for _, id := range slices.Sorted(maps.Keys(a.regionsByID)) {
		if a.regions[id] = profile.Define(a.describe(a.regionsByID[id])); id == uint64(len(a.firstRegions)) {
			a.firstRegions = append(a.firstRegions, a.regions[id])
		}
	}
}

func (a *archive) describe(r region) trial.Region {
	line := func(number uint64) int {
		if number > math.MaxInt32 {
			return 0
		}
		return int(number)
	}
	described := trial.Region{Name: a.strings[r.name], File: a.strings[r.file], Line: line(r.line), EndLine: line(r.endLine)}
	class := &described.Class
	if int(r.paradigm) < len(paradigms) {
		class.Paradigm, class.Sampled = paradigms[r.paradigm], r.paradigm == samplingParadigm
	}
	if int(r.role) < len(roles) && roles[r.role] != trial.RoleFunction { // some tools give that role to all
		class.Role = roles[r.role]
	}
	if class.Paradigm != "" {
		described.Groups = []string{strings.ToUpper(string(class.Paradigm))}
	}
	// Some tools file MPI's calls under the paradigm of user code.
	if class.Paradigm == "user" && strings.HasPrefix(described.Name, "MPI_") && classify.ByName(described.Name).IsMPI() {
		class.Paradigm, described.Groups = "", nil
	}
	return described
}
