#include <cstdio>

#include "UsedPort.h"
#include "ports/Integrator_CCA.h"

using namespace classic::gov::cca;

// Asks for three integrals.
class Driver : public virtual Component, public virtual GoPort {
public:
    void setServices(Services *services) override {
        services_ = services;
        if (!services) return;
        services->addProvidesPort(this, services->createPortInfo("Go", "classic.gov.cca.GoPort", nullptr));
        services->registerUsesPort("IntegratorPort", "integrators.ccaports.Integrator");
    }

    int go() override {
        const UsedPort<integrators::ccaports::Integrator> integrator(services_, "IntegratorPort");
        for (int upBound = 1; upBound <= 100; upBound *= 10) {
            const int count = 1000 * upBound;
            std::printf("integral(0, %d, %d) = %g\n", upBound, count, integrator->integrate(0, upBound, count));
        }
        return 0;
    }

private:
    Services *services_ = nullptr;
};

extern "C" Component *create_Driver() { return new Driver; }
