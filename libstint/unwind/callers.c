/* Each thread's cache of call sites. */
#include "unwind/callers.h"

#include <string.h>

#include "core/bytes.h"
#include "core/calltree.h"
#include "core/descriptors.h"
#include "core/ledger.h"
#include "core/lock.h"
#include "core/memory.h"
#include "core/process.h"
#include "unwind/interpreter.h"
#include "unwind/stacks.h"

/* Only the pages in use cost memory, and only a thread with many sites takes much address space.
 * A cache that fills, as arrays of ever new sizes on the stack can make it, starts again. */
enum { FIRST_BYTES = 64 << 10, MORE_BYTES = 4 << 20 };

struct cache {
    struct call_site *buckets[1 << BUCKET_BITS];
    size_t used;
    char *more; /* null until the first bytes are used up */
    char first[FIRST_BYTES];
};

THREAD_LOCAL struct thread_callers stint_rt_callers;

static struct cache *own_cache(void) { return (struct cache *)stint_rt_callers.buckets; }

static void drop_cache(void) {
    struct cache *cache = own_cache();
    stint_rt_callers = (struct thread_callers){0};
    if (cache) memory_free(cache->more);
    memory_free(cache);
}

static const struct source hooks = {.name = "unwind", .thread_end = drop_cache, .after_fork = drop_cache};
REGISTER_SOURCE(hooks);

/* Returns the site whose guards hold furthest, and how many do; or null if none has this key. */
static struct call_site *nearest_site(struct call_site *site, uint32_t id, const void *frame, uint32_t *held) {
    while (site && !site_has_key(site, id, frame)) site = site->next;
    *held = 0;
    for (struct call_site *twin = site; twin;) {
        site = twin;
        *held = (uint32_t)(failing_guard(site->guards + *held) - site->guards);
        for (twin = site->first_twin; twin && (twin->fork != *held || twin->guards[*held].value != *twin->guards[*held].at);) twin = twin->next_twin;
    }
    return site;
}

static struct call_site *known_site(uint32_t id, struct caller caller) {
    uint32_t held;
    struct call_site *site = nearest_site(*bucket_of(caller), id, caller.frame, &held);
    return site && held == site->guard_count ? site : NULL;
}

/* Many paths of a script share one native stack. Each has a site under a key of its own, which no frame's address can equal.
 * One more site, under the hash 0, only tells that the script's frames were sound on that native stack. */
static struct caller under_script(struct caller caller, uint64_t hash) {
    return (struct caller){(const void *)((uintptr_t)caller.frame ^ (uintptr_t)(hash << 2 | (hash ? 2 : 1))), caller.return_address};
}

static struct caller under_own_script(struct caller caller) { return under_script(caller, interpreter.fingerprint() | UINT64_C(1) << 63); }

struct call_site *stint_rt_find_site(uint32_t id, struct caller caller) {
    if (!LIKELY(!interpreter.fingerprint) && known_site(id, under_script(caller, 0))) caller = under_own_script(caller);
    return known_site(id, caller);
}

static size_t size_of_site(const struct unwinder *u) { return sizeof(struct call_site) + (u->guarded ? u->guard_count + 1 : 1) * sizeof(struct guard); }

static bool has_room_for(size_t size) {
    struct cache *cache = own_cache();
    if (cache->used + size > FIRST_BYTES && !cache->more && (cache->more = memory_new(MORE_BYTES))) cache->used = 0;
    return cache->used + size <= (cache->more ? MORE_BYTES : FIRST_BYTES);
}

static struct call_site *allocate_site(size_t size) {
    struct cache *cache = own_cache();
    if (!has_room_for(size)) memset(cache, 0, offsetof(struct cache, more)), stint_rt_callers.poll = NULL;
    cache->used += size;
    return (struct call_site *)((cache->more ? cache->more : cache->first) + cache->used - size);
}

/* A site whose guards cannot be trusted is not listed, and so serves once. */
static struct call_site *remember(const struct unwinder *u, uint32_t id, struct caller caller, struct node *n, struct frame *end) {
    struct call_site *site = allocate_site(size_of_site(u)), **bucket = bucket_of(caller);
    *site = (struct call_site){
        .frame = caller.frame, .parent = stint_rt_lane.top, .id = id, .unloads = LOAD(stint_rt_unloads), .node = n, .end = end, .guard_count = u->guard_count,
    };
    if (!u->guarded) return site;
    bytes_copy((char *)site->guards, (const char *)u->guards, u->guard_count * sizeof *u->guards); /* a sanitizer would take memcpy for the program's */
    site->guards[u->guard_count] = (struct guard){&site->zero, 1};

    if (*bucket && (*bucket)->unloads != site->unloads) *bucket = NULL; /* the rest are older still */
    struct call_site *elder = nearest_site(*bucket, id, caller.frame, &site->fork);
    if (!elder)
        site->next = *bucket, *bucket = site;
    else if (site->fork < site->guard_count)
        site->next_twin = elder->first_twin, elder->first_twin = site;
    return site;
}

