#include "unwind/unwind.h"

#include "unwind/interpreter.h"
#include "unwind/modules.h"
#include "unwind/search.h"
#include "unwind/walk.h"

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

#else

static void begin(struct walk *w, const ucontext_t *context) { (void)w, (void)context; }
static void begin_here(struct walk *w) { (void)w; }

#endif

uintptr_t stack_pointer_of(const ucontext_t *context) {
    struct walk w;
    w.registers.of[STACK_POINTER] = 0;
    begin(&w, context);
    return w.registers.of[STACK_POINTER];
}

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
    if (modules_refresh()) walk_interrupted(u, &w);
    if (u->depth == 1 && !u->whole && w.pc == u->spots[0].pc && !row_of_call(u, w.pc)) search_for_callers(u, &w);
    u->is_interrupted = true;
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
    if (modules_refresh() && leave_runtime(u, &w, (uintptr_t)frame)) walk_within_stack(u, &w);
    add_script(u);
}
