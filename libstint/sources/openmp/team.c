#include "sources/openmp/team.h"

#include <stdio.h>

#include "core/calltree.h"
#include "core/descriptors.h"
#include "core/lock.h"
#include "core/lookup.h"
#include "core/memory.h"
#include "core/process.h"
#include "core/registry.h"
#include "unwind/modules.h"
#include "unwind/stacks.h"

/* internal/record/ledger and internal/profile/classify know the timers by these names. */
#define GROUP "OPENMP"
static struct call_timer region = {"OpenMP parallel", NULL};
static const char member_name[] = "OpenMP member of";
static struct call_timer waits[WAIT_KINDS] = {
    [LAST_BARRIER] = {"OpenMP implicit barrier", NULL}, [BARRIER] = {"OpenMP barrier", NULL}, [TASKWAIT] = {"OpenMP taskwait", NULL},
    [CRITICAL] = {"OpenMP critical", NULL}, [ATOMIC] = {"OpenMP atomic", NULL}, [ORDERED] = {"OpenMP ordered", NULL}, [LOCK] = {"OpenMP lock", NULL},
};

/* Only a wait hides anything. A region is the program's own code, and the threads that it starts would inherit what is hidden. */
static const struct source in_wait = {.observes = COORDINATING, .hides = COMPUTING | COORDINATING | WAITING};

THREAD_LOCAL struct part own_part;
struct presence *presences;
static struct lookup teams; /* by the opener's node */

