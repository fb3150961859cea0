#include "scenario.h"

#include <pthread.h>

static void in_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, function, argument) == 0);
    pthread_join(thread, NULL);
}

static void *work(void *unused) {
    for (int i = 0; i < 2000; i++) {
        STINT_SCOPE("work");
        stint_timer *maybe = stint_timer_new_in("maybe", NULL, "FLICKER");
        stint_start(maybe);
        stint_trigger(stint_event_new("size"), i);
        stint_stop(maybe);
    }
    return unused;
}

static void together(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) assert(pthread_create(&threads[i], NULL, work, NULL) == 0);
    for (int i = 0; i < 50; i++) {
        stint_disable_group("FLICKER");
        stint_profile_free(stint_query());
        stint_enable_group("FLICKER");
    }
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static void *stage(void *lane) {
    stint_lane_start(lane, stint_timer_new("stage"));
    stint_lane_stop(lane, stint_timer_new("stage"));
    return NULL;
}

static void passed_lane(void) {
    for (int i = 0; i < 3; i++) {
        stint_lane *lane = stint_lane_new();
        stint_lane_start(lane, stint_timer_new("task"));
        in_thread(stage, lane);
        stint_lane_stop(lane, stint_timer_new("task"));
        stint_lane_close(lane);
    }
}

static void *request(void *unused) {
    tick("request");
    return unused;
}

static void short_lived(void) {
    for (int i = 0; i < 1500; i++) in_thread(request, NULL);
}

int main(int argc, char **argv) {
    SCENARIO("together", together);
    SCENARIO("lane", passed_lane);
    SCENARIO("short-lived", short_lived);
    return 2;
}
