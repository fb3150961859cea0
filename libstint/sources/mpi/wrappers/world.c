/* The ranks that were started together: when they begin and end MPI. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/job.h"
#include "sources/mpi/wrappers/call.h"

bool threaded = true;

static bool claimed; /* some thread has noticed MPI_Init */

/* MPI is in use while there is an instance: a session, or the time from MPI_Init to MPI_Finalize. */
static struct instance {
    uintptr_t id;    /* the session's handle, or WORLD_MODEL */
    MPI_Group world; /* all the ranks, numbered alike in every instance */
    struct instance *next;
} *instances;
static pthread_mutex_t instances_mutex = PTHREAD_MUTEX_INITIALIZER;
static int ranks_in_world;

#define WORLD_MODEL UINTPTR_MAX

static int on_finalize(MPI_Comm self UNUSED, int key UNUSED, void *value UNUSED, void *state UNUSED) {
    world_ending();
    return MPI_SUCCESS;
}

static void describe_library(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;
    PMPI_Get_library_version(version, &length);
    version[strcspn(version, "\n")] = '\0'; /* MPICH goes on with how it was configured */
    for (char *tab; (tab = strchr(version, '\t'));) *tab = ' ';
    stint_set_metadata("MPI Library", version);
}

/* Takes over the group. */
static void open_instance(uintptr_t id, MPI_Group world) {
    struct instance *instance = malloc(sizeof *instance);
    if (!instance) {
        PMPI_Group_free(&world);
        return;
    }
    int rank, ranks;
    PMPI_Group_rank(world, &rank);
    PMPI_Group_size(world, &ranks);
    pthread_mutex_lock(&instances_mutex);
    if (!instances) peers_open();
    *instance = (struct instance){id, world, instances};
    PUBLISH(instances, instance);
    pthread_mutex_unlock(&instances_mutex);
    STORE(ranks_in_world, ranks);
    describe_library();
    stint_rt_parallel_began(rank, ranks);
    stint_rt_log_open();
}

static void close_instance(uintptr_t id) {
    pthread_mutex_lock(&instances_mutex);
    struct instance **place = &instances;
    while (*place && (*place)->id != id) place = &(*place)->next;
    struct instance *instance = *place;
    if (instance) {
        PUBLISH(*place, instance->next);
        PMPI_Group_free(&instance->world);
        /* A library may well leave its session open after the program's MPI_Finalize. */
        if (!instances || id == WORLD_MODEL) stint_rt_parallel_ended();
    }
    if (instance && !instances) peers_close();
    pthread_mutex_unlock(&instances_mutex);
    free(instance);
}

void world_began(void) {
    if (__atomic_exchange_n(&claimed, true, __ATOMIC_RELAXED)) return;
    /* MPI_COMM_SELF's attributes are deleted however MPI_Finalize is reached. */
    int finalize_key, level;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &finalize_key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, NULL);
    PMPI_Comm_free_keyval(&finalize_key);

    PMPI_Query_thread(&level);
    STORE(threaded, level == MPI_THREAD_MULTIPLE || OBSERVE(instances));
    MPI_Group world;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    open_instance(WORLD_MODEL, world);
    stint_set_metadata("MPI Thread Level", level == MPI_THREAD_SINGLE       ? "single"
                                           : level == MPI_THREAD_FUNNELED   ? "funneled"
                                           : level == MPI_THREAD_SERIALIZED ? "serialized"
                                                                            : "multiple");
}

int world_size(void) { return LOAD(ranks_in_world); }

bool world_is_open(void) { return OBSERVE(instances) != NULL; }

void world_ending(void) { close_instance(WORLD_MODEL); }

#ifdef HAS_SESSIONS
/* This passes over the C half of a Fortran call, and sessions that the library opens for itself. */
void session_began(const struct call *call, const void *session) {
    if (is_nested(call)) return;
    MPI_Session handle = HANDLE_AT(call, MPI_Session, PMPI_Session_f2c, session, 0);
    MPI_Group world;
    STORE(threaded, true); /* each session has a level of its own */
    if (PMPI_Group_from_session_pset(handle, "mpi://WORLD", &world) == MPI_SUCCESS) open_instance((uintptr_t)handle, world);
}

void session_ending(const struct call *call, const void *session) {
    if (session) close_instance((uintptr_t)HANDLE_AT(call, MPI_Session, PMPI_Session_f2c, session, 0));
}
#else
void session_began(const struct call *call UNUSED, const void *session UNUSED) {}
void session_ending(const struct call *call UNUSED, const void *session UNUSED) {}
#endif

void world_join(void) {
    int initialized = 0, finalized = 0;
    if (LOAD(claimed) || source_is_hidden(&mpi_source)) return;
    PMPI_Initialized(&initialized);
    PMPI_Finalized(&finalized);
    if (initialized && !finalized) world_began();
}

void to_world(MPI_Group group, int count, const int *ranks, int *in_world) {
    for (int i = 0; i < count; i++) in_world[i] = MPI_UNDEFINED;
    pthread_mutex_lock(&instances_mutex);
    if (instances) PMPI_Group_translate_ranks(group, count, ranks, instances->world, in_world);
    pthread_mutex_unlock(&instances_mutex);
}
