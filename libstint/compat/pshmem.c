/* pshmem.h: a tag stands for a timer and a user event of one name. */
#include <stdarg.h>
#include <string.h>

#include "core/lock.h"
#include "core/memory.h"
#include "core/probe.h"
#include "core/process.h"
#include "pshmem.h"

struct tagged {
    stint_timer *timer;
    stint_event *event;
    char *format; /* null if there are no further arguments */
};

/* By tag, less 1. An old array is not freed, since another thread may be reading it. */
static struct tagged *tags;
static unsigned tag_count, tag_capacity;

static bool make_room(void) {
    if (tag_count < tag_capacity) return true;
    unsigned capacity = 2 * tag_capacity + 16;
    struct tagged *grown = capacity > tag_capacity ? memory_new(capacity * sizeof *grown) : NULL;
    if (!grown) return false;
    if (tags) memcpy(grown, tags, tag_count * sizeof *grown);
    PUBLISH(tags, grown);
    tag_capacity = capacity;
    return true;
}

unsigned int pshmem_create_event(const char *name, const char *desc) {
    if (!name || !*name) name = "USER_EVENT";
    struct tagged tagged = {stint_timer_new(name), stint_event_new(name), NULL};
    if (!lock()) return 0;
    unsigned tag = make_room() ? tag_count + 1 : 0;
    if (tag) {
        tagged.format = desc ? memory_string(desc) : NULL;
        tags[tag - 1] = tagged;
        PUBLISH(tag_count, tag);
    }
    unlock();
    return tag;
}

static void count_mistake(const char *name, unsigned tag) { stint_trigger(stint_event_new(name), tag); }

static const struct tagged *find(unsigned tag) {
    static bool warned;
    if (LIKELY(tag - 1 < OBSERVE(tag_count))) return &OBSERVE(tags)[tag - 1];
    stint_rt_warn(&warned, "the tag %u is not from pshmem_create_event; calls with such tags are ignored", tag);
    count_mistake("pshmem: unknown tags", tag);
    return NULL;
}

int pshmem_control(int on) {
    struct stint_lane *lane = &stint_rt_lane;
    bool was_on = !lane_is_paused(lane);
    if (on)
        lane_resume(lane);
    else if (lane->root || thread_attach(lane))
        lane_pause(lane);
    return was_on;
}

void pshmem_event_start(unsigned int evttag, ...) {
    const struct tagged *tagged = find(evttag);
    if (tagged) lane_start(&stint_rt_lane, tagged->timer);
}

void pshmem_event_end(unsigned int evttag, ...) {
    const struct tagged *tagged = find(evttag);
    if (!tagged) return;
    if (!lane_has_open(&stint_rt_lane, tagged->timer->id) && !LOAD(tagged->timer->allows_stray_stop)) count_mistake("pshmem: unmatched ends", evttag);
    lane_stop(&stint_rt_lane, tagged->timer);
}

/* Every integer of 64 bits is passed like a long long. */
static double integer_argument(const char *length, bool is_signed, va_list *args) {
    if (strchr("ljztqL", *length)) return is_signed ? (double)va_arg(*args, long long) : (double)va_arg(*args, unsigned long long);
    return is_signed ? (double)va_arg(*args, int) : (double)va_arg(*args, unsigned);
}

/* Walks the format as printf would, but only takes the arguments, so %n writes nothing. */
static double first_number(const char *format, va_list *args) {
    while (format && (format = strchr(format, '%'))) {
        for (format++; *format && strchr("-+ #'0123456789.*", *format); format++)
            if (*format == '*') (void)va_arg(*args, int);
        const char *length = format;
        format += strspn(format, "hljztqL");
        char conversion = *format++;
        if (!conversion) break;
        if (strchr("diouxX", conversion)) return integer_argument(length, strchr("di", conversion), args);
        if (strchr("aAeEfFgG", conversion)) return *length == 'L' ? (double)va_arg(*args, long double) : va_arg(*args, double);
        if (conversion == 'c')
            (void)va_arg(*args, int);
        else if (strchr("spn", conversion))
            (void)va_arg(*args, void *);
        else if (conversion != '%')
            break; /* its argument's type is unknown, and so is the place of the next */
    }
    return 1;
}

void pshmem_event_atomic(unsigned int evttag, ...) {
    const struct tagged *tagged = find(evttag);
    if (!tagged) return;
    va_list args;
    va_start(args, evttag);
    lane_trigger(&stint_rt_lane, tagged->event, first_number(tagged->format, &args));
    va_end(args);
}
