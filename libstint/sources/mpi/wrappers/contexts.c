/* Gives each communicator an identity on which its ranks agree with no message sent: that of
 * its parent, mixed with the number of the collective that made it. */
#include "sources/mpi/wrappers/contexts.h"

#include <stdlib.h>

#include "sources/mpi/cells.h"

/* The cells of a freed communicator stay for a while, since other ranks may still be using it. */
enum { KEPT_FREED = 64 };
enum { WORLD_IDENTITY = 1, SELF_IDENTITY, ORPHAN_IDENTITY };

struct counted *near_contexts[1 << NEAR_CONTEXT_BITS];
static struct map contexts = EMPTY_MAP;

static pthread_mutex_t spares_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct counted *first_freed, *last_freed;
static uint32_t freed_count;
static struct spare_channel {
    uint32_t kind; /* zero */
    struct spare_channel *next;
} __attribute__((may_alias)) * spare_channels;

static uint64_t mix(uint64_t identity, uint64_t number) { return scatter_key(identity ^ identity >> 29) + number; }

static void keep_channel(void *channel) {
    struct spare_channel *spare = channel;
    PUBLISH(spare->kind, 0);
    spare->next = spare_channels;
    spare_channels = spare;
}

static struct counted *reuse_oldest(void) {
    pthread_mutex_lock(&spares_mutex);
    struct counted *old = freed_count > KEPT_FREED ? first_freed : NULL;
    if (old) {
        first_freed = old->next_freed;
        freed_count--;
        map_clear(&old->channels, keep_channel);
        for (int i = 0; i < NEAR_CHANNELS; i++) STORE(old->near[i], NULL);
        *old->cell = (struct comm_context){.self = old->cell->self};
    }
    pthread_mutex_unlock(&spares_mutex);
    return old;
}

static struct counted *new_counted(void) {
    uint32_t number;
    struct comm_context *cell = stint_rt_pending_cell(&number);
    struct counted *counted = cell ? malloc(sizeof *counted) : NULL;
    if (!counted) return NULL;
    *counted = (struct counted){.cell = cell, .channels = EMPTY_MAP};
    cell->self = number;
    return counted;
}

static void retire(struct counted *counted) {
    if (!counted) return;
    __atomic_compare_exchange_n(place_of(counted->handle), &(struct counted *){counted}, NULL, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    pthread_mutex_lock(&spares_mutex);
    counted->next_freed = NULL;
    *(freed_count++ ? &last_freed->next_freed : &first_freed) = counted;
    last_freed = counted;
    pthread_mutex_unlock(&spares_mutex);
}

static struct counted *add_context(MPI_Comm comm, uint64_t identity) {
    struct counted *counted = reuse_oldest();
    if (!counted && !(counted = new_counted())) return NULL;
    STORE(counted->handle, comm);
    counted->cell->identity = identity;
    PUBLISH(counted->cell->kind, KIND_CONTEXT);
    struct counted *first = map_add(&contexts, (uintptr_t)comm, counted);
    if (first != counted) retire(counted);
    return first;
}

/* It is described at its first use, since the program may name it before that. */
COLD struct counted *counted_slowly(MPI_Comm comm) {
    struct counted *counted = map_get(&contexts, (uintptr_t)comm);
    if (!counted && (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) && world_is_open())
        counted = add_context(comm, comm == MPI_COMM_WORLD ? WORLD_IDENTITY : SELF_IDENTITY);
    if (counted && !LOAD(counted->cell->communicator)) STORE(counted->cell->communicator, communicator_id(comm));
    if (counted) PUBLISH(*place_of(comm), counted);
    return counted;
}

static struct channel *new_channel(void) {
    pthread_mutex_lock(&spares_mutex);
    struct spare_channel *spare = spare_channels;
    if (spare) spare_channels = spare->next;
    pthread_mutex_unlock(&spares_mutex);
    uint32_t number;
    return spare ? (void *)spare : stint_rt_pending_cell(&number);
}

COLD struct channel *channel_slowly(struct counted *counted, int peer, bool receives) {
    uint32_t key = channel_key(peer, receives);
    struct channel *channel = map_get(&counted->channels, key), *fresh;
    if (!channel && !LOAD(counted->cell->uncounted) && (fresh = new_channel())) {
        *fresh = (struct channel){.context = counted->cell->self, .peer = peer, .receives = receives};
        if ((channel = map_add(&counted->channels, key, fresh)) == fresh) PUBLISH(fresh->kind, KIND_CHANNEL);
    }
    if (channel)
        PUBLISH(counted->near[key % NEAR_CHANNELS], channel);
    else
        STORE(counted->cell->uncounted, true);
    return channel;
}

static MPI_Comm comm_at(const struct call *call, const void *comm) { return HANDLE_AT(call, MPI_Comm, PMPI_Comm_f2c, comm, 0); }

void context_freed(const struct call *call, const void *comm) {
    if (comm && !is_nested(call)) retire(map_take(&contexts, (uintptr_t)comm_at(call, comm)));
}

void context_made(const struct call *call, const void *newcomm) {
    if (is_nested(call) || comm_at(call, newcomm) == MPI_COMM_NULL) return;
    context_freed(call, newcomm); /* an earlier one with this handle may have ended out of our sight */
    const struct posted *making = &call->posted;
    if (making->counted) add_context(comm_at(call, newcomm), mix(making->counted->cell->identity, (uint32_t)making->operation.tag));
}

/* Those with the same members are made in the same order on each of them. */
void context_made_apart(const struct call *call, const void *newcomm) {
    enum { ROOM = 2048 };
    static uint32_t made[ROOM];
    if (is_nested(call) || comm_at(call, newcomm) == MPI_COMM_NULL) return;
    context_freed(call, newcomm);
    uint32_t id = describe_communicator(comm_at(call, newcomm));
    if (id != NO_COMMUNICATOR && id < ROOM) add_context(comm_at(call, newcomm), mix(ORPHAN_IDENTITY, __atomic_add_fetch(&made[id], 1, __ATOMIC_RELAXED)));
}
