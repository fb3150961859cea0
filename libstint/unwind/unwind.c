/* Walks a stack by its modules' rules, so that code needs no frame pointers. */
#include "unwind/unwind.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "core/source.h"
#include "core/sys.h"
#include "unwind/calls.h"
#include "unwind/interpreter.h"
#include "unwind/modules.h"
#include "unwind/walk.h"

static uintptr_t loader_base;

void unwind_prepare(void) { STORE(loader_base, getauxval(AT_BASE)); }

#if defined(__x86_64__)

static void begin(struct walk *w, const ucontext_t *context) {
    static const uint8_t by_dwarf_number[REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
                                                       REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < REGISTERS; i++) w->registers.of[i] = (uintptr_t)context->uc_mcontext.gregs[by_dwarf_number[i]];
    w->pc = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

/* Only the registers that a call preserves can matter. */
static ALWAYS_INLINE void begin_here(struct walk *w) {
    __asm__ volatile("mov %%rbx, 24(%1); mov %%rbp, 48(%1); mov %%rsp, 56(%1); mov %%r12, 96(%1); mov %%r13, 104(%1);"
                     "mov %%r14, 112(%1); mov %%r15, 120(%1); lea 0(%%rip), %0"
                     : "=&a"(w->pc)
                     : "D"(w->registers.of)
                     : "memory");
}

uintptr_t code_address(uintptr_t address) { return address; }

#elif defined(__aarch64__)

static void begin(struct walk *w, const ucontext_t *context) {
    for (int i = 0; i < STACK_POINTER; i++) w->registers.of[i] = context->uc_mcontext.regs[i];
    w->registers.of[STACK_POINTER] = context->uc_mcontext.sp;
    w->pc = context->uc_mcontext.pc;
}

static ALWAYS_INLINE void begin_here(struct walk *w) {
    __asm__ volatile("stp x19, x20, [%1, 152]\n stp x21, x22, [%1, 168]\n stp x23, x24, [%1, 184]\n stp x25, x26, [%1, 200]\n"
                     "stp x27, x28, [%1, 216]\n stp x29, x30, [%1, 232]\n mov %0, sp\n str %0, [%1, 248]\n adr %0, ."
                     : "=&r"(w->pc)
                     : "r"(w->registers.of)
                     : "memory");
}

/* The high bits of a return address may hold its signature. */
uintptr_t code_address(uintptr_t address) { return address & ((UINT64_C(1) << 48) - 1); }

#else

static void begin(struct walk *w, const ucontext_t *context) { (void)w, (void)context; }
static void begin_here(struct walk *w) { (void)w; }
uintptr_t code_address(uintptr_t address) { return address; }

#endif

uintptr_t stack_pointer_of(const ucontext_t *context) {
    struct walk w;
    w.registers.of[STACK_POINTER] = 0;
    begin(&w, context);
    return w.registers.of[STACK_POINTER];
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

/* The first thread's stack has no fixed size, but the kernel keeps a hole below it, which msync reports. */
static bool is_in_threads_stack(uintptr_t from, uintptr_t to) {
    uintptr_t top = getauxval(AT_RANDOM), page = from & -getauxval(AT_PAGESZ);
    return (from >= stack_bottom && to <= stack_top) || (to <= top && sys(msync, page, top - page, MS_ASYNC) == 0);
}

/* A coroutine's outermost frame may lead to another stack, which can be freed first. Memory often ends just above
 * that frame. Where it does not, a pointer that leads far away is trusted only within the thread's own stack. */
static bool leaves_stack(struct rule cfa, uintptr_t from, uintptr_t to) {
    for (uintptr_t page = (from | 4095) + 1; page < to && page <= from + 2 * 4096; page += 4096)
        if (!is_readable(page, 1)) return true;
    bool has_fixed_size = cfa.how == REGISTER_PLUS && cfa.base == STACK_POINTER;
    return to < from || (to - from > 4096 && !has_fixed_size && !is_in_threads_stack(from, to));
}

/* As walk_step, but leaves no guard outside the stack. It calls the C library, so it is not for signal handlers. */
static bool step_within_stack(struct walk *w, const struct cfi_row *row, uintptr_t cfa) {
    uintptr_t from = w->registers.of[STACK_POINTER];
    uint32_t guards = w->guarding->guard_count;
    if (leaves_stack(row->rules.cfa, from, cfa) || !walk_step(w, row, cfa)) return false;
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

void walk_on(struct unwinder *u, struct walk *w) { walk(u, w, false, walk_step); }

static void clear(struct unwinder *u) {
    u->depth = u->guard_count = 0;
    u->states.good = (struct good_pages){0};
    u->whole = u->is_interrupted = u->has_script = false;
}

static void add_script(struct unwinder *u) {
    if (OBSERVE(interpreter.interleave)) u->has_script = interpreter.interleave(u);
}

void unwind(struct unwinder *u, const ucontext_t *context) {
    struct walk w = {0};
    begin(&w, context);
    clear(u);
    if (modules_refresh()) walk(u, &w, true, walk_step);
    if (u->depth == 1 && !u->whole && w.pc == u->spots[0].pc && !row_of_call(u, w.pc)) search_for_callers(u, &w);
    if (u->depth > 0) add_script(u);
}

/* Steps out of the runtime's own functions, of which the last has this frame. */
static bool leave_runtime(struct unwinder *u, struct walk *w, uintptr_t frame) {
    for (bool interrupted = true; !w->guarding; interrupted = false) {
        uintptr_t pc = w->pc - !interrupted, cfa;
        const struct cfi_row *row = row_of_call(u, pc);
        if (!row || !walk_find_cfa(w, row, &cfa)) return false;
        if (cfa > frame) w->guarding = u, w->floor = w->registers.of[STACK_POINTER];
        if (!walk_step(w, row, cfa)) return false;
    }
    return true;
}

void unwind_callers(struct unwinder *u, const void *frame) {
    struct walk w = {0};
    for (int i = 0; i < REGISTERS; i++) w.registers.from[i] = NEVER_SAVED;
    begin_here(&w);
    clear(u);
    u->guarded = true;
    if (modules_refresh() && leave_runtime(u, &w, (uintptr_t)frame)) walk(u, &w, false, step_within_stack);
    add_script(u);
}

void unwind_callers_once(struct unwinder *u, const void *frame) {
    struct walk w = {0};
    begin_here(&w);
    clear(u);
    if (!modules_refresh() || !leave_runtime(u, &w, (uintptr_t)frame)) return;
    w.guarding = NULL;
    walk_on(u, &w);
    add_script(u);
}
