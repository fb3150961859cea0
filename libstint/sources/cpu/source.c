/* The source cpu samples each thread's stack while it runs. libstint/README.md has the design.
 *
 * Nearly all of it runs in a signal handler that may have interrupted anything, so it
 * calls no other library, waits for no lock, and reads no address that it has not tested. */
#include <stdlib.h>
#include <string.h>

#include "core/descriptors.h"
#include "core/lock.h"
#include "core/process.h"
#include "core/source.h"
#include "core/thread.h"
#include "sources/cpu/action.h"
#include "sources/cpu/altstack.h"
#include "sources/cpu/external.h"
#include "sources/cpu/mask.h"
#include "sources/cpu/sampler.h"
#include "sources/cpu/sandbox.h"
#include "sources/cpu/timer.h"
#include "unwind/walk.h"

static void begin_thread(uint32_t thread, size_t stack_size) {
    struct signal_stack *stack = sampling_is_on() && !LOAD(is_sandboxed) ? sampler_attach(thread) : NULL;
    if (!stack) return;
    signal_stack_begin(stack, stack_size);
    signal_begin_thread();
    sampler_start();
}

static void end_thread(void) {
    struct sampler *s = sampler_detach();
    if (s && !LOAD(is_sandboxed) && signal_stack_end()) sampler_recycle(s);
}

static void after_fork(void) {
    if (!sampler_after_fork() || is_sandboxed) return;
    signal_begin_thread();
    sampler_start();
}

static bool can_sample(void) {
    const char *preloads = getenv("LD_PRELOAD");
    if (preloads && strstr(preloads, "/vgpreload_core")) return false; /* the time would be Valgrind's, and it takes unwinding for errors */
    return CAN_UNWIND && !process_is_go();
}

static void load(void) {
    const char *wanted = getenv("STINT_SAMPLE");
    if (!wanted || *wanted != '1') return;
    external_prepare();
    if (!can_sample() || !lock()) return;
    walk_prepare();
    timers_prepare();
    STORE(sampling_on, process_prepare_for_handler() && threads_follow() && signal_claim());
    unlock();
    begin_thread(0, signal_stack_size_of_main());
    if (sampling_is_on()) signal_announce_actions();
}

static const struct source cpu = {
    .name = "cpu",
    .observes = COMPUTING,
    .load = load,
    .thread_begin = begin_thread,
    .thread_end = end_thread,
    .new_path = sampler_record_origin,
    .purge = sampler_purge,
    .after_sleep = sampler_after_sleep,
    .before_sandbox = sandbox_enter,
    .after_fork = after_fork,
    .before_program = external_request,
    .before_exec = signal_before_exec,
    .after_exec = signal_after_exec,
};
REGISTER_SOURCE(cpu);
