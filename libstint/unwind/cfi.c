/* Finds an instruction's rules in .eh_frame: DWARF 5, section 6.4, with the changes
 * that the Linux Standard Base makes. The compiler's own unwinder will not do, since it
 * takes locks in most versions, and crashes on tables that are wrong. */
#include "unwind/cfi.h"

uint64_t read_unsigned(struct cursor *c, size_t size) {
    if (c->failed || size > c->end - c->at) return c->failed = true, 0;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint64_t)((const uint8_t *)c->at)[i] << 8 * i;
    c->at += size;
    return value;
}

static int64_t extend_sign(uint64_t value, size_t bits) { return bits < 64 ? (int64_t)(value << (64 - bits)) >> (64 - bits) : (int64_t)value; }

int64_t read_signed(struct cursor *c, size_t size) { return extend_sign(read_unsigned(c, size), 8 * size); }

static uint64_t read_leb(struct cursor *c, size_t *bits) {
    uint64_t value = 0, byte;
    do {
        byte = read_unsigned(c, 1);
        if (*bits < 64) value |= (byte & 0x7f) << *bits;
        *bits += 7;
    } while (byte & 0x80);
    return value;
}

uint64_t read_uleb(struct cursor *c) { return read_leb(c, &(size_t){0}); }

int64_t read_sleb(struct cursor *c) {
    size_t bits = 0;
    uint64_t value = read_leb(c, &bits);
    return extend_sign(value, bits);
}

static void skip(struct cursor *c, uint64_t size) {
    if (size > c->end - c->at)
        c->failed = true;
    else
        c->at += size;
}

/* A pointer's encoding is a format, and what it is relative to. */
enum { NATIVE, ULEB, U16, U32, U64, SLEB = 9, S16, S32, S64, FORMAT = 0x0f, FROM_HERE = 0x10, FROM_INDEX = 0x30, RELATION = 0x70 };

static uintptr_t read_pointer(struct cursor *c, uint8_t encoding) {
    uintptr_t base = (encoding & RELATION) == FROM_HERE ? c->at : 0;
    if ((encoding & RELATION) > FROM_HERE) c->failed = true;
    switch (encoding & FORMAT) {
    case NATIVE: return base + read_unsigned(c, sizeof base);
    case ULEB: return base + read_uleb(c);
    case SLEB: return base + (uintptr_t)read_sleb(c);
    case U16: case U32: case U64: return base + read_unsigned(c, 2u << ((encoding & FORMAT) - U16));
    case S16: case S32: case S64: return base + (uintptr_t)read_signed(c, 2u << ((encoding & FORMAT) - S16));
    }
    return c->failed = true, 0;
}

/* A search comes back to the same few pages, and asking the kernel each time would take most of it. */
struct cursor open_range(struct good_pages *good, uintptr_t at, size_t size) {
    uintptr_t page = at | 4095, *slot = &good->ends[at / 4096 % GOOD_PAGES];
    if (*slot == page && size <= page - at + 1) return (struct cursor){at, at + size, false};
    bool readable = is_readable(at, size);
    if (readable && size) *slot = page;
    return (struct cursor){at, at + size, !readable};
}

/* Both kinds of entry start with their length. */
static struct cursor open_entry(struct good_pages *good, uintptr_t at) {
    enum { LONGEST = 1 << 20 };
    struct cursor c = open_range(good, at, 4);
    uint64_t length = read_unsigned(&c, 4);
    return c.failed || length > LONGEST ? (struct cursor){.failed = true} : open_range(good, c.at, length);
}

/* Returns the address of the last description that starts at or before pc, or 0. */
static uintptr_t search_index(struct good_pages *good, uintptr_t index, uintptr_t pc) {
    struct cursor c = open_range(good, index, 20);
    uint8_t version = read_unsigned(&c, 1), start_encoding = read_unsigned(&c, 1);
    uint8_t count_encoding = read_unsigned(&c, 1), table_encoding = read_unsigned(&c, 1);
    read_pointer(&c, start_encoding);
    uintptr_t low = 0, high = read_pointer(&c, count_encoding), found = 0;
    if (c.failed || version != 1 || table_encoding != (FROM_INDEX | S32)) return 0;
    while (low < high) {
        uintptr_t middle = low + (high - low) / 2;
        struct cursor row = open_range(good, c.at + 8 * middle, 8);
        uintptr_t start = index + (uintptr_t)read_signed(&row, 4), entry = index + (uintptr_t)read_signed(&row, 4);
        if (row.failed) return 0;
        if (start <= pc)
            low = middle + 1, found = entry;
        else
            high = middle;
    }
    return found;
}

