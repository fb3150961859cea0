/* The Measurement port, through which components measure themselves. Any tool
 * may stand behind it; TauMeasurement_CCA.h is stint's. */
#ifndef Measurement_CCA_H
#define Measurement_CCA_H

#include <string>

#include "cca.h"

namespace performance {

using std::string;

/* A timer is listed as "name type". It may be changed while it runs. */
class Timer {
public:
    virtual ~Timer() {}
    virtual void start() = 0;
    virtual void stop() = 0;
    virtual void setName(string name) = 0;
    virtual string getName() = 0;
    virtual void setType(string type) = 0;
    virtual string getType() = 0;
    virtual void setGroupName(string group) = 0;
    virtual string getGroupName() = 0;
    virtual void setGroupId(unsigned long group) = 0;
    virtual unsigned long getGroupId() = 0;
};

/* A query sees every timer of the process. Those that are running count up to now, and go on.
 * Each array that it returns, and each row of one, is the caller's to free(). The strings are not. */
class Query {
public:
    virtual ~Query() {}
    virtual void getTimerNames(const char **&timers, int &timerCount) = 0;
    virtual void getCounterNames(const char **&counters, int &counterCount) = 0;
    /* The values are indexed [timer][counter]. Times are in microseconds. */
    virtual void getTimerData(const char **&timers, int timerCount, double **&exclusive, double **&inclusive,
                              int *&calls, int *&childCalls, const char **&counters, int &counterCount) = 0;

    /* Writes dump.N.C.T. */
    virtual void dumpProfileData() = 0;
    virtual void dumpProfileDataPrefix(const char *prefix) = 0;
    /* Puts the time in the name, so that dumps form a series. */
    virtual void dumpProfileDataIncremental() = 0;
    /* Writes dump_functionnames_n,c,t.N.C.T. */
    virtual void dumpTimerNames() = 0;
    virtual void dumpTimerData(const char **&timers, int timerCount) = 0;
    virtual void dumpTimerDataIncremental(const char **&timers, int timerCount) = 0;
};

/* An event keeps the count, minimum, maximum, mean and sum of squares of its values. */
class Event {
public:
    virtual ~Event() {}
    virtual void trigger(double value) = 0;
    /* Not pure, as the classic form of the port lacks it. */
    virtual void setName(string) {}
};

/* Turns timers on and off by group. */
class Control {
public:
    virtual ~Control() {}
    virtual void enableGroupId(unsigned long id) = 0;
    virtual void disableGroupId(unsigned long id) = 0;
    virtual void enableGroupName(string group) = 0;
    virtual void disableGroupName(string group) = 0;
    virtual void enableAllGroups() = 0;
    virtual void disableAllGroups() = 0;
};

namespace ccaports {

/* Its type is "performance.ccaports.Measurement". The caller may delete what
 * it creates; what was measured stays. */
class Measurement : public virtual classic::gov::cca::Port {
public:
    virtual Timer *createTimer() = 0;
    virtual Timer *createTimer(string name) = 0;
    virtual Timer *createTimer(string name, string type) = 0;
    virtual Timer *createTimer(string name, string type, string group) = 0;
    virtual Query *createQuery() = 0;
    virtual Event *createEvent() = 0;
    virtual Event *createEvent(string name) = 0;
    virtual Control *createControl() = 0;
};

} // namespace ccaports
} // namespace performance

#endif
