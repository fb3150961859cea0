#include "unwind/calls.h"

#if defined(__x86_64__)

/* Intel's manual, volume 2: a call by pointer is 0xff, and then a ModRM byte with 2 in its middle bits. */
enum { CALL_DIRECT = 0xe8, BY_POINTER = 0xff, CALL_BY_GOT = 0x15ff, JUMP_BY_GOT = 0x25ff, BND = 0xf2, LONGEST_CALL = 7 };
#define ENDBR64 0xfa1e0ff3

static uint64_t peek(struct good_pages *good, uintptr_t at, size_t size) {
    struct cursor c = open_range(good, at, size);
    return read_unsigned(&c, size);
}

/* Takes the end of an instruction whose last four bytes count from there. */
static uintptr_t operand_before(struct good_pages *good, uintptr_t end) { return end + (uintptr_t)(int32_t)peek(good, end - 4, 4); }

static uintptr_t past_plt(struct good_pages *good, uintptr_t function) {
    uintptr_t at = function + (peek(good, function, 4) == ENDBR64 ? 4 : 0);
    at += peek(good, at, 1) == BND;
    return peek(good, at, 2) == JUMP_BY_GOT ? peek(good, operand_before(good, at + 6), 8) : function;
}

/* Returns 0 if the bytes are no such call. */
static unsigned length_of_call_by_pointer(uint64_t bytes) {
    unsigned mode = bytes >> 14 & 3, base = bytes >> 8 & 7, has_index = mode != 3 && base == 4;
    if ((bytes & 0xff) != BY_POINTER || (bytes >> 11 & 7) != 2) return 0;
    bool is_absolute = mode == 0 && (has_index ? bytes >> 16 & 7 : base) == 5;
    return 2 + has_index + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

uintptr_t callee_before(struct good_pages *good, uintptr_t return_address) {
    uint64_t bytes = peek(good, return_address - 8, 8);
    if ((bytes >> 24 & 0xff) == CALL_DIRECT && peek(good, operand_before(good, return_address), 1)) return past_plt(good, operand_before(good, return_address));
    if ((bytes >> 16 & 0xffff) == CALL_BY_GOT) return peek(good, operand_before(good, return_address), 8);
    for (unsigned length = 2; length <= LONGEST_CALL; length++)
        if (length_of_call_by_pointer(bytes >> 8 * (8 - length)) == length) return CALL_BY_POINTER;
    return NO_CALL;
}

#else

uintptr_t callee_before(struct good_pages *good, uintptr_t return_address) { return (void)good, (void)return_address, NO_CALL; }

#endif
