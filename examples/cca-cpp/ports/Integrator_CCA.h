#ifndef Integrator_CCA_H
#define Integrator_CCA_H

#include <cca.h>

namespace integrators {
namespace ccaports {

// Integrates some function, from count of its values.
class Integrator : public virtual classic::gov::cca::Port {
public:
    virtual double integrate(double lowBound, double upBound, int count) = 0;
};

} // namespace ccaports
} // namespace integrators

#endif
