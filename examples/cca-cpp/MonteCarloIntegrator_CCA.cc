#include <Measurement_CCA.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "UsedPort.h"
#include "ports/Function_CCA.h"
#include "ports/Integrator_CCA.h"
#include "ports/RandomGenerator_CCA.h"

using namespace classic::gov::cca;
using std::unique_ptr;

static void showProgress(performance::Query &query) {
    const char **timers, **counters;
    double **exclusive, **inclusive;
    int timerCount, counterCount, *calls, *childCalls;
    query.getTimerNames(timers, timerCount);
    query.getTimerData(timers, timerCount, exclusive, inclusive, calls, childCalls, counters, counterCount);
    for (int i = 0; i < timerCount; i++) {
        std::printf("  %s: calls %d, child calls %d\n", timers[i], calls[i], childCalls[i]);
        std::free(exclusive[i]);
        std::free(inclusive[i]);
    }
    void *arrays[] = {timers, counters, exclusive, inclusive, calls, childCalls};
    for (void *array : arrays) std::free(array);

    query.dumpProfileData();
    query.dumpTimerNames();
}

// Takes the function's value at random points, and measures itself.
class MonteCarloIntegrator : public virtual Component, public virtual integrators::ccaports::Integrator {
public:
    void setServices(Services *services) override {
        services_ = services;
        if (!services) return;
        services->addProvidesPort(this, services->createPortInfo("IntegratorPort", "integrators.ccaports.Integrator", nullptr));
        services->registerUsesPort("FunctionPort", "functions.ccaports.Function");
        services->registerUsesPort("RandomGeneratorPort", "randomgen.ccaports.RandomGenerator");
        services->registerUsesPort("MeasurementPort", "performance.ccaports.Measurement");
    }

    double integrate(double lowBound, double upBound, int count) override {
        const UsedPort<functions::ccaports::Function> function(services_, "FunctionPort");
        const UsedPort<randomgen::ccaports::RandomGenerator> random(services_, "RandomGeneratorPort");
        const UsedPort<performance::ccaports::Measurement> measurement(services_, "MeasurementPort");

        const unique_ptr<performance::Timer> whole(measurement->createTimer("IntegrateTimer"));
        whole->start();
        const unique_ptr<performance::Event> samples(measurement->createEvent("Samples"));
        samples->trigger(count);

        // A timer costs more than one sample, so it is on for the first hundred only.
        const unique_ptr<performance::Timer> sample(measurement->createTimer("sample", "", "Monte"));
        const unique_ptr<performance::Control> control(measurement->createControl());
        control->enableGroupName("Monte");
        double sum = 0;
        for (int i = 0; i < count; i++) {
            if (i == 100) control->disableGroupName("Monte");
            sample->start();
            sum += function->evaluate(lowBound + (upBound - lowBound) * random->getRandomNumber());
            sample->stop();
        }

        const unique_ptr<performance::Query> query(measurement->createQuery());
        showProgress(*query);
        whole->stop();
        return (upBound - lowBound) * sum / count;
    }

private:
    Services *services_ = nullptr;
};

extern "C" Component *create_MonteCarloIntegrator() { return new MonteCarloIntegrator; }
