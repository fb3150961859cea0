#include "sources/shmem/wrappers/call.h"

#include <stdlib.h>

#include "core/job.h"
#include "sources/shmem/source.h"

static int (*ask_my_pe)(void), (*ask_pes)(void);
static int my_pe, pes;                    /* pes is 0 until the job has begun */
static stint_event *(*peers)[DIRECTIONS]; /* by PE, each made at first use */

void job_prepare(find_function *find) {
    if (OBSERVE(ask_pes)) return;
    STORE(ask_my_pe, (int (*)(void))find("shmem_my_pe"));
    PUBLISH(ask_pes, (int (*)(void))find("shmem_n_pes"));
}

void job_ending(void) {
    static bool ended;
    if (!__atomic_exchange_n(&ended, true, __ATOMIC_RELAXED)) stint_rt_parallel_ended();
}

/* A program need not call shmem_finalize. The library then ends the job from an exit
 * handler, which runs after this one, with barriers that are not the program's. */
static void hide_library_exit(void) {
    job_ending();
    hide(shmem_source.hides);
}

void job_began(void) {
    static bool began;
    if (!ask_my_pe || __atomic_exchange_n(&began, true, __ATOMIC_RELAXED)) return;
    int count = ask_pes();
    my_pe = ask_my_pe();
    peers = calloc((size_t)count, sizeof *peers);
    if (peers) PUBLISH(pes, count);
    atexit(hide_library_exit);
    stint_rt_parallel_began(my_pe, count);
}

static const stint_event *peer(int pe, enum direction direction) {
    if (pe < 0 || pe >= OBSERVE(pes)) return NULL;
    stint_event *event = OBSERVE(peers[pe][direction]);
    if (!LIKELY(event)) PUBLISH(peers[pe][direction], event = peer_event(pe, direction));
    return event;
}

/* Out of line, or a thousand copies would slow the first run's build. */
void call_begin(struct transfer *call, struct call_timer *timer, struct caller caller) {
    call->messages = 0;
    call->returned = 0;
    timing_begin_from(&call->timing, &shmem_source, timer, "SHMEM", caller);
}

void call_end(struct transfer *call) {
    transfer_stop(call);
    unhide(call->timing.outer);
}

void count_allocation(struct transfer *call, const void *memory, uint64_t bytes) {
    if (call->timing.node && memory) record_size(ALLOCATE, bytes);
}

void count_put(struct transfer *call, uint64_t bytes, int pe) {
    if (call->timing.node) record_sent(call, bytes, peer(pe, TO_PEER), NO_COMMUNICATOR);
}

void count_get(struct transfer *call, uint64_t bytes, int pe) {
    if (call->timing.node) record_received(call, bytes, peer(pe, FROM_PEER), NO_COMMUNICATOR);
}

void count_exchange(struct transfer *call, uint64_t bytes, int pe) {
    count_put(call, bytes, pe);
    count_get(call, bytes, pe);
}

void count_broadcast(struct transfer *call, uint64_t bytes, int root_pe) {
    record_collective(call, BROADCAST, bytes, root_pe == my_pe ? bytes : 0, root_pe == my_pe ? 0 : bytes, NO_COMMUNICATOR);
}

void count_symmetric(struct transfer *call, enum size_event event, uint64_t bytes) { record_collective(call, event, bytes, bytes, bytes, NO_COMMUNICATOR); }
