/* Each communicator's counts of messages and collectives, by which a reader tells which operations lack a partner. */
#ifndef STINT_MPI_WRAPPERS_CONTEXTS_H
#define STINT_MPI_WRAPPERS_CONTEXTS_H

#include "sources/mpi/wrappers/call.h"
#include "sources/mpi/wrappers/map.h"

enum { NEAR_CONTEXT_BITS = 6, NEAR_CHANNELS = 64 };

struct counted {
    MPI_Comm handle;
    struct comm_context *cell;
    struct channel *near[NEAR_CHANNELS]; /* the latest to be used of those that share a place */
    struct map channels;
    struct counted *next_freed;
};

/* The latest to be used of those whose handles share a place. */
extern struct counted *near_contexts[1 << NEAR_CONTEXT_BITS];

struct counted *counted_slowly(MPI_Comm comm);
struct channel *channel_slowly(struct counted *counted, int peer, bool receives);

static ALWAYS_INLINE struct counted **place_of(MPI_Comm comm) { return &near_contexts[scatter_key((uintptr_t)comm) >> (64 - NEAR_CONTEXT_BITS)]; }
static ALWAYS_INLINE uint32_t channel_key(int peer, bool receives) { return 2 * (uint32_t)peer + receives; }

/* These two return null unless it is among those used lately. */
static ALWAYS_INLINE struct counted *counted_lately(MPI_Comm comm) {
    struct counted *near = OBSERVE(*place_of(comm));
    return LIKELY(near && LOAD(near->handle) == comm) ? near : NULL;
}

static ALWAYS_INLINE struct channel *channel_lately(struct counted *counted, int peer, bool receives) {
    struct channel *near = OBSERVE(counted->near[channel_key(peer, receives) % NEAR_CHANNELS]);
    return LIKELY(near && near->peer == peer) ? near : NULL;
}

/* Returns null for a handle that was not seen to be made, which may be no communicator at all. */
static inline struct counted *counted_of(MPI_Comm comm) {
    struct counted *near = counted_lately(comm);
    return near ? near : counted_slowly(comm);
}

/* Returns null if there is no room for it. */
static inline struct channel *channel_of(struct counted *counted, int peer, bool receives) {
    struct channel *near = channel_lately(counted, peer, receives);
    return near ? near : channel_slowly(counted, peer, receives);
}

#endif
