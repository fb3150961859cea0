#include "UsedPort.h"
#include "ports/Function_CCA.h"
#include "ports/Integrator_CCA.h"

using namespace classic::gov::cca;

// Takes the function's value in the middle of each of count steps.
class MidpointIntegrator : public virtual Component, public virtual integrators::ccaports::Integrator {
public:
    void setServices(Services *services) override {
        services_ = services;
        if (!services) return;
        services->addProvidesPort(this, services->createPortInfo("IntegratorPort", "integrators.ccaports.Integrator", nullptr));
        services->registerUsesPort("FunctionPort", "functions.ccaports.Function");
    }

    double integrate(double lowBound, double upBound, int count) override {
        const UsedPort<functions::ccaports::Function> function(services_, "FunctionPort");
        const double step = (upBound - lowBound) / count;
        double sum = 0;
        for (int i = 0; i < count; i++) sum += function->evaluate(lowBound + (i + 0.5) * step);
        return sum * step;
    }

private:
    Services *services_ = nullptr;
};

extern "C" Component *create_MidpointIntegrator() { return new MidpointIntegrator; }