/* What the descriptions of many functions have in common: a CIE. */
struct common {
    uint64_t code_factor, return_register;
    int64_t data_factor;
    uint8_t encoding;
    bool augmented, is_signal_frame;
    struct cursor program;
};

static bool read_common(struct common *common, struct good_pages *good, uintptr_t at) {
    struct cursor c = open_entry(good, at);
    uint64_t id = read_unsigned(&c, 4), version = read_unsigned(&c, 1);
    struct cursor letters = c;
    while (read_unsigned(&c, 1)) {}
    *common = (struct common){.code_factor = read_uleb(&c)};
    common->data_factor = read_sleb(&c);
    common->return_register = version == 1 ? read_unsigned(&c, 1) : read_uleb(&c);
    uint64_t first = read_unsigned(&letters, 1);
    if ((common->augmented = first == 'z')) {
        uint64_t length = read_uleb(&c);
        struct cursor data = c;
        skip(&c, length);
        for (uint64_t letter; (letter = read_unsigned(&letters, 1));) {
            if (letter == 'R') common->encoding = read_unsigned(&data, 1);
            if (letter == 'P') read_pointer(&data, read_unsigned(&data, 1) & FORMAT);
            if (letter == 'L') skip(&data, 1);
            if (letter == 'S') common->is_signal_frame = true;
        }
    }
    common->program = c;
    return !c.failed && id == 0 && (common->augmented || !first) && common->return_register < REGISTERS;
}

enum {
    OP_NOP, OP_SET_LOC, OP_ADVANCE_1, OP_ADVANCE_2, OP_ADVANCE_4, OP_OFFSET_EXTENDED, OP_RESTORE_EXTENDED, OP_UNDEFINED, OP_SAME_VALUE,
    OP_REGISTER, OP_REMEMBER_STATE, OP_RESTORE_STATE, OP_DEF_CFA, OP_DEF_CFA_REGISTER, OP_DEF_CFA_OFFSET, OP_DEF_CFA_EXPRESSION, OP_EXPRESSION,
    OP_OFFSET_EXTENDED_SF, OP_DEF_CFA_SF, OP_DEF_CFA_OFFSET_SF, OP_VAL_OFFSET, OP_VAL_OFFSET_SF, OP_VAL_EXPRESSION,
    OP_NEGATE_RA_STATE = 0x2d, OP_ARGS_SIZE,
    OP_ADVANCE = 0x40, OP_OFFSET = 0x80, OP_RESTORE = 0xc0, /* these three hold an operand in their low bits */
};

/* A machine runs a table's program up to one instruction. */
struct machine {
    const struct common *common;
    struct cursor code;
    struct rules *rules;
    struct cfi_states *states;
    uintptr_t index, location;
    size_t remembered;
};

static struct rule make_rule(struct machine *m, int how, uint64_t base, int64_t offset) {
    if (base >= REGISTERS || offset != (int32_t)offset) m->code.failed = true;
    return (struct rule){how, (uint8_t)base, (int32_t)offset};
}

static int64_t read_factored(struct machine *m, bool is_signed) {
    return (int64_t)((is_signed ? (uint64_t)read_sleb(&m->code) : read_uleb(&m->code)) * (uint64_t)m->common->data_factor);
}

static struct rule read_expression(struct machine *m, int how) {
    int64_t offset = (int64_t)(m->code.at - m->index);
    skip(&m->code, read_uleb(&m->code));
    return make_rule(m, how, 0, offset);
}

static struct rule read_rule(struct machine *m, uint8_t op, uint64_t target) {
    switch (op) {
    case OP_OFFSET: case OP_OFFSET_EXTENDED: case OP_OFFSET_EXTENDED_SF: return make_rule(m, AT_CFA_PLUS, 0, read_factored(m, op == OP_OFFSET_EXTENDED_SF));
    case OP_VAL_OFFSET: case OP_VAL_OFFSET_SF: return make_rule(m, CFA_PLUS, 0, read_factored(m, op == OP_VAL_OFFSET_SF));
    case OP_RESTORE: case OP_RESTORE_EXTENDED: return m->states->initial.registers[target < REGISTERS ? target : 0];
    case OP_UNDEFINED: return (struct rule){.how = UNDEFINED};
    case OP_SAME_VALUE: return (struct rule){.how = SAME};
    case OP_REGISTER: return make_rule(m, REGISTER_PLUS, read_uleb(&m->code), 0);
    case OP_EXPRESSION: return read_expression(m, AT_EXPRESSION);
    case OP_VAL_EXPRESSION: return read_expression(m, EXPRESSION);
    }
    m->code.failed = true;
    return (struct rule){0};
}

