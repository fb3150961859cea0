/* Each call from C into Python leaves a mark on the C stack, inside the native frame that runs the Python frames.
 * So the two stacks are merged by address. A signal may find a frame half linked, so every pointer is tested. */
#include "sources/python/frames.h"

#include "core/bytes.h"
#include "core/sys.h"
#include "sources/python/codes.h"

enum { FRAME_BYTES = 104, CODE_BYTES = 144, RECORD_BYTES = 24, STATE_BYTES = 80, RECENT = 1024, TAG_BITS = 7 };

/* An unwinder's memory, for which a signal stack has no room. */
struct script {
    struct pages pages;
    struct recent {
        uint64_t instruction;
        struct site site;
    } recent[RECENT];

    enum { WHOLE, TOO_DEEP, UNSOUND } end;
    uint32_t depth;
    struct {
        struct site site;
        uintptr_t mark; /* 0 if the walk ended first */
    } frames[MAX_DEPTH];
    struct site merged[2 * MAX_DEPTH];
};

static uintptr_t code_of(uintptr_t frame) { return FIELD(uintptr_t, frame, python.layout.code) & ~(uintptr_t)TAG_BITS; }

static bool is_only_a_mark(uintptr_t frame) { return python.layout.minor >= 12 && FIELD(uint8_t, frame, python.layout.entry) >= FIRST_OWNER_IN_C; }

static intptr_t offset_of(uintptr_t frame, uintptr_t code) {
    const struct python_layout *at = &python.layout;
    return at->bytecode ? (intptr_t)(FIELD(uintptr_t, frame, at->instruction) - code - at->bytecode) / 2 : FIELD(int32_t, frame, at->instruction);
}

/* Another code object may come to have the same address, and so may each of its parts. So the name counts by its hash, if Python has
 * worked that out, and by its first bytes. A forked child has ids of its own. */
static uint64_t hash_instruction(uintptr_t frame, uintptr_t code) {
    const struct python_layout *at = &python.layout;
    uintptr_t name = FIELD(uintptr_t, code, at->name);
    uint64_t parts = 3 * name + 5 * FIELD(uintptr_t, code, at->file) + 7 * FIELD(uintptr_t, code, at->lines);
    parts = mix(parts + FIELD(uint64_t, name, STRING_HASH), FIELD(uint64_t, name, at->ascii));
    return mix(mix(mix(code, parts), (uint64_t)python.forks << 32 | FIELD(uint32_t, code, at->first_line)), (uint64_t)offset_of(frame, code));
}

static bool add_frame(struct script *s, uintptr_t frame) {
    uintptr_t code = code_of(frame);
    if (!pages_have_object(&s->pages, code, CODE_BYTES) || FIELD(uintptr_t, code, OBJECT_TYPE) != python.code_type) return false;
    if (FIELD(uintptr_t, code, python.layout.name) == FIELD(uintptr_t, code, python.layout.file)) return true; /* the shim above __init__, from 3.13 */
    if (!pages_have_object(&s->pages, FIELD(uintptr_t, code, python.layout.name), python.layout.ascii + sizeof(uint64_t))) return false;
    uint64_t instruction = hash_instruction(frame, code);
    struct recent *r = &s->recent[(instruction >> 32) % RECENT];
    if (r->instruction != instruction || !r->site.module) *r = (struct recent){instruction, code_site(&s->pages, code, offset_of(frame, code))};
    if (!r->site.module) return false;
    s->frames[s->depth].site = r->site;
    s->frames[s->depth++].mark = 0;
    return true;
}

