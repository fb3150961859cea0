#include "sources/openmp/source.h"

#include "sources/openmp/runtimes.h"
#include "sources/openmp/team.h"
#include "unwind/stacks.h"

bool openmp_is_on;

static void load(void) {
    runtimes_prepare();
    STORE(openmp_is_on, source_is_wanted("openmp"));
}

static bool holds(uintptr_t lock) {
    for (int i = 0; i < MAX_HELD; i++)
        if (LOAD(own_part.held[i]) == lock) return true;
    return false;
}

/* Shifts blame as HPCToolkit does. The threads that work share the time of those that wait for the team,
 * and the holder of a lock takes the time of those that wait for that. */
static void blame(struct frame *end, uint64_t ready) {
    const struct team *team = own_part.presence ? LOAD(own_part.presence->outermost) : NULL;
    if (!team) return;
    uint64_t working = 1, stalled = 0, locked_out = 0;
    for (const struct presence *p = OBSERVE(presences); p; p = p->next) {
        uintptr_t awaited = LOAD(p->awaited);
        if (awaited > FOR_THE_TEAM)
            locked_out += holds(awaited);
        else if (p != own_part.presence && LOAD(p->outermost) == team)
            awaited ? stalled++ : working++;
    }
    if (stalled) tree_add_blame(own_tree, end, BLAME_BARRIER, ready * stalled / working);
    if (locked_out) tree_add_blame(own_tree, end, BLAME_LOCK, ready * locked_out);
}

static const struct source openmp = {
    .name = "openmp", .observes = COORDINATING, .load = load, .on_sample = blame, .thread_end = teams_end_thread, .after_fork = teams_after_fork,
};
REGISTER_SOURCE(openmp);