static void execute(struct machine *m, uint8_t byte) {
    enum { MAX_REMEMBERED = sizeof m->states->remembered / sizeof *m->states->remembered };
    struct cursor *c = &m->code;
    struct rule *cfa = &m->rules->cfa;
    uint8_t op = byte >= OP_ADVANCE ? byte & 0xc0 : byte;
    uint64_t operand = byte & 0x3f;
    switch (op) {
    case OP_NOP: case OP_NEGATE_RA_STATE: break;
    case OP_ARGS_SIZE: read_uleb(c); break;
    case OP_SET_LOC: m->location = read_pointer(c, m->common->encoding); break;
    case OP_ADVANCE: m->location += operand * m->common->code_factor; break;
    case OP_ADVANCE_1: case OP_ADVANCE_2: case OP_ADVANCE_4: m->location += read_unsigned(c, 1u << (op - OP_ADVANCE_1)) * m->common->code_factor; break;
    case OP_REMEMBER_STATE:
        if (!(c->failed = m->remembered == MAX_REMEMBERED)) m->states->remembered[m->remembered++] = *m->rules;
        break;
    case OP_RESTORE_STATE:
        if (!(c->failed = m->remembered == 0)) *m->rules = m->states->remembered[--m->remembered];
        break;
    case OP_DEF_CFA: case OP_DEF_CFA_SF:
        operand = read_uleb(c);
        *cfa = make_rule(m, REGISTER_PLUS, operand, op == OP_DEF_CFA ? (int64_t)read_uleb(c) : read_factored(m, true));
        break;
    case OP_DEF_CFA_REGISTER: *cfa = make_rule(m, REGISTER_PLUS, read_uleb(c), cfa->offset); break;
    case OP_DEF_CFA_OFFSET: *cfa = make_rule(m, REGISTER_PLUS, cfa->base, (int64_t)read_uleb(c)); break;
    case OP_DEF_CFA_OFFSET_SF: *cfa = make_rule(m, REGISTER_PLUS, cfa->base, read_factored(m, true)); break;
    case OP_DEF_CFA_EXPRESSION: *cfa = read_expression(m, EXPRESSION); break;
    default: {
        uint64_t target = op > OP_ADVANCE ? operand : read_uleb(c);
        struct rule rule = read_rule(m, op, target);
        if (target < REGISTERS) m->rules->registers[target] = rule; /* vector registers lead to no caller */
    }
    }
}

static bool run(struct machine *m, struct cursor code, uintptr_t pc) {
    for (m->code = code; !m->code.failed && m->code.at < m->code.end && m->location <= pc;) execute(m, read_unsigned(&m->code, 1));
    return !m->code.failed;
}

bool cfi_find(struct cfi_row *row, const struct module *module, uintptr_t pc, struct cfi_states *states) {
    uintptr_t entry = module->index ? search_index(&states->good, module->index, pc) : 0;
    if (!entry) return false;
    struct cursor c = open_entry(&states->good, entry);
    struct common common;
    uintptr_t here = c.at;
    if (!read_common(&common, &states->good, here - read_unsigned(&c, 4))) return false;
    uintptr_t function = read_pointer(&c, common.encoding), size = read_pointer(&c, common.encoding & FORMAT);
    if (common.augmented) skip(&c, read_uleb(&c));
    if (c.failed || pc - function >= size) return false;

    *row = (struct cfi_row){0};
    struct machine m = {.common = &common, .rules = &row->rules, .states = states, .index = module->index, .location = function};
    if (!run(&m, common.program, pc)) return false;
    states->initial = row->rules;
    if (!run(&m, c, pc)) return false;
    for (int i = 0; i < REGISTERS; i++) row->changed |= (uint32_t)(row->rules.registers[i].how != SAME) << i;
    row->changed |= 1u << STACK_POINTER | 1u << common.return_register;
    row->module = module;
    row->pc = pc;
    row->function = function;
    row->return_register = (uint8_t)common.return_register;
    row->is_signal_frame = common.is_signal_frame;
    return true;
}
