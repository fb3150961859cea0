#include "ports/Function_CCA.h"

using namespace classic::gov::cca;

// 4/(1+x²), whose integral from 0 to 1 is π.
class PiFunction : public virtual Component, public virtual functions::ccaports::Function {
public:
    void setServices(Services *services) override {
        if (services) services->addProvidesPort(this, services->createPortInfo("FunctionPort", "functions.ccaports.Function", nullptr));
    }

    double evaluate(double x) override { return 4 / (1 + x * x); }
};

extern "C" Component *create_PiFunction() { return new PiFunction; }
