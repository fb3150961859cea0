/* The ranks that were started together: when they begin and end MPI, and which of
 * them a rank of a communicator or window is. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/job.h"
#include "sources/mpi/source.h"
#include "sources/mpi/wrappers/call.h"
#include "sources/mpi/wrappers/map.h"

bool threaded = true;

static bool claimed; /* some thread has noticed MPI_Init */

/* MPI is in use while there is an instance: a session, or the time from MPI_Init to MPI_Finalize. */
static struct instance {
    uintptr_t id;    /* the session's handle, or WORLD_MODEL */
    MPI_Group world; /* all the ranks, numbered alike in every instance */
    struct instance *next;
} *instances;
static pthread_mutex_t instances_mutex = PTHREAD_MUTEX_INITIALIZER;
static int comm_key, win_key, ranks_in_world;

#define WORLD_MODEL UINTPTR_MAX

/* Each maps ranks to events, and holds only those that were met. */
static struct map world_peers = EMPTY_MAP;
/* These map handles to such maps. An attribute on the object tells us when its handle is free for reuse. */
static struct map comms = EMPTY_MAP, wins = EMPTY_MAP;

static void free_peers(void *peers) {
    if (peers) map_destroy(peers);
    free(peers);
}

static int forget_peers(struct map *owners, uintptr_t handle) {
    free_peers(map_take(owners, handle));
    return MPI_SUCCESS;
}

static int on_comm_free(MPI_Comm comm, int key UNUSED, void *value UNUSED, void *state UNUSED) { return forget_peers(&comms, (uintptr_t)comm); }
static int on_win_free(MPI_Win win, int key UNUSED, void *value UNUSED, void *state UNUSED) { return forget_peers(&wins, (uintptr_t)win); }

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
    if (!instances) {
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &comm_key, NULL);
        PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_win_free, &win_key, NULL);
    }
    *instance = (struct instance){id, world, instances};
    PUBLISH(instances, instance);
    pthread_mutex_unlock(&instances_mutex);
    STORE(ranks_in_world, ranks);
    describe_library();
    stint_rt_parallel_began(rank, ranks);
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
    if (instance && !instances) {
        PMPI_Comm_free_keyval(&comm_key);
        PMPI_Win_free_keyval(&win_key);
        /* A later session may get the handles of objects that were never freed. */
        map_clear(&comms, free_peers);
        map_clear(&wins, free_peers);
    }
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

void world_ending(void) { close_instance(WORLD_MODEL); }

#ifdef HAS_SESSIONS
/* This passes over the C half of a Fortran call, and sessions that the library opens for itself. */
void session_began(const struct call *call, const void *session) {
    if (call->timing.outer & mpi_source.observes) return;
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

/* Stands for the ranks outside MPI_COMM_WORLD, such as spawned ones, so that they too are looked up once. */
static stint_event outside_world;

static const stint_event *known(const stint_event *event) { return event == &outside_world ? NULL : event; }

static uintptr_t peer_key(int rank, enum direction direction) { return (uintptr_t)rank * DIRECTIONS + direction; }

static const stint_event *add_peer(struct map *peers, int rank, enum direction direction, int world_rank) {
    stint_event *event = world_rank == MPI_UNDEFINED ? &outside_world : peer_event(world_rank, direction);
    map_add(peers, peer_key(rank, direction), event);
    return known(event);
}

/* Frees the group. */
static int to_world(MPI_Group *group, int rank) {
    int world_rank = MPI_UNDEFINED;
    pthread_mutex_lock(&instances_mutex);
    if (instances) PMPI_Group_translate_ranks(*group, 1, &rank, instances->world, &world_rank);
    pthread_mutex_unlock(&instances_mutex);
    PMPI_Group_free(group);
    return world_rank;
}

/* Sets *is_new for the one thread that must attach the attribute. */
static struct map *peers_of(struct map *owners, uintptr_t handle, bool *is_new) {
    struct map *peers = map_get(owners, handle), *fresh;
    if (peers || !(fresh = malloc(sizeof *fresh))) return peers;
    *fresh = (struct map)EMPTY_MAP;
    peers = map_add(owners, handle, fresh);
    if (!(*is_new = peers == fresh)) free(fresh);
    return peers;
}

const stint_event *comm_peer(MPI_Comm comm, int rank) {
    bool is_new = false;
    struct map *peers = comm == MPI_COMM_WORLD ? &world_peers : OBSERVE(instances) ? peers_of(&comms, (uintptr_t)comm, &is_new) : NULL;
    if (!peers) return NULL;
    if (is_new) PMPI_Comm_set_attr(comm, comm_key, NULL);
    const stint_event *event = map_get(peers, peer_key(rank, TO_PEER));
    if (LIKELY(event)) return known(event);
    if (comm == MPI_COMM_WORLD) return add_peer(peers, rank, TO_PEER, rank);

    MPI_Group group;
    int inter = 0;
    PMPI_Comm_test_inter(comm, &inter);
    (inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    return add_peer(peers, rank, TO_PEER, to_world(&group, rank));
}

const stint_event *win_peer(MPI_Win win, int rank, enum direction direction) {
    bool is_new = false;
    struct map *peers = OBSERVE(instances) ? peers_of(&wins, (uintptr_t)win, &is_new) : NULL;
    if (!peers) return NULL;
    if (is_new) PMPI_Win_set_attr(win, win_key, NULL);
    const stint_event *event = map_get(peers, peer_key(rank, direction));
    if (LIKELY(event)) return known(event);

    MPI_Group group;
    PMPI_Win_get_group(win, &group);
    return add_peer(peers, rank, direction, to_world(&group, rank));
}
