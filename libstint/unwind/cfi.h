/* DWARF's call frame information, as .eh_frame holds it. */
#ifndef STINT_UNWIND_CFI_H
#define STINT_UNWIND_CFI_H

#include "unwind/modules.h"

#if defined(__x86_64__)
enum { CAN_UNWIND = true, REGISTERS = 17, STACK_POINTER = 7, FRAME_POINTER = 6 };
#elif defined(__aarch64__)
enum { CAN_UNWIND = true, REGISTERS = 32, STACK_POINTER = 31, FRAME_POINTER = 29 };
#else
enum { CAN_UNWIND = false, REGISTERS = 1, STACK_POINTER = 0, FRAME_POINTER = 0 };
#endif

/* How to get a value of the caller's. The CFA is its stack pointer at the call. */
struct rule {
    enum __attribute__((packed)) { SAME, UNDEFINED, AT_CFA_PLUS, CFA_PLUS, REGISTER_PLUS, AT_EXPRESSION, EXPRESSION } how;
    uint8_t base;   /* the register of REGISTER_PLUS */
    int32_t offset; /* of an expression, from the module's index */
};

struct rules {
    struct rule cfa, registers[REGISTERS];
};

/* All that unwinding needs to know of one instruction. */
struct cfi_row {
    const struct module *module;
    uintptr_t pc, function;
    uintptr_t callee; /* of a call, once someone has asked for it */
    uint32_t changed; /* a bit for each register that the caller may see differently */
    uint8_t return_register;
    bool is_signal_frame;
    struct rules rules;
};

/* A cursor reads memory that is known to be readable. Past its end it fails, and gives zeros. */
struct cursor {
    uintptr_t at, end;
    bool failed;
};

uint64_t read_unsigned(struct cursor *c, size_t size);
int64_t read_signed(struct cursor *c, size_t size);
uint64_t read_uleb(struct cursor *c);
int64_t read_sleb(struct cursor *c);

enum { GOOD_PAGES = 32 };

/* The last addresses of some pages of tables or code that were found readable. Empty it before each walk. */
struct good_pages {
    uintptr_t ends[GOOD_PAGES];
};

/* The cursor has failed if the range cannot be read. */
struct cursor open_range(struct good_pages *good, uintptr_t at, size_t size);

/* Scratch for cfi_find, kept off the stack. */
struct cfi_states {
    struct good_pages good;
    struct rules initial, remembered[8];
};

bool cfi_find(struct cfi_row *row, const struct module *module, uintptr_t pc, struct cfi_states *states);

#endif
