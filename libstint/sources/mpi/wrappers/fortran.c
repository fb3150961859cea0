/* What the standard leaves open in Fortran's bindings. Its special arguments are
 * variables known by their address, which each family of MPIs names in its own way. */
#include "core/process.h"
#include "sources/mpi/wrappers/call.h"

enum meaning { IN_PLACE, IGNORED };

static struct sentinel {
    const char *symbol;
    enum meaning meaning;
    bool is_pointer; /* the symbol holds the address, rather than is it */
    const void *address;
} sentinels[] = {
    {.symbol = "MPI_F_STATUS_IGNORE", IGNORED, true},
    {.symbol = "MPI_F_STATUSES_IGNORE", IGNORED, true},
    {.symbol = "MPI_F08_STATUS_IGNORE", IGNORED, true},
    {.symbol = "MPI_F08_STATUSES_IGNORE", IGNORED, true},
    /* Open MPI */
    {.symbol = "mpi_fortran_in_place_", IN_PLACE, false},
    /* MPICH and its descendants */
    {.symbol = "MPIR_F_MPI_IN_PLACE", IN_PLACE, true},
    {.symbol = "MPIR_F08_MPI_IN_PLACE", IN_PLACE, false},
    {.symbol = "MPIR_F08_MPI_STATUS_IGNORE_OBJ", IGNORED, false},
    {.symbol = "MPIR_F08_MPI_STATUSES_IGNORE_OBJ", IGNORED, false},
};

enum { SENTINELS = sizeof sentinels / sizeof *sentinels };

static bool find_sentinels(find_function *find) {
    /* MPICH sets its pointers within the first call, which is too late for the wrapper of that call. */
    void (*set_pointers)(void) = (void (*)(void))find("mpirinitf_");
    if (set_pointers) set_pointers();
    bool knows_in_place = false;
    for (struct sentinel *s = sentinels; s < sentinels + SENTINELS; s++) {
        const void *found = find(s->symbol);
        STORE(s->address, found && s->is_pointer ? *(void *const *)found : found);
        knows_in_place |= found && s->meaning == IN_PLACE;
    }
    return knows_in_place;
}

bool fortran_prepare(find_function *find) {
    static bool prepared, warned;
    if (OBSERVE(prepared)) return true;
    if (sizeof(MPI_Fint) == sizeof(int) && find_sentinels(find)) {
        PUBLISH(prepared, true);
        return true;
    }
    stint_rt_warn(&warned, "MPI calls from Fortran are measured only if the library passes them on to C: "
                           "stint knows the bindings of Open MPI and of MPICH's family, with 4-byte integers");
    return false;
}

static bool means(const void *argument, enum meaning meaning) {
    for (struct sentinel *s = sentinels; argument && s < sentinels + SENTINELS; s++)
        if (s->meaning == meaning && LOAD(s->address) == argument) return true;
    return false;
}

bool fortran_ignores(const void *statuses) { return means(statuses, IGNORED); }

bool fortran_in_place(enum binding binding, const void *buffer) {
    return means(binding == MPI_F08_DESCRIPTORS ? *(void *const *)buffer : buffer, IN_PLACE); /* a descriptor starts with the address */
}

/* In mpif.h only partitioned calls take one, which MPICH reads as an INTEGER and Open MPI as a wider one. */
MPI_Count fortran_count(const struct call *call, const void *count) { return call->binding == MPIF_H ? *(const int *)count : *(const MPI_Count *)count; }

int first_index(enum binding binding) {
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
    if (binding == MPI_F08) return 0; /* against the standard, until MPICH 4.1 */
#endif
    return binding != C_BINDING;
}