/* A call whose callers cannot be found or kept hangs from the open timer. That too is remembered, lest each call try again. */
static struct call_site *take_stack(uint32_t id, struct caller caller) {
    struct stack_tree *tree = own_tree;
    if (!tree_open(tree)) return NULL;
    unwind_callers(tree->unwinder, caller.frame);
    struct frame *end = tree->unwinder->depth > 0 ? tree_add_call(tree, id) : NULL;
    struct node *n = end ? end->node : id & LEAF_FLAG ? NULL : lane_child(&stint_rt_lane, stint_rt_lane.top, id, KIND_NODE);
    if (!n) return NULL;
    if (tree->unwinder->has_script && !tree->unwinder->is_interrupted && tree->unwinder->guarded) {
        if (!known_site(id, under_script(caller, 0))) remember(tree->unwinder, n->id, under_script(caller, 0), n, end);
        caller = under_own_script(caller);
    }
    return remember(tree->unwinder, n->id, caller, n, end);
}

/* A recursive search may never make two calls from the same stack. So unwinding runs up a debt, which time pays off. */
enum { FRAMES_A_SECOND = 200000, SECONDS_OF_CREDIT = 20, FRAMES_TO_START = 16 };
static THREAD_LOCAL uint64_t paid_off;

static uint64_t ticks_for(double seconds) { return (uint64_t)(seconds / load_double(&ledger->seconds_per_tick)); }

bool callers_have_credit(void) {
    uint64_t now = ticks();
    if (paid_off < now) paid_off = now;
    return paid_off == now || paid_off - now < ticks_for(SECONDS_OF_CREDIT);
}

static bool open_cache(void) { return own_cache() || (stint_rt_callers.buckets = memory_new(sizeof(struct cache))); }

/* It never empties the cache, since the call that allocates may be using a site. Nor does it trust a script's frames to be sound. */
struct frame *callers_aside(struct caller caller, uint32_t most) {
    const uint32_t no_timer = NO_KEY - 1; /* NO_KEY itself is what a timer on its slow path looks for */
    const struct call_site *site = own_cache() && !interpreter.fingerprint ? known_site(no_timer, caller) : NULL;
    if (site) return site->end;
    struct unwinder *u = own_tree->unwinder;
    unwind_callers(u, caller.frame);
    struct frame *end = tree_add_aside(own_tree, stint_rt_lane.top->self, most);
    if (end && u->whole && u->guarded && !interpreter.fingerprint && open_cache() && has_room_for(size_of_site(u))) remember(u, no_timer, caller, NULL, end);
    return end;
}

struct call_site *callers_learn(uint32_t id, struct caller caller) {
    if (!open_cache()) return NULL;
    uint64_t began = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    lock_be_patient(true); /* a stack that was cut for want of the lock would stay so */
    struct call_site *site = take_stack(id, caller);
    lock_be_patient(false);
    paid_off += ticks_for((double)(FRAMES_TO_START + (own_tree->unwinder ? own_tree->unwinder->depth : 0)) / FRAMES_A_SECOND);
    __atomic_add_fetch(&ledger->overhead, nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began, __ATOMIC_RELAXED);
    sources_end_overhead();
    return site;
}

static struct node *node_for(uint32_t id, struct caller caller) {
    static bool warned;
    struct call_site *site = own_cache() ? stint_rt_find_site(id, caller) : NULL;
    if (site || LOAD(is_sandboxed)) return site ? site->node : NULL;
    if (callers_have_credit()) return (site = callers_learn(id, caller)) ? site->node : NULL;
    if (!LOAD(warned)) stint_rt_warn(&warned, "calls came from too many different stacks, so some are listed without their callers");
    return NULL;
}

struct node *stint_rt_start_from(stint_timer *timer, struct caller caller) {
    struct stint_lane *lane = &stint_rt_lane;
    if (!own_tree || LOAD(timer->disabled) || lane_is_paused(lane) || !(lane->root || thread_attach(lane)) || !lane_can_grow(lane)) return lane_start(lane, timer);
    sources_charge(lane);
    struct node *n = node_for(timer->id, caller);
    return n ? lane_enter(lane, n) : lane_start(lane, timer);
}

struct node *stint_rt_restart_from(struct node *presumed, stint_timer *timer, struct caller caller) {
    if (stint_rt_lane.top != presumed) return presumed; /* a callback has left a timer open */
    uint64_t began = presumed->started;
    STORE(presumed->calls, presumed->calls - 1);
    node_end(presumed, began);
    stint_rt_lane.top = presumed->up;
    struct node *n = stint_rt_start_from(timer, caller);
    if (!n) return NULL;
    STORE(n->span, n->span + 2 * (n->started - began));
    STORE(n->started, began);
    return n;
}

bool stint_rt_review_poll(struct call_site *site) {
    const double longest = 1e-6; /* seconds on average; above that, timing adds little */
    const struct node *n = site->node;
    site->untimed = site->end && n->calls > 0 && (double)(n->span / 2) * load_double(&ledger->seconds_per_tick) < longest * (double)n->calls;
    if (site->untimed && !site->end->into) STORE(site->end->into, n->calls < UINT32_MAX ? (uint32_t)n->calls : UINT32_MAX);
    return site->untimed;
}