static COLD void take_presence(void) {
    struct presence *p = OBSERVE(presences);
    while (p && (LOAD(p->taken) || __atomic_exchange_n(&p->taken, true, __ATOMIC_ACQUIRE))) p = p->next;
    if (!p && (p = memory_new(sizeof *p))) {
        *p = (struct presence){.next = LOAD(presences), .taken = true};
        while (!__atomic_compare_exchange_n(&presences, &p->next, p, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
    }
    own_part.presence = p;
}

static inline void show_awaited(uintptr_t awaited) {
    if (LIKELY(own_part.presence)) STORE(own_part.presence->awaited, awaited);
}

static inline void enter_team(const struct team *team) {
    own_part.team = team;
    if (!LIKELY(own_part.presence)) take_presence();
    if (LIKELY(own_part.presence)) STORE(own_part.presence->outermost, team ? team->outermost : NULL);
}

/* The program's own timers may overlap these, and a worker's are still open at its end. That is nobody's fault. Needs the lock. */
static stint_timer *new_timer(const char *name, const char *type) {
    stint_timer *timer = registry_add_timer(name, type ? type : "", GROUP, false);
    if (timer) timer->ends_with_caller = true, STORE(timer->allows_stray_stop, true);
    return timer;
}

static COLD bool make_timers(void) {
    if (!process_lock()) return false;
    bool made = true;
    for (struct call_timer *wait = waits + 1; wait < waits + WAIT_KINDS; wait++) {
        if (!wait->timer) PUBLISH(wait->timer, new_timer(wait->name, NULL));
        made &= wait->timer != NULL;
    }
    if (made) PUBLISH(region.timer, new_timer(region.name, NULL));
    unlock();
    return LOAD(region.timer) != NULL;
}

static COLD struct team *new_team(const struct node *opening) {
    char cell[16];
    snprintf(cell, sizeof cell, "%u", opening->self);
    char *memory = memory_new(sizeof(struct team) + CELL_SIZE);
    if (!memory || !lock()) return memory_free(memory), NULL;
    struct team *team = (struct team *)(memory + (-(uintptr_t)memory % CELL_SIZE));
    team->member = new_timer(member_name, cell);
    const struct entry *entry = lookup_add(&teams, &opening, sizeof opening, team);
    unlock();
    return entry ? team : NULL;
}

/* A program may start a timer in one region and stop it in a later one, so such timers start again outside. */
static COLD void stop_around_others(stint_timer *timer) {
    enum { MOST = 16 };
    struct stint_lane *lane = &stint_rt_lane;
    if (!lane_has_open(lane, timer->id)) return;
    stint_timer *open[MOST];
    uint32_t count = 0;
    for (uint32_t id; count < MOST && (id = lane_innermost(lane)->id) != timer->id && lock();) {
        open[count] = registry_timer(id);
        unlock();
        lane_stop(lane, open[count++]);
    }
    lane_stop(lane, timer);
    while (count > 0) {
        struct node *n = lane_start(lane, open[--count]);
        if (n && n->calls > 1) STORE(n->calls, n->calls - 1); /* a path without calls would not be read */
    }
}

/* Reading the clock is most of the cost, so timers that stop and start together share one reading. */
static inline void stop_at(stint_timer *timer, uint64_t now) {
    struct node *n = stint_rt_lane.top;
    if (!LIKELY(n->id == LOAD(timer->key))) return stop_around_others(timer);
    stint_rt_lane.top = n->up;
    node_end(n, now);
}

static inline struct node *start_at(stint_timer *timer, uint64_t now) {
    struct node *n = lane_find(&stint_rt_lane, stint_rt_lane.top, LOAD(timer->key));
    if (!LIKELY(n)) return stint_rt_start(&stint_rt_lane, timer);
    node_begin(stint_rt_lane.top = n, now);
    return n;
}

/* What it hides stays hidden, so that no sample falls between two timers. */
static inline uint32_t stop_wait_at(uint64_t now) {
    if (!own_part.waits) return hide(in_wait.hides);
    if (own_part.wait.node) stop_at(own_part.wait.timer, now);
    own_part.waits = NOT_WAITING;
    show_awaited(0);
    return own_part.wait.outer;
}

struct team *team_open(struct caller caller) {
    if (!LIKELY(own_tree) || source_is_hidden(&in_wait) || !(LIKELY(OBSERVE(region.timer)) || make_timers())) return NULL;
    struct timing timing;
    timing_begin_from(&timing, &in_wait, &region, GROUP, caller);
    const struct entry *known = lookup_find(&teams, &timing.node, sizeof timing.node);
    struct team *team = LIKELY(known) ? known->value : timing.node ? new_team(timing.node) : NULL;
    if (!LIKELY(team)) return timing_end(&timing), NULL;
    const struct team *outer = own_part.team, *outermost = outer ? outer->outermost : team;
    if (!LIKELY(team->opener == &own_part && team->outer == outer && team->outermost == outermost))
        team->opener = &own_part, team->outer = outer, team->outermost = outermost;
    enter_team(team);
    unhide(timing.outer);
    return team;
}

/* A second is enough to tell the reader that this path has several. */
COLD void team_note_body(struct team *team, const void *body) {
    uint32_t outer = hide(EVERYTHING);
    const struct module *module = !LOAD(is_sandboxed) && tree_open(own_tree) && modules_refresh() ? module_at((uintptr_t)body) : NULL;
    if (module) {
        struct unwinder *u = own_tree->unwinder;
        u->sites[0] = (struct site){(uintptr_t)body - module->bias, module->id, 0};
        u->depth = u->whole = 1;
        tree_add_origin(own_tree, stint_rt_lane.top->self);
    }
    team->bodies_noted++;
    unhide(outer);
}

void team_close(const struct team *team) {
    if (own_part.team != team) return; /* this is a forked child */
    uint64_t now = read_counter();
    uint32_t outer = stop_wait_at(now);
    stop_at(region.timer, now);
    enter_team(team->outer);
    unhide(outer);
}

void team_join(const struct team *team) {
    uint64_t now = read_counter();
    uint32_t outer = stop_wait_at(now);
    if (own_part.work) stop_at(own_part.team->member, now);
    bool is_timed = team && team->member && own_tree;
    own_part.work = is_timed ? start_at(team->member, now) : NULL;
    enter_team(own_part.work ? team : NULL);
    unhide(outer);
}

bool wait_begin(enum wait_kind kind, uintptr_t awaited, struct caller caller) {
    if (!own_part.team || own_part.waits || source_is_hidden(&in_wait)) return false;
    if (caller.frame)
        timing_begin_from(&own_part.wait, &in_wait, &waits[kind], GROUP, caller);
    else
        timing_begin(&own_part.wait, &in_wait, &waits[kind], GROUP);
    own_part.waits = kind;
    show_awaited(awaited);
    return true;
}

void wait_end(void) {
    if (own_part.waits) unhide(stop_wait_at(read_counter()));
}

uintptr_t wait_suspend(void) {
    _Static_assert((int)WAIT_KINDS <= (int)CELL_SIZE, "the kind fits below a node's address");
    uintptr_t suspended = own_part.waits ? (uintptr_t)own_part.wait.node | own_part.waits : 0;
    wait_end();
    return suspended;
}

void wait_resume(uintptr_t suspended) {
    struct node *n = (struct node *)(suspended & -(uintptr_t)CELL_SIZE);
    enum wait_kind kind = suspended % CELL_SIZE;
    if (!n || !own_part.team || own_part.waits || !timing_enter(&own_part.wait, &in_wait, &waits[kind], GROUP)) return;
    struct stint_lane *lane = &stint_rt_lane;
    if (LIKELY(n->up == lane->top && n->id == LOAD(own_part.wait.timer->key)))
        node_begin(lane->top = n, read_counter());
    else
        n = lane_start(lane, own_part.wait.timer);
    if (n && n->calls > 1) STORE(n->calls, n->calls - 1);
    own_part.wait.node = n;
    own_part.waits = kind;
    show_awaited(FOR_THE_TEAM);
}

static void replace_held(uintptr_t old, uintptr_t new) {
    for (uintptr_t *held = own_part.held; held < own_part.held + MAX_HELD; held++)
        if (*held == old) return STORE(*held, new);
}

void lock_taken(uintptr_t lock) { replace_held(0, lock); }
void lock_released(uintptr_t lock) { replace_held(lock, 0); }

void teams_end_thread(void) {
    struct presence *p = own_part.presence;
    if (own_part.waits) unhide(own_part.wait.outer);
    own_part = (struct part){0};
    if (!p) return;
    STORE(p->outermost, NULL);
    STORE(p->awaited, 0);
    PUBLISH(p->taken, false);
}

/* The child has only this thread, and none of the nodes. */
void teams_after_fork(void) {
    own_part = (struct part){0};
    presences = NULL;
    teams = (struct lookup){0};
}
