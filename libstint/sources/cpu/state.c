#include "sources/cpu/state.h"

#include "core/clock.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/sys.h"

struct thread_state *state_open(struct thread_state *state, const struct frame *root) {
    if (!root || (state && state->thread)) return state;
    if (!state && lock_briefly()) {
        uint32_t number;
        state = (struct thread_state *)ledger_allocate(1, &number);
        unlock_briefly();
    }
    if (!state) return NULL;
    *state = (struct thread_state){.root = root->self, .thread = (uint32_t)sys(gettid)};
    PUBLISH(state->kind, KIND_THREAD_STATE);
    return state;
}

/* Keeps a moving average of the share of samples that fall in short calls. A loop that spins on a poll has a high one. */
static void note_share(struct thread_state *state, bool in_short_call, uint64_t now) {
    enum { WHOLE = 1 << 16, MEMORY = 16 };
    state->share += (in_short_call ? WHOLE / MEMORY : 0) - state->share / MEMORY;
    if (state->share < WHOLE / 4)
        STORE(state->calling, 0);
    else if (!state->calling)
        STORE(state->calling, now);
}

void state_note_sample(struct thread_state *state, const struct frame *end) {
    if (!state) return;
    STORE(state->sampled, ticks_in_handler());
    STORE(state->sample, end->self);
    note_share(state, false, state->sampled);
}

void state_note_call(struct thread_state *state, const struct node *call, bool is_untimed) {
    if (!state) return;
    uint64_t now = ticks_in_handler();
    note_share(state, is_untimed || call->started > state->called, now);
    STORE(state->called, now);
    STORE(state->call, call->self);
}
