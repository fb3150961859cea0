/* What is known of each communicator and window: its id in the ledger, and which rank of the world each peer is. */
#include <stdlib.h>

#include "sources/mpi/wrappers/call.h"
#include "sources/mpi/wrappers/map.h"

struct peers {
    struct map events; /* by rank; it holds only those that were met */
    uint32_t communicator;
};

#define UNDESCRIBED UINT32_MAX

static struct peers world_peers = {EMPTY_MAP, UNDESCRIBED};
/* These map handles to peers. An attribute on the object tells us when its handle is free for reuse. */
static struct map comms = EMPTY_MAP, wins = EMPTY_MAP;
static int comm_key, win_key;
static bool is_open;

static void free_peers(void *peers) {
    if (peers) map_destroy(&((struct peers *)peers)->events);
    free(peers);
}

static int forget_peers(struct map *owners, uintptr_t handle) {
    free_peers(map_take(owners, handle));
    return MPI_SUCCESS;
}

static int on_comm_free(MPI_Comm comm, int key UNUSED, void *value UNUSED, void *state UNUSED) { return forget_peers(&comms, (uintptr_t)comm); }
static int on_win_free(MPI_Win win, int key UNUSED, void *value UNUSED, void *state UNUSED) { return forget_peers(&wins, (uintptr_t)win); }

void peers_open(void) {
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &comm_key, NULL);
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_win_free, &win_key, NULL);
    PUBLISH(is_open, true);
}

void peers_close(void) {
    PUBLISH(is_open, false);
    PMPI_Comm_free_keyval(&comm_key);
    PMPI_Win_free_keyval(&win_key);
    /* A later session may get the handles of objects that were never freed. */
    map_clear(&comms, free_peers);
    map_clear(&wins, free_peers);
}

/* Sets *is_new for the one thread that must attach the attribute. */
static COLD struct peers *peers_of(struct map *owners, uintptr_t handle, bool *is_new) {
    if (!OBSERVE(is_open)) return NULL;
    struct peers *peers = map_get(owners, handle), *fresh;
    if (peers || !(fresh = malloc(sizeof *fresh))) return peers;
    *fresh = (struct peers){EMPTY_MAP, UNDESCRIBED};
    peers = map_add(owners, handle, fresh);
    if (!(*is_new = peers == fresh)) free(fresh);
    return peers;
}

static struct peers *peers_of_comm(MPI_Comm comm) {
    if (LIKELY(comm == MPI_COMM_WORLD)) return &world_peers;
    bool is_new = false;
    struct peers *peers = peers_of(&comms, (uintptr_t)comm, &is_new);
    if (is_new) PMPI_Comm_set_attr(comm, comm_key, NULL);
    return peers;
}

uint32_t communicator_id(MPI_Comm comm) {
    struct peers *peers = peers_of_comm(comm);
    if (!peers) return NO_COMMUNICATOR;
    if (!LIKELY(LOAD(peers->communicator) != UNDESCRIBED)) STORE(peers->communicator, describe_communicator(comm));
    return LOAD(peers->communicator);
}

/* Stands for the ranks outside MPI_COMM_WORLD, such as spawned ones, so that they too are looked up once. */
static stint_event outside_world;

static const stint_event *known(const stint_event *event) { return event == &outside_world ? NULL : event; }

static uintptr_t peer_key(int rank, enum direction direction) { return (uintptr_t)rank * DIRECTIONS + direction; }

static COLD const stint_event *add_peer(struct peers *peers, int rank, enum direction direction, int world_rank) {
    stint_event *event = world_rank == MPI_UNDEFINED ? &outside_world : peer_event(world_rank, direction);
    map_add(&peers->events, peer_key(rank, direction), event);
    return known(event);
}

/* Frees the group. */
static COLD int rank_in_world(MPI_Group *group, int rank) {
    int world_rank;
    to_world(*group, 1, &rank, &world_rank);
    PMPI_Group_free(group);
    return world_rank;
}

const stint_event *comm_peer(MPI_Comm comm, int rank) {
    struct peers *peers = peers_of_comm(comm);
    if (!peers) return NULL;
    const stint_event *event = map_get(&peers->events, peer_key(rank, TO_PEER));
    if (LIKELY(event)) return known(event);
    if (comm == MPI_COMM_WORLD) return add_peer(peers, rank, TO_PEER, rank);

    MPI_Group group;
    int inter = 0;
    PMPI_Comm_test_inter(comm, &inter);
    (inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    return add_peer(peers, rank, TO_PEER, rank_in_world(&group, rank));
}

const stint_event *win_peer(MPI_Win win, int rank, enum direction direction) {
    bool is_new = false;
    struct peers *peers = peers_of(&wins, (uintptr_t)win, &is_new);
    if (!peers) return NULL;
    if (is_new) PMPI_Win_set_attr(win, win_key, NULL);
    const stint_event *event = map_get(&peers->events, peer_key(rank, direction));
    if (LIKELY(event)) return known(event);

    MPI_Group group;
    PMPI_Win_get_group(win, &group);
    return add_peer(peers, rank, direction, rank_in_world(&group, rank));
}
