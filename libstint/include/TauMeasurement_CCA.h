/* The Measurement port with libstint behind it. It is all in this header, so
 * that libstint stays C; link with `stint config --libs`. */
#ifndef TauMeasurement_CCA_H
#define TauMeasurement_CCA_H

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

#include "Measurement_CCA.h"
#include "stint.h"

namespace performance {

class TauTimer : public Timer {
public:
    TauTimer(const string &name = "", const string &type = "", const string &group = "")
        : timer_(stint_timer_new_in(name.c_str(), type.c_str(), group.c_str())) {}

    void start() override { stint_start(timer_); }
    void stop() override { stint_stop(timer_); }
    void setName(string name) override { stint_timer_set_name(timer_, name.c_str()); }
    string getName() override { return stint_timer_name(timer_); }
    void setType(string type) override { stint_timer_set_type(timer_, type.c_str()); }
    string getType() override { return stint_timer_type(timer_); }
    void setGroupName(string group) override { stint_timer_set_group(timer_, group.c_str()); }
    string getGroupName() override { return stint_timer_group(timer_); }
    void setGroupId(unsigned long group) override { stint_timer_set_group_id(timer_, group); }
    unsigned long getGroupId() override { return stint_timer_group_id(timer_); }

private:
    stint_timer *timer_;
};

class TauQuery : public Query {
public:
    void getTimerNames(const char **&timers, int &timerCount) override {
        const Profile profile = query();
        timerCount = static_cast<int>(profile->timer_count);
        timers = allocate<const char *>(timerCount);
        for (int i = 0; i < timerCount; i++) timers[i] = profile->timers[i].name;
    }

    void getCounterNames(const char **&counters, int &counterCount) override { listCounters(*query(), counters, counterCount); }

    /* A name that no timer has gets zeros. */
    void getTimerData(const char **&timers, int timerCount, double **&exclusive, double **&inclusive, int *&calls,
                      int *&childCalls, const char **&counters, int &counterCount) override {
        const Profile profile = query();
        listCounters(*profile, counters, counterCount);
        exclusive = allocate<double *>(timerCount);
        inclusive = allocate<double *>(timerCount);
        calls = allocate<int>(timerCount);
        childCalls = allocate<int>(timerCount);
        for (int i = 0; i < timerCount; i++) {
            const stint_timer_data *data = stint_profile_find(profile.get(), timers[i]);
            exclusive[i] = row(data ? data->exclusive : nullptr, counterCount);
            inclusive[i] = row(data ? data->inclusive : nullptr, counterCount);
            calls[i] = data ? saturated(data->calls) : 0;
            childCalls[i] = data ? saturated(data->child_calls) : 0;
        }
    }

    void dumpProfileData() override { dump({nullptr, false, nullptr, 0}); }
    void dumpProfileDataPrefix(const char *prefix) override { dump({prefix, false, nullptr, 0}); }
    void dumpProfileDataIncremental() override { dump({nullptr, true, nullptr, 0}); }
    void dumpTimerNames() override { report(stint_dump_timer_names()); }
    void dumpTimerData(const char **&timers, int timerCount) override { dumpTimers(timers, timerCount, false); }
    void dumpTimerDataIncremental(const char **&timers, int timerCount) override { dumpTimers(timers, timerCount, true); }

private:
    using Profile = std::unique_ptr<stint_profile, void (*)(stint_profile *)>;

    static Profile query() {
        Profile profile(stint_query(), stint_profile_free);
        if (!profile) throw std::bad_alloc();
        return profile;
    }

    template <class T> static T *allocate(int count) {
        void *zeros = std::calloc(static_cast<size_t>(std::max(count, 1)), sizeof(T));
        if (!zeros) throw std::bad_alloc();
        return static_cast<T *>(zeros);
    }

    static void listCounters(const stint_profile &profile, const char **&counters, int &counterCount) {
        counterCount = static_cast<int>(profile.counter_count);
        counters = allocate<const char *>(counterCount);
        std::copy_n(profile.counter_names, counterCount, counters);
    }

    static double *row(const double *values, int counterCount) {
        double *copy = allocate<double>(counterCount);
        if (values) std::copy_n(values, counterCount, copy);
        copy[0] *= 1e6; /* the first counter is the time */
        return copy;
    }

    static int saturated(uint64_t count) { return static_cast<int>(std::min<uint64_t>(count, INT_MAX)); }

    static void dumpTimers(const char *const *timers, int timerCount, bool timestamp) {
        const char *none = nullptr; /* a null list would mean all timers */
        dump({nullptr, timestamp, timerCount > 0 ? timers : &none, static_cast<size_t>(std::max(timerCount, 0))});
    }

    static void dump(const stint_dump_options &options) { report(stint_dump(&options)); }

    /* The port has no way to return a failure. */
    static void report(int error) {
        if (error) std::fprintf(stderr, "stint: cannot write a dump: %s; set PROFILEDIR to a folder that you can write to\n", std::strerror(error));
    }
};

class TauEvent : public Event {
public:
    TauEvent(const string &name = "") : event_(stint_event_new(name.c_str())) {}

    void trigger(double value) override { stint_trigger(event_, value); }
    void setName(string name) override { stint_event_set_name(event_, name.c_str()); }

private:
    stint_event *event_;
};

class TauControl : public Control {
public:
    void enableGroupId(unsigned long id) override { stint_enable_group_id(id); }
    void disableGroupId(unsigned long id) override { stint_disable_group_id(id); }
    void enableGroupName(string group) override { stint_enable_group(group.c_str()); }
    void disableGroupName(string group) override { stint_disable_group(group.c_str()); }
    void enableAllGroups() override { stint_enable_all(); }
    void disableAllGroups() override { stint_disable_all(); }
};

namespace ccaimpl {

/* The component that provides MeasurementPort. It also serves without a framework. */
class TauMeasurement : public virtual ccaports::Measurement, public virtual classic::gov::cca::Component {
public:
    Timer *createTimer() override { return new TauTimer; }
    Timer *createTimer(string name) override { return new TauTimer(name); }
    Timer *createTimer(string name, string type) override { return new TauTimer(name, type); }
    Timer *createTimer(string name, string type, string group) override { return new TauTimer(name, type, group); }
    Query *createQuery() override { return new TauQuery; }
    Event *createEvent() override { return new TauEvent; }
    Event *createEvent(string name) override { return new TauEvent(name); }
    Control *createControl() override { return new TauControl; }

    void setServices(classic::gov::cca::Services *services) override {
        if (services) services->addProvidesPort(this, services->createPortInfo("MeasurementPort", "performance.ccaports.Measurement", nullptr));
    }
};

} // namespace ccaimpl
} // namespace performance

extern "C" inline classic::gov::cca::Component *create_TauMeasurement() { return new performance::ccaimpl::TauMeasurement; }

#define TAUMEASUREMENT_ALIAS "TauMeasurement"

#endif
