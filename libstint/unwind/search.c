/* Assembly code, such as a kernel of OpenBLAS, often has no rules. Its return address is then the word on the stack that follows
 * a call and leads to a whole stack. Earlier calls have left other words like that. Their frames join the live ones where the
 * caller has since called something else, so they agree less with their callers' instructions. */
#include "unwind/search.h"

#include "unwind/calls.h"
#include "unwind/walk.h"

enum {
    SAVED = 256, /* the bytes below a return address that saved registers and a few variables take */
    LARGEST_FRAME = 1 << 20,
    MOST_WALKS = 12,
    COMPARED = 12,
    KEPT_BY_CALLS = 0xf0c8, /* rbx, rbp, rsp and r12 to r15, as DWARF numbers them; calls.c knows no other processor */
};

/* A whole stack that begins with the return address in a slot. */
struct chain {
    uintptr_t slot, frame_pointer;
    uint32_t walk, strangers, accounted;
    uintptr_t slots[COMPARED]; /* of its return addresses, which would only give a shorter piece of the same stack */
};

struct search {
    struct unwinder *u;
    const struct walk *start;
    uint32_t walks;
};

/* A function that makes room for a buffer keeps its old stack pointer in a register. So the return address lies just above where
 * some register points, and what earlier calls left in the buffer is passed over. Returns the first such slot from here on. */
static uintptr_t next_slot(const struct walk *w, uintptr_t from) {
    uintptr_t next = UINTPTR_MAX;
    for (int i = 0; i < REGISTERS; i++) {
        uintptr_t base = w->registers.of[i];
        if (!(KEPT_BY_CALLS >> i & 1) || base % sizeof base != 0 || base < w->registers.of[STACK_POINTER]) continue;
        if (from - base < SAVED) return from;
        if (base > from && base < next) next = base;
    }
    return next;
}

static bool follows_call(struct unwinder *u, uintptr_t address) {
    return address >= 4096 && !(address >> 47) && known_module(address) && callee_before(&u->states.good, address) != NO_CALL;
}

static void keep_innermost(struct unwinder *u, uintptr_t top) { u->depth = 1, u->whole = u->is_interrupted = false, u->spots[0].top = top; }

static bool walk_with(struct search *s, uintptr_t slot, uintptr_t frame_pointer) {
    struct walk w = *s->start;
    keep_innermost(s->u, w.registers.of[STACK_POINTER] = slot + sizeof slot);
    w.registers.of[FRAME_POINTER] = frame_pointer;
    w.is_guess = true;
    s->walks++;
    if (walk_load(&w, slot, &w.pc)) walk_on(s->u, &w);
    return s->u->whole;
}

/* Walks on as if the return address lay in this slot, and reports whether that gives a whole stack.
 * The caller's frame pointer is in its register still, or among the saved ones. */
static bool walk_from(struct search *s, uintptr_t slot, uintptr_t *frame_pointer) {
    struct walk w = *s->start;
    if (walk_with(s, slot, *frame_pointer = w.registers.of[FRAME_POINTER])) return true;
    for (uintptr_t at = slot - sizeof at; slot - at <= SAVED && at >= w.registers.of[STACK_POINTER] && s->walks < MOST_WALKS; at -= sizeof at)
        if (walk_load(&w, at, frame_pointer) && *frame_pointer - slot < LARGEST_FRAME && walk_with(s, slot, *frame_pointer)) return true;
    return false;
}

/* Takes an address inside a call. */
static uintptr_t callee_at(struct unwinder *u, uintptr_t pc) {
    struct cfi_row *row = row_of_call(u, pc);
    if (row && !row->callee) row->callee = callee_before(&u->states.good, pc + 1);
    return row ? row->callee : NO_CALL;
}

/* Where a function without rules begins is not known. */
static bool can_lead_to(struct unwinder *u, uintptr_t callee, uintptr_t pc) {
    return callee <= pc && known_module(callee) == known_module(pc) && !row_of_call(u, callee);
}

/* A stranger is a frame that its caller did not call. Tail calls make them too. */
static bool is_stranger(struct unwinder *u, uint32_t i) {
    uintptr_t callee = callee_at(u, u->spots[i + 1].pc), pc = u->spots[i].pc;
    return callee != CALL_BY_POINTER && (i > 0 ? callee != pc - u->sites[i].into : !can_lead_to(u, callee, pc));
}

static void describe(struct chain *c, struct search *s) {
    c->walk = s->walks, c->strangers = c->accounted = 0;
    for (uint32_t i = 0; i + 1 < s->u->depth; i++) {
        uintptr_t pc = s->u->spots[i + 1].pc, callee = callee_at(s->u, pc);
        bool strange = is_stranger(s->u, i), calls_innermost = strange && can_lead_to(s->u, callee, s->u->spots[0].pc);
        c->strangers += strange * (i == 0 ? 2 : 1); /* any call at all can pass for a tail call of the innermost */
        if (!calls_innermost && c->accounted < COMPARED) c->slots[c->accounted++] = s->u->spots[i].top - sizeof pc;
    }
}

static bool accounts_for(const struct chain *c, uintptr_t slot) {
    for (uint32_t i = 0; i < c->accounted; i++)
        if (c->slots[i] == slot) return true;
    return c->accounted == COMPARED && slot > c->slots[COMPARED - 1];
}

void search_for_callers(struct unwinder *u, struct walk *w) {
    struct search s = {u, w, 0};
    struct chain best = {.strangers = UINT32_MAX}, next;
    uintptr_t slot = w->registers.of[STACK_POINTER], end = slot + LARGEST_FRAME, word;
    for (; best.strangers > 0 && s.walks < MOST_WALKS && slot < end && walk_load(w, slot, &word); slot = next_slot(w, slot + sizeof slot)) {
        if (accounts_for(&best, slot) || !follows_call(u, word)) continue;
        if (!row_of_call(u, word - 1)) break; /* it cannot be walked, and must not be passed over */
        if (!walk_from(&s, next.slot = slot, &next.frame_pointer)) continue;
        describe(&next, &s);
        if (next.strangers < best.strangers) best = next;
    }
    if (!best.slot)
        keep_innermost(u, 0);
    else if (best.walk != s.walks)
        walk_with(&s, best.slot, best.frame_pointer);
}
