/* Each communicator's counts of messages and collectives, by which a reader tells which operations lack a partner. */
#ifndef STINT_MPI_WRAPPERS_CONTEXTS_H
#define STINT_MPI_WRAPPERS_CONTEXTS_H

#include "sources/mpi/wrappers/call.h"
#include "sources/mpi/wrappers/map.h"

enum { NEAR_CHANNELS = 64 };

struct counted {
    struct comm_context *cell;
    struct channel *near[NEAR_CHANNELS]; /* the latest to be used of those that share a place */
    struct map channels;
    struct counted *next_freed;
};

extern struct counted *counted_world;

struct counted *counted_slowly(MPI_Comm comm);
struct channel *channel_slowly(struct counted *counted, int peer, bool receives);

/* Returns null for a handle that was not seen to be made, which may be no communicator at all. */
static inline struct counted *counted_of(MPI_Comm comm) {
    struct counted *world = OBSERVE(counted_world);
    return LIKELY(comm == MPI_COMM_WORLD && world) ? world : counted_slowly(comm);
}

static inline uint32_t channel_key(int peer, bool receives) { return 2 * (uint32_t)peer + receives; }

/* Returns null if there is no room for it. */
static inline struct channel *channel_of(struct counted *counted, int peer, bool receives) {
    struct channel *near = OBSERVE(counted->near[channel_key(peer, receives) % NEAR_CHANNELS]);
    return LIKELY(near && near->peer == peer) ? near : channel_slowly(counted, peer, receives);
}

#endif
