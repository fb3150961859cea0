#include "scenario.h"

#include <unistd.h>

static void timers(void) {
    for (int i = 0; i < 3; i++) {
        STINT_SCOPE("solve");
        tick("dot");
        tick("dot");
    }
    stint_timer *step = start(NULL);
    stint_timer_set_name(step, "step");
    stint_timer_set_type(step, "void ()");
    stint_timer_set_group(step, "LOOP");
    stint_stop(step);
    assert(step == stint_timer_new_in("step", "void ()", "LOOP") && step != stint_timer_new("step"));
    assert(!strcmp(stint_timer_name(step), "step") && !strcmp(stint_timer_type(step), "void ()") && !strcmp(stint_timer_group(step), "LOOP"));
    stint_start(step);
    stint_stop(step);

    stint_start(stint_phase_new("setup"));
    stint_stop(stint_phase_new("setup"));
    tick("a => \"b\"\nc");

    stint_event *size = stint_event_new("");
    stint_trigger(size, 2);
    stint_event_set_name(size, "size");
    stint_trigger(stint_event_new("size"), -4);
    stint_set_metadata("mesh", "<64 & up>");
    stint_set_node(5);
}

static void write_and_format(void) {
    stint_timer *timer = stint_timer_new_in("write", NULL, "IO");
    stint_start(timer);
    tick("format");
    stint_stop(timer);
}

static void control(void) {
    stint_disable_group("IO");
    write_and_format();
    stint_timer *timer = stint_timer_new_in("write", NULL, "IO");
    stint_enable_group_id(stint_timer_group_id(timer));
    write_and_format();
    stint_timer_set_group_id(timer, 7);
    stint_disable_group_id(7);
    write_and_format();
    stint_disable_all();
    stint_enable_group("IO");
    write_and_format();
    stint_enable_all();
    stint_timer *running = start("running");
    stint_disable_all();
    stint_stop(running);
    stint_enable_all();
    tick("after");
}

static void query(void) {
    stint_timer_new("idle");
    STINT_SCOPE("main");
    for (int i = 0; i < 2; i++) {
        STINT_SCOPE("sleep");
        usleep(10000);
    }
    stint_profile *profile = stint_query();
    puts(profile->counter_names[0]);
    for (size_t i = 0; i < profile->timer_count; i++)
        printf("%s %d %d\n", profile->timers[i].name, (int)profile->timers[i].calls, (int)profile->timers[i].child_calls);
    double slept = stint_profile_find(profile, "sleep")->exclusive[0];
    assert(slept > 0.0198 && slept <= stint_profile_find(profile, "main")->inclusive[0] && !stint_profile_find(profile, "none"));
    stint_profile_free(profile);
}

static void dumps(void) {
    STINT_SCOPE("main");
    tick("step");
    assert(stint_dump(NULL) == 0);
    assert(stint_dump(&(stint_dump_options){.prefix = "early"}) == 0);
    assert(stint_dump(&(stint_dump_options){.timers = (const char *[]){"step"}, .timer_count = 1}) == 0);
    for (int i = 0; i < 2; i++) assert(stint_dump(&(stint_dump_options){.timestamp = 1}) == 0);
    assert(stint_dump_timer_names() == 0);
    tick("step");
}

int main(int argc, char **argv) {
    SCENARIO("timers", timers);
    SCENARIO("control", control);
    SCENARIO("query", query);
    SCENARIO("dumps", dumps);
    return 2;
}
