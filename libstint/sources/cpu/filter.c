/* A filter is a classic BPF program, whose jumps only go forward. This follows it for each call's number,
 * and takes both ways wherever it tests anything else, such as an argument. */
#include "sources/cpu/filter.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "core/sys.h"
#include "unwind/modules.h"

#if defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH AUDIT_ARCH_X86_64
#endif

/* All that the runtime makes, but for those that filter_may_kill guards. A test compares the list with the code. */
static const uint32_t calls[] = {
    SYS_clock_getres, SYS_clock_gettime, SYS_close, SYS_dup3, SYS_fallocate, SYS_fcntl, SYS_flock, SYS_futex, SYS_geteuid, SYS_getpid,
    SYS_getrusage, SYS_gettid, SYS_kill, SYS_madvise, SYS_mkdirat, SYS_mmap, SYS_msync, SYS_munmap, SYS_nanosleep, SYS_newfstatat, SYS_openat, SYS_prctl,
    SYS_prlimit64, SYS_pwrite64, SYS_read, SYS_readlinkat, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigqueueinfo, SYS_rt_sigreturn,
    SYS_rt_tgsigqueueinfo, SYS_sched_getscheduler, SYS_sigaltstack, SYS_timer_create, SYS_timer_delete, SYS_timer_settime, SYS_uname,
    SYS_unlinkat, SYS_write,
};

/* What the accumulator holds as an instruction is reached. */
enum held { UNREACHED, NUMBER, ARCH, UNKNOWN };

static void reach(uint8_t *held, size_t length, size_t at, enum held value) {
    if (at < length) held[at] = held[at] == UNREACHED || held[at] == value ? value : UNKNOWN;
}

static bool holds(const struct sock_filter *test, uint32_t value) {
    int op = BPF_OP(test->code);
    return op == BPF_JEQ ? value == test->k : op == BPF_JGT ? value > test->k : op == BPF_JGE ? value >= test->k : (value & test->k) != 0;
}

static enum verdict of_return(const struct sock_filter *op) {
    enum { LOG = 0x7ffc }; /* older headers lack it */
    uint32_t action = BPF_RVAL(op->code) == BPF_K ? op->k >> 16 : 0;
    return action == SECCOMP_RET_ALLOW >> 16 || action == LOG ? ALLOWS : action == SECCOMP_RET_ERRNO >> 16 ? REFUSES : KILLS;
}

static enum verdict follow(const struct sock_filter *code, size_t length, uint32_t number) {
    uint8_t held[BPF_MAXINSNS] = {UNKNOWN};
    enum verdict worst = ALLOWS;
    for (size_t at = 0; at < length; at++) {
        const struct sock_filter *op = &code[at];
        enum held value = held[at];
        if (value == UNREACHED) continue;
        if (BPF_CLASS(op->code) == BPF_RET) {
            if (of_return(op) > worst) worst = of_return(op);
        } else if (op->code == (BPF_JMP | BPF_JA)) {
            reach(held, length, at + 1 + op->k, value);
        } else if (BPF_CLASS(op->code) == BPF_JMP) {
            bool is_known = value != UNKNOWN && BPF_SRC(op->code) == BPF_K, taken = holds(op, value == NUMBER ? number : OWN_ARCH);
            if (!is_known || taken) reach(held, length, at + 1 + op->jt, value);
            if (!is_known || !taken) reach(held, length, at + 1 + op->jf, value);
        } else {
            bool loads = op->code == (BPF_LD | BPF_W | BPF_ABS);
            reach(held, length, at + 1, loads && op->k == offsetof(struct seccomp_data, nr) ? NUMBER : loads && op->k == offsetof(struct seccomp_data, arch) ? ARCH : UNKNOWN);
        }
    }
    return worst == REFUSES && number == SYS_rt_sigreturn ? KILLS : worst;
}

enum verdict filter_verdict(const void *filter) {
    const struct sock_fprog *program = filter;
    bool is_valid = is_readable((uintptr_t)program, sizeof *program) && program->len <= BPF_MAXINSNS &&
                    is_readable((uintptr_t)program->filter, program->len * sizeof *program->filter);
    enum verdict worst = ALLOWS; /* the kernel installs no other */
    for (size_t i = 0; is_valid && i < sizeof calls / sizeof *calls && worst != KILLS; i++) {
        enum verdict verdict = follow(program->filter, program->len, calls[i]);
        if (verdict > worst) worst = verdict;
    }
    return worst;
}
