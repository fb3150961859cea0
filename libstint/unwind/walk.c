#include "unwind/walk.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "core/source.h"
#include "core/sys.h"
#include "unwind/calls.h"

static uintptr_t loader_base, page_size, first_stack_top;

void walk_prepare(void) {
    STORE(loader_base, getauxval(AT_BASE));
    STORE(page_size, getauxval(AT_PAGESZ));
    STORE(first_stack_top, getauxval(AT_RANDOM));
}

/* With one way, two calls of one stack would often evict each other. */
static struct cfi_row *cached_row(struct unwinder *u, uintptr_t pc) {
    enum { WAYS = 4 };
    struct cfi_row *set = &u->rows[(pc * UINT64_C(0x9e3779b97f4a7c15) >> 40) % (CACHED_ROWS / WAYS) * WAYS];
    for (int i = 0; i < WAYS; i++)
        if (set[i].pc == pc || !set[i].pc) return &set[i];
    return &set[u->evictions++ % WAYS];
}

static bool is_row_for(const struct cfi_row *row, uintptr_t pc) { return row->pc == pc && row->module && LOAD(row->module->loaded); }

/* Returns the module of an instruction. It brings the given row up to date, or sets it to null if there are no rules. */
static const struct module *look_up(struct unwinder *u, struct cfi_row **row, uintptr_t pc) {
    if (is_row_for(*row, pc)) return (*row)->module;
    const struct module *module = module_at(pc);
    if (!module || !cfi_find(*row, module, pc, &u->states)) *row = NULL;
    return module;
}

struct cfi_row *row_of_call(struct unwinder *u, uintptr_t pc) {
    struct cfi_row *row = cached_row(u, pc);
    look_up(u, &row, pc);
    return row;
}

/* The C library keeps a thread's descriptor, of under two pages, at the top of its stack. pthread_getattr_np would call malloc. */
static THREAD_LOCAL uintptr_t stack_bottom, stack_top;

static void note_stack(uint32_t thread, size_t size) {
    (void)thread;
    stack_top = (uintptr_t)pthread_self();
    stack_bottom = stack_top - size + 2 * 4096;
}

static const struct source hooks = {.name = "unwind", .thread_begin = note_stack};
REGISTER_SOURCE(hooks);

/* Returns 0 for an address in another stack. The first thread's has no fixed size, but the kernel keeps a hole below it, which msync reports. */
static uintptr_t top_of_threads_stack(uintptr_t from) {
    uintptr_t top = LOAD(first_stack_top), page = from & -LOAD(page_size);
    if (from >= stack_bottom && from < stack_top) return stack_top;
    return from < top && sys(msync, page, top - page, MS_ASYNC) == 0 ? top : 0;
}

/* A coroutine's outermost frame may lead to another stack, which can be freed first. Memory often ends just above
 * that frame. Where it does not, a pointer that leads far away is trusted only within the thread's own stack. */
static bool leaves_stack(const struct walk *w, struct rule cfa, uintptr_t from, uintptr_t to) {
    if (from >= w->live_from && from <= to && to <= w->live_to) return false;
    for (uintptr_t page = (from | 4095) + 1; page < to && page <= from + 2 * 4096; page += 4096)
        if (!is_readable(page, 1)) return true;
    bool has_fixed_size = cfa.how == REGISTER_PLUS && cfa.base == STACK_POINTER;
    return to < from || (to - from > 4096 && !has_fixed_size && to > top_of_threads_stack(from));
}

static bool step_within_stack(struct walk *w, const struct cfi_row *row, uintptr_t cfa) {
    uintptr_t from = w->registers.of[STACK_POINTER];
    uint32_t guards = w->guarding->guard_count;
    if (leaves_stack(w, row->rules.cfa, from, cfa) || !walk_step(w, row, cfa)) return false;
    /* Code that switches stacks seldom says so in its rules, which then point past the top, to a word that is no return address. */
    if (((from - 1) | 4095) != ((cfa - 1) | 4095) && !(w->pc && module_at(w->pc - 1))) w->guarding->guard_count = guards;
    return true;
}

typedef bool stepper(struct walk *w, const struct cfi_row *row, uintptr_t cfa);

static ALWAYS_INLINE void walk(struct unwinder *u, struct walk *w, bool interrupted, stepper *step_out) {
    while (!u->whole && u->depth < MAX_DEPTH) {
        uintptr_t pc = w->pc - !interrupted, cfa; /* a return address may lie in the next line, or the next function */
        /* A wrong guess leads to addresses that are no code, and looking for the module of one takes long. */
        if (w->is_guess && !known_module(pc) && callee_before(&u->states.good, w->pc) == NO_CALL) return;
        struct cfi_row *row = interrupted ? &u->interrupted : cached_row(u, pc);
        const struct module *module = look_up(u, &row, pc);
        if (!module) return;
        if (!row || !row->is_signal_frame) {
            u->spots[u->depth].pc = pc, u->spots[u->depth].top = 0;
            u->sites[u->depth++] = (struct site){pc - module->bias, module->id, row ? (uint32_t)(pc - row->function) : 0};
        }
        if (!row) {
            u->whole = module->bias && module->bias == LOAD(loader_base); /* the loader's entry point has no rules */
            return;
        }
        if (!walk_find_cfa(w, row, &cfa) || !step_out(w, row, cfa)) return;
        if (!(interrupted = row->is_signal_frame)) u->spots[u->depth - 1].top = cfa;
        u->is_interrupted |= interrupted;
        u->whole = w->pc == 0;
    }
}

void walk_interrupted(struct unwinder *u, struct walk *w) { walk(u, w, true, walk_step); }
void walk_on(struct unwinder *u, struct walk *w) { walk(u, w, false, walk_step); }

void walk_within_stack(struct unwinder *u, struct walk *w) {
    w->live_from = w->registers.of[STACK_POINTER], w->live_to = top_of_threads_stack(w->live_from);
    walk(u, w, false, step_within_stack);
}
