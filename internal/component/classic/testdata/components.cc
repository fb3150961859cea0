// One component with a GoPort for each thing that the tests try.
#include <Measurement_CCA.h>
#include <stdPorts.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <list>
#include <stdexcept>

using namespace classic::gov::cca;
using namespace std;

static int measure(performance::ccaports::Measurement *measurement) {
    performance::Timer *outer = measurement->createTimer(), *inner = measurement->createTimer("inner", "void ()", "Inner");
    outer->start();
    outer->setName("outer");
    outer->setType("int ()");
    outer->setGroupName("Outer");
    outer->setGroupId(7);
    cout << outer->getName() << '|' << outer->getType() << '|' << outer->getGroupName() << '|' << outer->getGroupId() << '\n';

    performance::Control *control = measurement->createControl();
    auto call = [&] { inner->start(), inner->stop(); };
    control->disableGroupName("Inner"), call(), control->enableGroupName("Inner"), call();
    control->disableGroupId(inner->getGroupId()), call(), control->enableGroupId(inner->getGroupId()), call();
    control->disableAllGroups(), call(), control->enableAllGroups(), call();
    performance::Event *event = measurement->createEvent();
    event->trigger(1024);
    event->setName("Memory");
    usleep(2000);

    performance::Query *query = measurement->createQuery();
    const char **timers, **counters;
    double **exclusive, **inclusive;
    int timerCount, counterCount, *calls, *childCalls;
    query->getCounterNames(counters, counterCount);
    cout << counterCount << ' ' << counters[0] << '\n';
    query->getTimerNames(timers, timerCount);
    query->getTimerData(timers, timerCount, exclusive, inclusive, calls, childCalls, counters, counterCount);
    for (int i = 0; i < timerCount; i++) cout << timers[i] << ' ' << calls[i] << ' ' << childCalls[i] << '\n';
    cout << "microseconds " << (exclusive[1][0] > 1500 && inclusive[1][0] >= exclusive[1][0]) << '\n';
    query->dumpProfileData();
    query->dumpProfileDataPrefix("mine");
    query->dumpProfileDataIncremental();
    query->dumpTimerNames();
    query->dumpTimerData(timers, 1);
    query->dumpTimerDataIncremental(timers, 1);
    outer->stop();
    return 0;
}

struct Entry : GoPort {
    explicit Entry(function<int()> body) : body(body) {}
    int go() override { return body(); }
    function<int()> body;
};

struct Tester : Component {
    void setServices(Services *services) override {
        if (!services) return void(cout << "shut down\n");
        services->registerUsesPort("MeasurementPort", "::performance::ccaports::Measurement");
        auto provide = [&](const char *name, function<int()> body) {
            entries.emplace_back(body);
            services->addProvidesPort(&entries.back(), services->createPortInfo(name, "gov.cca.GoPort", 0));
        };
        provide("Measure", [=] {
            auto *measurement = dynamic_cast<performance::ccaports::Measurement *>(services->getPort("MeasurementPort"));
            return measurement ? measure(measurement) : -1;
        });
        provide("Echo", [] { return cout << cin.rdbuf(), 0; });
        provide("Throw", []() -> int { throw runtime_error("no luck"); });
        provide("Die", [] { return raise(SIGTERM); });
        provide("Exit", []() -> int { exit(0); });
    }
    list<Entry> entries;
};

extern "C" Component *create_Tester() { return new Tester; }
