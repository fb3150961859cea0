#include "unwind/step.h"

bool walk_load(struct walk *w, uintptr_t address, uintptr_t *value) {
    uintptr_t page = address | 4095;
    bool is_known = page == w->good_page || (address >= w->live_from && address < w->live_to);
    if (address % sizeof *value != 0 || (!is_known && !is_readable(address, sizeof *value))) return false;
    w->good_page = page;
    *value = *(const uintptr_t *)address;
    return true;
}

/* Notes that the walk depends on the word at an address. */
static void guard(struct walk *w, uintptr_t address) {
    struct unwinder *u = w->guarding;
    if (!u || !address) return;
    if (address < w->floor || u->guard_count == MAX_GUARDS)
        u->guarded = false;
    else
        u->guards[u->guard_count++] = (struct guard){(const uintptr_t *)address, *(const uintptr_t *)address};
}

/* A frame pointer gets a guard too, since alloca can leave a stale return address in the same place. */
static uintptr_t use(struct walk *w, unsigned number) {
    guard(w, w->registers.from[number]);
    w->registers.from[number] = 0;
    return w->registers.of[number];
}

/* The operations of DWARF's expressions that are met in unwind tables: in the PLT,
 * in signal frames, in functions that realign their stack, and in assembly code. */
enum {
    OP_DEREF = 0x06, OP_CONST1U = 0x08, OP_CONST8S = 0x0f, OP_CONSTU, OP_CONSTS, OP_DROP = 0x13, OP_AND = 0x1a, OP_MINUS = 0x1c, OP_MUL = 0x1e,
    OP_PLUS = 0x22, OP_PLUS_UCONST, OP_SHL, OP_GE = 0x2a, OP_LIT0 = 0x30, OP_LIT31 = 0x4f, OP_BREG0 = 0x70,
};

static bool read_operand(struct walk *w, struct cursor *c, uint8_t op, uintptr_t *value) {
    if (op >= OP_LIT0 && op <= OP_LIT31)
        *value = op - OP_LIT0;
    else if (op >= OP_BREG0 && op < OP_BREG0 + REGISTERS)
        *value = use(w, op - OP_BREG0) + (uintptr_t)read_sleb(c);
    else if (op >= OP_CONST1U && op <= OP_CONST8S)
        *value = op % 2 ? (uintptr_t)read_signed(c, 1u << (op - OP_CONST1U) / 2) : read_unsigned(c, 1u << (op - OP_CONST1U) / 2);
    else if (op == OP_CONSTU || op == OP_CONSTS)
        *value = op == OP_CONSTU ? read_uleb(c) : (uintptr_t)read_sleb(c);
    else
        return false;
    return true;
}

static bool combine(uint8_t op, uintptr_t *left, uintptr_t right) {
    switch (op) {
    case OP_DROP: return true;
    case OP_AND: return *left &= right, true;
    case OP_MINUS: return *left -= right, true;
    case OP_MUL: return *left *= right, true;
    case OP_PLUS: return *left += right, true;
    case OP_SHL: return *left <<= right % 64, true;
    case OP_GE: return *left = (intptr_t)*left >= (intptr_t)right, true;
    }
    return false;
}

static bool evaluate(struct walk *w, uintptr_t expression, uintptr_t cfa, uintptr_t *result) {
    enum { LONGEST = 127, DEEPEST = 8 };
    if (!is_readable(expression, 1)) return false;
    size_t length = *(const uint8_t *)expression, top = 0;
    struct cursor c = {expression + 1, expression + 1 + length, length > LONGEST || !is_readable(expression + 1, length)};
    uintptr_t stack[DEEPEST] = {cfa}, operand;
    while (!c.failed && c.at < c.end) {
        uint8_t op = read_unsigned(&c, 1);
        if (read_operand(w, &c, op, &operand)) {
            if (++top == DEEPEST) return false;
            stack[top] = operand;
        } else if (op == OP_DEREF) {
            uintptr_t address = stack[top];
            if (!walk_load(w, address, &stack[top])) return false;
            guard(w, address);
        } else if (op == OP_PLUS_UCONST) {
            stack[top] += read_uleb(&c);
        } else if (top-- == 0 || !combine(op, &stack[top], stack[top + 1])) {
            return false;
        }
    }
    *result = stack[top];
    return !c.failed;
}

/* Leaves the value alone if the rule does. */
static bool apply(struct walk *w, const struct cfi_row *row, struct rule rule, uintptr_t cfa, uintptr_t *value, uintptr_t *from) {
    uintptr_t offset = (uintptr_t)(intptr_t)rule.offset;
    if (rule.how != SAME) *from = 0;
    switch (rule.how) {
    case SAME: return true;
    case UNDEFINED: return *value = 0, true;
    case AT_CFA_PLUS: return walk_load(w, cfa + offset, value) && (*from = cfa + offset);
    case CFA_PLUS: return *value = cfa + offset, true;
    case REGISTER_PLUS: return *value = use(w, rule.base) + offset, true;
    case AT_EXPRESSION: return evaluate(w, row->module->index + offset, cfa, &offset) && walk_load(w, offset, value) && (*from = offset);
    case EXPRESSION: return evaluate(w, row->module->index + offset, cfa, value);
    }
    return false;
}

bool walk_find_cfa(struct walk *w, const struct cfi_row *row, uintptr_t *cfa) { return apply(w, row, row->rules.cfa, *cfa = 0, cfa, &(uintptr_t){0}); }

bool walk_step(struct walk *w, const struct cfi_row *row, uintptr_t cfa) {
    struct registers callers; /* only the changed ones */
    for (uint32_t left = row->changed; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        callers.of[i] = i == STACK_POINTER ? cfa : w->registers.of[i];
        callers.from[i] = i == STACK_POINTER ? 0 : w->registers.from[i];
        /* An epilogue's rules may be out of date for registers that no caller needs. */
        if (!apply(w, row, row->rules.registers[i], cfa, &callers.of[i], &callers.from[i]) && i == row->return_register) return false;
    }
    uintptr_t stack = w->registers.of[STACK_POINTER], pc = w->pc;
    for (uint32_t left = row->changed; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        w->registers.of[i] = callers.of[i], w->registers.from[i] = callers.from[i];
    }
    w->pc = code_address(use(w, row->return_register));
    return w->pc != pc || w->registers.of[STACK_POINTER] != stack;
}
