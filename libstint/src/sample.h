/* What the parts of the sampler know of each other. docs/sampling.md has the design.
 *
 * Nearly all of it runs in a signal handler that may have interrupted anything, so it
 * calls no other library, waits for no lock, and reads no address that it has not tested. */
#ifndef STINT_SAMPLE_H
#define STINT_SAMPLE_H

#include "runtime.h"

#include <signal.h>

/* Hardly any program uses this signal, debuggers pass it on, and one that goes astray is ignored. */
#define SAMPLE_SIGNAL SIGURG
/* Linux never sends this one. sample_mask.c has its use. */
#define PROXY_SIGNAL SIGSTKFLT
/* The value that marks a signal as ours. */
#define SAMPLE_COOKIE ((void *)&vacant)

/* A set of signals as the kernel has it, which is the start of a sigset_t. */
typedef uint64_t signal_bits __attribute__((may_alias));
#define SIGNAL_BIT(number) ((signal_bits)1 << ((number) - 1))
static inline signal_bits *bits_of(sigset_t *set) { return (signal_bits *)set; }

/* sample.c */

/* Starts sampling, once, if the environment asks for it. */
void sampling_begin(void);
/* The first is for a thread's creator, and the second for the thread. */
uint32_t sampling_number_thread(void);
void sampling_begin_thread(uint32_t thread, size_t stack_size);
extern bool sampling_on;
#define sampling_is_on() LOAD(sampling_on)
/* Reports whether a sampled process has ever started a thread. */
bool sampling_has_threads(void);
/* Ends the sampling of all threads, for good. */
void sampling_stop(void);
/* It is false after vfork, when the memory is still the parent's. */
bool sampling_owns_process(void);
void sampling_on_signal(int number, siginfo_t *info, void *context);
/* These concern the calling thread. */
void sampling_pause(void);
void sampling_resume(void);

/* sample_timer.c: a timer is for the thread that started it. */

/* The nanoseconds that a sample stands for: on a CPU, and with the wait for one. */
struct weight {
    uint64_t cpu, ready;
};

struct clocks {
    uint64_t cpu, wall, user_ticks, kernel_ticks; /* nanoseconds */
    uint64_t waits;
};

struct sample_timer {
    bool running;
    bool refused; /* an event, by the kernel */
    bool fresh;   /* the event is the first, and has not fired */
    int timer;
    void *event;          /* its mapping, or null */
    uint64_t period, due; /* of the event, in CPU time */
    uint32_t samples;
    uint32_t doubtful; /* samples that may have kept step with a periodic loop */
    struct clocks last, reviewed;
    struct weight user, kernel; /* what no sample has taken yet */
    uint64_t advance;           /* time in the kernel that was sampled before the event had missed it */
    uint32_t lost;              /* samples that fell due while the signal was blocked */
};

void timers_prepare(void);
bool timer_start(struct sample_timer *t);
void timer_stop(struct sample_timer *t);
/* Returns a weight of zero if this signal is no sample. */
struct weight timer_fired(struct sample_timer *t, bool by_event);

/* sample_signal.c */

bool signal_claim(void);
/* Reports whether the program has a handler for it. */
bool signal_is_handled(void);
/* Does with a signal that is not ours what the program has asked for. */
void signal_deliver(int number, siginfo_t *info, ucontext_t *context);
/* These leave the signal to the next program as this one takes it to be, and take it back if exec fails. */
void signal_before_exec(void);
void signal_after_exec(void);
/* From now on, no sample interrupts a handler that runs on a signal stack. */
void signal_spare_small_stacks(void);

/* sample_mask.c */

signal_bits mask_for_kernel(signal_bits mask);
signal_bits mask_for_program(signal_bits mask);
void signal_begin_thread(void);
void signal_reveal_mask(void);
/* Makes a signal pending again if the program has it blocked, and reports whether it did. */
bool signal_hold(const siginfo_t *info, ucontext_t *context);

/* sample_stack.c: all concern the calling thread. */

struct signal_stack {
    void *memory;
    size_t size;
};

size_t signal_stack_size_of_main(void);
/* The memory may be that of a thread which has ended. */
void signal_stack_begin(struct signal_stack *stack, size_t size);
/* It fails if the thread is ending in a handler, and so still needs the memory. */
bool signal_stack_end(void);
/* From now on, signal stacks are as large as their threads' own. */
void signal_stacks_deepen(void);
bool signal_stack_has_room(const ucontext_t *context);

/* modules.c */

/* A module is the code of an executable or library, where it lies now. */
struct module {
    uintptr_t start, end;
    uintptr_t bias;  /* what loading added to the file's addresses */
    uintptr_t index; /* the address of .eh_frame_hdr, or 0 */
    uint64_t inode;
    int64_t modified;
    uint32_t id; /* in the ledger */
    bool loaded, seen;
};

/* Forgets what was unloaded. It fails if the other modules cannot be trusted just now. */
bool modules_refresh(void);
const struct module *module_at(uintptr_t pc);
void modules_after_fork(void);
/* Asks the kernel, and so never faults. */
bool is_readable(uintptr_t address, size_t size);

/* cfi.c: DWARF's call frame information, as .eh_frame holds it. */

#if defined(__x86_64__)
enum { CAN_UNWIND = true, REGISTERS = 17, STACK_POINTER = 7 };
#elif defined(__aarch64__)
enum { CAN_UNWIND = true, REGISTERS = 32, STACK_POINTER = 31 };
#else
enum { CAN_UNWIND = false, REGISTERS = 1, STACK_POINTER = 0 };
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
struct recipe {
    const struct module *module;
    uintptr_t pc, function;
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

/* Scratch for cfi_find, kept off the stack. */
struct cfi_states {
    struct rules initial, remembered[8];
};

bool cfi_find(struct recipe *recipe, const struct module *module, uintptr_t pc, struct cfi_states *states);

/* unwind.c */

struct site {
    uint64_t address; /* in the module's file; in a caller, one that lies inside the call */
    uint32_t module;
    uint32_t into; /* how far into its function, or 0 if unknown */
};

enum { CACHED_RECIPES = 256 };

struct unwinder {
    uint32_t depth;
    bool whole;
    struct cfi_states states;
    struct recipe recipes[CACHED_RECIPES];
    struct site sites[MAX_DEPTH]; /* innermost first */
};

void unwind_prepare(void);
void unwind(struct unwinder *u, const ucontext_t *context);

/* sample_tree.c */

/* A tree is the stacks of one thread. Its owner alone writes to it. */
struct sample_tree {
    struct frame *root; /* null until its first stack */
    struct frame *spare;
    uint32_t spare_count, spare_number, size;
};

bool tree_open(struct sample_tree *tree, uint32_t thread);
/* The timer is the cell of a node or a root, or 0 if the thread has no lane. */
bool tree_add_sample(struct sample_tree *tree, uint32_t timer, const struct unwinder *stack, struct weight weight);
void tree_add_origin(struct sample_tree *tree, uint32_t timer, const struct unwinder *stack);
/* Zeroes the samples of a frame, its later siblings, and all below them. */
void tree_purge(struct frame *f);
void trees_after_fork(void);

#endif
