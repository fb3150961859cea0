#include "sources/opencl/commands.h"

#include <string.h>
#include <time.h>

#include "core/memory.h"
#include "core/sys.h"
#include "sources/opencl/queues.h"

/* What a callback needs to know. */
struct pending {
    struct device_work work;
    uint64_t began, returned; /* the call that enqueued it */
    char name[];
};

static uint64_t last_id, owed;

void command_begin(struct command *c, handle queue, handle *event) {
    *c = (struct command){.queue = queue, .event = event ? event : &c->own, .id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED)};
    c->began = stint_rt_device_launch(c->id);
}

void command_failed(const struct command *c) { stint_rt_device_cancel(c->id); }

static uint64_t time_of(handle event, uint32_t what) {
    uint64_t time;
    return driver.clGetEventProfilingInfo(event, what, sizeof time, &time, NULL) == SUCCESS ? time : 0;
}

/* A device has a clock of its own, by which a command was queued at some moment of the call. The offset between the clocks
 * moves only as far as that demands. Were each command placed by itself, the jitter would make those of one queue overlap. */
static uint64_t when_queued(const struct pending *p, uint64_t queued) {
    enum { DEVICES = 64 };
    static uint64_t offsets[DEVICES];
    uint64_t *offset = &offsets[p->work.device % DEVICES], known = LOAD(*offset), time = known ? queued + known : p->began;
    time = (int64_t)(time - p->began) < 0 ? p->began : time > p->returned ? p->returned : time;
    STORE(*offset, time - queued);
    return time;
}

static void on_end(handle event, int32_t status, void *data) {
    struct pending *p = data;
    uint32_t outer = hide(DEVICE_HIDES);
    if (status == COMPLETE) {
        uint64_t queued = time_of(event, PROFILING_COMMAND_QUEUED), start = time_of(event, PROFILING_COMMAND_START), end = time_of(event, PROFILING_COMMAND_END);
        if (start && end >= start) {
            p->work.start = queued && queued <= start ? when_queued(p, queued) + (start - queued) : p->began;
            p->work.end = p->work.start + (end - start);
        }
        stint_rt_device_complete(&p->work);
    } else {
        stint_rt_device_cancel(p->work.id);
    }
    memory_free(p);
    __atomic_sub_fetch(&owed, 1, __ATOMIC_RELEASE);
    unhide(outer);
}

/* The driver keeps an event until its callbacks have run, so this holds no reference that the program could count. */
static void follow(const struct command *c, struct pending *p, bool is_copy, uint64_t bytes) {
    struct stream stream = stream_of_queue(c->queue);
    if (p) {
        p->work = (struct device_work){.id = c->id, .name = p->name, .is_copy = is_copy, .device = stream.device, .stream = stream.number, .bytes = bytes};
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        p->began = c->began, p->returned = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    }
    __atomic_add_fetch(&owed, 1, __ATOMIC_RELAXED);
    if (!p || driver.clSetEventCallback(*c->event, COMPLETE, on_end, p) != SUCCESS) {
        __atomic_sub_fetch(&owed, 1, __ATOMIC_RELAXED);
        stint_rt_device_cancel(c->id);
        stint_rt_device_drop(1);
        memory_free(p);
    }
    if (c->own) driver.clReleaseEvent(c->own);
}

void command_copies(const struct command *c, const char *name, uint64_t bytes) {
    struct pending *p = memory_new(sizeof *p + strlen(name) + 1);
    if (p) strcpy(p->name, name);
    follow(c, p, true, bytes);
}

void command_runs(const struct command *c, handle kernel) {
    size_t size = 0;
    driver.clGetKernelInfo(kernel, KERNEL_FUNCTION_NAME, 0, NULL, &size);
    struct pending *p = memory_new(sizeof *p + size + 1);
    if (p) driver.clGetKernelInfo(kernel, KERNEL_FUNCTION_NAME, size, p->name, NULL);
    follow(c, p, false, 0);
}

/* clFinish may return before the callbacks have run. Work that the program has abandoned must not hold up its exit. */
void commands_await(void) {
    enum { PAUSE = 1000 * 1000, MAX_PAUSES = 100 };
    for (int i = 0; i < MAX_PAUSES && OBSERVE(owed) > 0; i++) sys(nanosleep, &(struct timespec){.tv_nsec = PAUSE}, NULL);
}

void commands_forget(void) { owed = 0; }
