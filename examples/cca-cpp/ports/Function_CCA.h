#ifndef Function_CCA_H
#define Function_CCA_H

#include <cca.h>

namespace functions {
namespace ccaports {

// Maps numbers to numbers.
class Function : public virtual classic::gov::cca::Port {
public:
    virtual double evaluate(double x) = 0;
};

} // namespace ccaports
} // namespace functions

#endif