static int walk(struct script *s, uintptr_t thread) {
    const struct python_layout *at = &python.layout;
    if (!pages_have_object(&s->pages, thread, STATE_BYTES)) return UNSOUND;
    uintptr_t record = at->record ? FIELD(uintptr_t, thread, at->record) : 0;
    if (at->record && !pages_have_object(&s->pages, record, RECORD_BYTES)) return UNSOUND;
    uintptr_t frame = at->top ? FIELD(uintptr_t, thread, at->top) : FIELD(uintptr_t, record, at->records_top);
    for (uint32_t steps = 0, marked = 0; frame; frame = FIELD(uintptr_t, frame, at->caller)) {
        if (steps++ == MAX_DEPTH) return TOO_DEEP;
        if (!pages_have_object(&s->pages, frame, at->entry ? at->entry + 1u : FRAME_BYTES)) return UNSOUND;
        uintptr_t mark = is_only_a_mark(frame) ? frame : 0;
        if (!mark && !add_frame(s, frame)) return UNSOUND;
        if (at->minor == 10 || (at->minor == 11 && FIELD(uint8_t, frame, at->entry))) {
            if (pages_have_object(&s->pages, record, RECORD_BYTES)) mark = record, record = FIELD(uintptr_t, record, at->outer_record);
        }
        while (mark && marked < s->depth) s->frames[marked++].mark = mark;
    }
    return WHOLE;
}

static bool is_interpreters_frame(const struct unwinder *u, uint32_t i) { return u->spots[i].pc - python.start < python.size; }

/* Without a mark, the next of the interpreter's frames is the best guess. */
static bool runs_in(const struct unwinder *u, uint32_t i, uintptr_t mark) { return mark ? mark < u->spots[i].top : is_interpreters_frame(u, i); }

/* Returns how many sites it has merged. */
static uint32_t merge(const struct unwinder *u, struct script *s) {
    uint32_t count = 0, next = 0;
    bool needs_stand_in = s->depth == 0;
    for (uint32_t i = 0; i < u->depth; i++) {
        uint32_t first = next;
        while (next < s->depth && runs_in(u, i, s->frames[next].mark)) s->merged[count++] = s->frames[next++].site;
        if (next > first && next == s->depth && s->end != WHOLE) break;
        if (next > first) continue;
        if (python.has_other_code || !is_interpreters_frame(u, i)) {
            s->merged[count++] = u->sites[i];
        } else if (needs_stand_in && (s->merged[count] = code_site_named("(Python interpreter)")).module) {
            count++, needs_stand_in = false;
        }
    }
    /* Python's frames go on where the native ones could not be followed, as from generated code. */
    while (next < s->depth) s->merged[count++] = s->frames[next++].site;
    return count;
}

bool frames_interleave(struct unwinder *u) {
    if (!u->script && !(u->script = sys_map_zeros(sizeof *u->script))) return false;
    struct script *s = u->script;
    /* Python makes no call while it links a frame. So a call's walk may trust the pages that were tested since the last signal. */
    for (size_t i = 0; u->is_interrupted && i < sizeof s->pages.known / sizeof *s->pages.known; i++) STORE(s->pages.known[i], 0); /* a plain store would become memset */
    s->depth = 0;
    uintptr_t thread = python.is_initialized() ? python.thread_state() : 0;
    s->end = thread ? walk(s, thread) : WHOLE;
    uint32_t count = merge(u, s);
    if (s->depth > 0) u->whole = s->end == WHOLE && count <= MAX_DEPTH;
    u->depth = count < MAX_DEPTH ? count : MAX_DEPTH;
    bytes_copy((char *)u->sites, (const char *)s->merged, u->depth * sizeof *u->sites);
    return s->depth > 0 && s->end != UNSOUND;
}

/* At its end, Python frees the state of its daemon threads, which may still run. So what was read from that counts only if the end has not begun. */
static uintptr_t innermost_frame(void) {
    const struct python_layout *at = &python.layout;
    uintptr_t thread = python.is_initialized() ? python.thread_state() : 0;
    uintptr_t top = thread ? OBSERVE(FIELD(uintptr_t, thread, at->top ? at->top : at->record)) : 0;
    if (!top || !python.is_initialized()) return 0;
    return at->top ? top : FIELD(uintptr_t, top, at->records_top);
}

uint64_t frames_fingerprint(void) {
    const struct python_layout *at = &python.layout;
    uint64_t hash = 0;
    uintptr_t frame = innermost_frame();
    for (uint32_t steps = 0; frame && steps < MAX_DEPTH; frame = FIELD(uintptr_t, frame, at->caller), steps++) {
        uintptr_t code = code_of(frame);
        if (code && !is_only_a_mark(frame)) hash = mix(hash, hash_instruction(frame, code));
    }
    return hash;
}
